/* Heat diffusion in the unit cube, with the walls held at zero, checked against the analytic
 * solution. Usage: heat [POINTS_PER_SIDE] */
#include "argument.h"
#include "heat_kernels.h"
#include "stopwatch.h"

static bool simulate(teff_space space, int64_t n) {
    /* The indices run from -1 to n. The outer layer is the wall, and stays zero. */
    TEFF_SCOPED teff_double_3d u =
        teff_view_new(teff_double_3d, space, "u", (n + 2, n + 2, n + 2), .begin = {-1, -1, -1});
    TEFF_SCOPED teff_double_3d v =
        teff_view_new(teff_double_3d, space, "v", (n + 2, n + 2, n + 2), .begin = {-1, -1, -1});
    const teff_box inside = teff_interior_of(u, 1);
    const double h = heat_spacing(n);
    start(inside, u, h);
    teff_fence(space);

    const double began = seconds();
    for (int step = 0; step < heat_steps(h); step += 2) {
        diffuse(inside, v, u.as_const, HEAT_RATE);
        diffuse(inside, u, v.as_const, HEAT_RATE);
    }
    teff_fence(space);
    const double elapsed = seconds() - began;

    verdict found;
    judge(inside, &found, u.as_const, h, heat_amplitude(h, heat_steps(h)));
    report(space, n, elapsed, found);
    return is_verified(found, h);
}

int main(int argc, char **argv) {
    teff_init(&argc, argv);
    const int n = size_argument(argc, argv, "heat [POINTS_PER_SIDE]", 100, 8, 4000);
    const bool verified = simulate(teff_default_space(), n);
    teff_finalize();
    return verified ? EXIT_SUCCESS : EXIT_FAILURE;
}
