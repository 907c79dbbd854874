/* Heat diffusion in the unit cube, with the walls held at zero, checked against the analytic
 * solution. Usage: heat [POINTS_PER_SIDE] */
#include "argument.h"
#include "stopwatch.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <teff/teff.h>

/* The solution is this times exp(-6 pi^2 t). */
static double mode(double h, int64_t i, int64_t j, int64_t k) {
    return sin(M_PI * h * (double)(i + 1)) * sin(M_PI * h * (double)(j + 1)) *
           sin(2 * M_PI * h * (double)(k + 1));
}

TEFF_FOR(start, (i, j, k), (teff_double_3d, u), (double, h)) {
    TEFF_AT(u, i, j, k) = mode(h, i, j, k);
}

TEFF_FOR(diffuse, (i, j, k), (teff_double_3d, next), (teff_double_3d_const, u), (double, rate)) {
    const double around = TEFF_AT(u, i - 1, j, k) + TEFF_AT(u, i + 1, j, k) +
                          TEFF_AT(u, i, j - 1, k) + TEFF_AT(u, i, j + 1, k) +
                          TEFF_AT(u, i, j, k - 1) + TEFF_AT(u, i, j, k + 1);
    TEFF_AT(next, i, j, k) = TEFF_AT(u, i, j, k) + rate * (around - 6 * TEFF_AT(u, i, j, k));
}

TEFF_REDUCE(worst_error, (i, j, k), TEFF_MAX(double), worst, (teff_double_3d_const, u), (double, h),
            (double, amplitude)) {
    const double error = fabs(TEFF_AT(u, i, j, k) - amplitude * mode(h, i, j, k));
    teff_max_update(worst, isnan(error) ? (double)INFINITY : error);
}

static bool simulate(teff_space space, int64_t n) {
    /* The indices run from -1 to n. The outer layer is the wall, and stays zero. */
    TEFF_SCOPED teff_double_3d u =
        teff_view_new(teff_double_3d, space, "u", (n + 2, n + 2, n + 2), .begin = {-1, -1, -1});
    TEFF_SCOPED teff_double_3d v =
        teff_view_new(teff_double_3d, space, "v", (n + 2, n + 2, n + 2), .begin = {-1, -1, -1});
    const teff_box inside = teff_interior_of(u, 1);
    const double h = 1 / (double)(n + 1), rate = 0.125, dt = rate * h * h;
    const int steps = 2 * (int)ceil(0.0025 / dt);
    start(inside, u, h);
    teff_fence(space);

    const double began = seconds();
    for (int step = 0; step < steps; step += 2) {
        diffuse(inside, v, u.as_const, rate);
        diffuse(inside, u, v.as_const, rate);
    }
    teff_fence(space);
    const double elapsed = seconds() - began, amplitude = exp(-6 * M_PI * M_PI * dt * steps);

    double error;
    worst_error(inside, &error, u.as_const, h, amplitude);
    const bool verified = error <= h * h; /* the scheme is of second order */
    printf("heat on %s: %d^3 points, %d steps in %.3f s, %.0f million updates a second\n",
           teff_space_name(space), (int)n, steps, elapsed,
           (double)(n * n * n) * steps / elapsed * 1e-6);
    printf("  amplitude %.6f, largest error %.2e, allowed %.2e: %s\n", amplitude, error, h * h,
           verified ? "verified" : "WRONG");
    return verified;
}

int main(int argc, char **argv) {
    teff_init(&argc, argv);
    const int n = size_argument(argc, argv, "heat [POINTS_PER_SIDE]", 100, 8, 4000);
    const bool verified = simulate(teff_default_space(), n);
    teff_finalize();
    return verified ? EXIT_SUCCESS : EXIT_FAILURE;
}
