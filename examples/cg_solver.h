/* Conjugate gradient. Its scalars stay in the space's memory, so iterations replay as a graph. */
#pragma once
#include "cg_problem.h"
#include <teff/teff.h>

typedef struct cg_matrix {
    int rows, *start, *column;
    double *value;
} cg_matrix;

typedef struct cg_solver {
    teff_space space;
    cg_matrix a;
    double *x, *r, *p, *ap;
    double *scalars; /* r.r for even iterations, r.r for odd ones, and p.Ap */
    teff_graph *batch;
} cg_solver;

cg_matrix cg_matrix_new(teff_space space, int side);
void cg_matrix_free(teff_space space, cg_matrix a);

cg_solver cg_new(teff_space space, int side, int vector_length);
void cg_free(cg_solver *s);
/* Sets x to zero. Launch s->batch to improve it. */
void cg_restart(const cg_solver *s);
/* |b - Ax| / |b|, computed afresh. */
double cg_residual(const cg_solver *s);
