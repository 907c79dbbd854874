/* Long bodies that work on local arrays. Valid C, C++ and CUDA. */
#pragma once

#include "../examples/portable.h"

enum { DIRECTIONS = 19, UNKNOWNS = 24 };

/* A component of one of the D3Q19 lattice's velocities: at rest, 6 to faces, and 12 to edges. */
PORTABLE int lattice_step(int q, int axis) {
    static const int steps[3][DIRECTIONS] = {
        {0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0},
        {0, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 0, 0, 1, -1, 1, -1},
        {0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 1, -1, -1, 1, 1, -1, -1, 1}};
    return steps[axis][q];
}

PORTABLE double lattice_weight(int q) { return q == 0 ? 1.0 / 3 : q < 7 ? 1.0 / 18 : 1.0 / 36; }

/* Relaxes a cell's populations halfway to their equilibrium. */
PORTABLE void lattice_collide(double *f) {
    double density = 0, u[3] = {0, 0, 0}, squared = 0;
    for (int q = 0; q < DIRECTIONS; q++) {
        density += f[q];
        for (int d = 0; d < 3; d++)
            u[d] += lattice_step(q, d) * f[q];
    }
    for (int d = 0; d < 3; d++) {
        u[d] /= density;
        squared += u[d] * u[d];
    }
    for (int q = 0; q < DIRECTIONS; q++) {
        double along = 0;
        for (int d = 0; d < 3; d++)
            along += lattice_step(q, d) * u[d];
        const double shape = 1 + 3 * along + 4.5 * along * along - 1.5 * squared;
        f[q] = 0.5 * (f[q] + lattice_weight(q) * density * shape);
    }
}

/* Of the last population, where all were 1. */
static inline bool lattice_is_relaxed(double last) {
    return fabs(last - 0.5 * (1 + (double)DIRECTIONS / 36)) < 1e-12;
}

/* Solves the system that has 4 on its diagonal and `side` next to it, in place. */
PORTABLE void solve_tridiagonal(double side, double *x) {
    double upper[UNKNOWNS];
    upper[0] = side / 4;
    x[0] /= 4;
    for (int k = 1; k < UNKNOWNS; k++) {
        const double pivot = 1 / (4 - side * upper[k - 1]);
        upper[k] = side * pivot;
        x[k] = (x[k] - side * x[k - 1]) * pivot;
    }
    for (int k = UNKNOWNS - 2; k >= 0; k--)
        x[k] -= upper[k] * x[k + 1];
}

/* Of the first two unknowns, where the side and the right-hand side were 1. */
static inline bool solves_first_row(double first, double second) {
    return fabs(4 * first + second - 1) < 1e-12;
}
