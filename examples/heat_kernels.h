/* What the two heat examples share. */
#pragma once

#include "heat_problem.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <teff/teff.h>

TEFF_FOR(start, (i, j, k), (teff_double_3d, u), (double, h)) {
    TEFF_AT(u, i, j, k) = heat_mode(h, i, j, k);
}

TEFF_FOR(diffuse, (i, j, k), (teff_double_3d, next), (teff_double_3d_const, u), (double, rate)) {
    const double around = TEFF_AT(u, i - 1, j, k) + TEFF_AT(u, i + 1, j, k) +
                          TEFF_AT(u, i, j - 1, k) + TEFF_AT(u, i, j + 1, k) +
                          TEFF_AT(u, i, j, k - 1) + TEFF_AT(u, i, j, k + 1);
    TEFF_AT(next, i, j, k) = TEFF_AT(u, i, j, k) + rate * (around - 6 * TEFF_AT(u, i, j, k));
}

typedef struct verdict {
    double error;
    uint64_t checksum; /* of every point's bits and place */
} verdict;

TEFF_REDUCER(worst, verdict, into, next, {0, 0}) {
    teff_max_update(&into->error, next->error);
    into->checksum += next->checksum;
}

TEFF_REDUCE(judge, (i, j, k), worst, v, (teff_double_3d_const, u), (double, h),
            (double, amplitude)) {
    const double error = fabs(TEFF_AT(u, i, j, k) - amplitude * heat_mode(h, i, j, k));
    teff_max_update(&v->error, isnan(error) ? (double)INFINITY : error);
    uint64_t bits;
    memcpy(&bits, &TEFF_AT(u, i, j, k), sizeof bits);
    v->checksum += bits * (uint64_t)(2 * ((i * 4096 + j) * 4096 + k) + 1);
}

/* The scheme is of second order. */
static inline bool is_verified(verdict v, double h) { return v.error <= h * h; }

static inline void report(teff_space space, int64_t n, double elapsed, verdict v) {
    const double h = heat_spacing(n);
    printf("heat on %s: %d^3 points, %d steps in %.3f s, %.0f million updates a second\n",
           teff_space_name(space), (int)n, heat_steps(h), elapsed,
           (double)(n * n * n) * heat_steps(h) / elapsed * 1e-6);
    printf("  checksum %016" PRIx64 ", largest error %.2e, allowed %.2e: %s\n", v.checksum, v.error,
           h * h, is_verified(v, h) ? "verified" : "WRONG");
}
