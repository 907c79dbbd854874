/* Three files and a static library: every orbit must close after Kepler's period. */
#include "step.h"

#include <math.h>
#include <stdio.h>

enum { BODIES = 2000, STEPS = 4000 };

TEFF_FOR(launch, i, (body *, bodies)) {
    bodies[i] = (body){1, 0, 0, 0.8 + 0.4 * (double)i / (int)BODIES};
}

TEFF_REDUCE(closed, i, TEFF_SUM(int), count, (const body *, bodies)) {
    *count += hypot(bodies[i].x - 1, bodies[i].y) < 1e-3;
}

int main(int argc, char **argv) {
    teff_init(&argc, argv);
    teff_space space = teff_default_space();
    body *bodies = teff_alloc_array(space, "bodies", BODIES, sizeof *bodies);
    int count;
    launch(teff_range(space, 0, BODIES), bodies);
    go_round(teff_range(space, 0, BODIES), bodies, STEPS);
    closed(teff_range(space, 0, BODIES), &count, bodies);
    printf("%s: %d of %d orbits closed\n", teff_space_name(space), count, BODIES);
    teff_free(space, bodies);
    teff_finalize();
    return count != BODIES;
}
