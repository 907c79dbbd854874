/* The two-stream problem, by the particle-in-cell method. */
#pragma once

#include "two_stream_problem.h"
#include <teff/teff.h>

typedef struct particles {
    teff_double_1d x, v;
    teff_int_1d beam;
} particles;

typedef struct plasma {
    particles p;
    teff_double_1d density, field;
    teff_double_0d mean;
    teff_double_1d_sum charge;
    int steps;
} plasma;

plasma plasma_new(teff_space space, int64_t count);
void plasma_free(plasma *s);
void plasma_step(plasma *s);

/* Half the mean square of the field, or of the velocities. */
double plasma_energy(teff_double_1d amplitude);
