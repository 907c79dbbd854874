#include "step.h"

TEFF_FOR(TEFF_EXTERN(go_round), i, (body *, bodies), (int, steps)) {
    body b = bodies[i];
    const double dt = period(&b) / steps;
    for (int step = 0; step < steps; step++)
        leapfrog(&b, dt);
    bodies[i] = b;
}
