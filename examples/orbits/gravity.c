#include "gravity.h"

#include <math.h>

static void kick(body *b, double dt) {
    const double pull = dt / pow(hypot(b->x, b->y), 3);
    b->vx -= pull * b->x;
    b->vy -= pull * b->y;
}

void leapfrog(body *b, double dt) {
    kick(b, dt / 2);
    b->x += dt * b->vx;
    b->y += dt * b->vy;
    kick(b, dt / 2);
}

double period(const body *b) {
    const double axis = 1 / (2 / hypot(b->x, b->y) - b->vx * b->vx - b->vy * b->vy);
    return 2 * acos(-1) * axis * sqrt(axis);
}
