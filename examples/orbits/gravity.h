/* Motion round a unit mass at the origin. Plain C, with no mention of teff. */
#pragma once

typedef struct body {
    double x, y, vx, vy;
} body;

void leapfrog(body *b, double dt);
double period(const body *b);
