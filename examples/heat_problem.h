/* Heat diffusion in the unit cube, with the walls held at zero. Valid C, C++ and CUDA. */
#pragma once

#include "portable.h"
#include <math.h>
#include <stdint.h>

#define HEAT_RATE 0.125 /* the time step over the square of the spacing */

/* The solution is this times heat_amplitude. */
PORTABLE double heat_mode(double h, int64_t i, int64_t j, int64_t k) {
    return sin(M_PI * h * (double)(i + 1)) * sin(M_PI * h * (double)(j + 1)) *
           sin(2 * M_PI * h * (double)(k + 1));
}

static inline double heat_spacing(int64_t n) { return 1 / (double)(n + 1); }
static inline int heat_steps(double h) { return 2 * (int)ceil(0.0025 / (HEAT_RATE * h * h)); }
static inline double heat_amplitude(double h, int64_t steps) {
    return exp(-6 * M_PI * M_PI * HEAT_RATE * h * h * (double)steps);
}
