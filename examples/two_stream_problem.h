/* Two cold beams of electrons pass through each other. Time is in units of 1 / (plasma frequency),
 * speed in the beams', and position in cells. Valid C, C++ and CUDA. */
#pragma once

#include "portable.h"
#include <math.h>
#include <stdint.h>

#define CELLS 512
#define STEPS_PER_SORT 60
#define TIME_STEP 0.1

/* The fastest-growing wave has k^2 = 3/8, and its amplitude grows at the rate 1 / sqrt(8). Two of
 * them fit the domain. */
#define WAVE_NUMBER 0.6123724356957945
#define GROWTH_RATE 0.3535533905932738
#define DX (4 * M_PI / WAVE_NUMBER / CELLS)

PORTABLE double wrap(double x) { return x < 0 ? x + CELLS : x >= CELLS ? x - CELLS : x; }
PORTABLE int cell_of(double x) { return (int)x % CELLS; }

/* Evenly spaced, but for a slight ripple. Odd particles are of the second beam. */
PORTABLE double starting_place(int64_t i, int64_t count) {
    const double x = ((double)(i - i % 2) + 1) / (double)count * CELLS * DX;
    return wrap((x + 1e-7 * sin(WAVE_NUMBER * x)) / DX);
}
