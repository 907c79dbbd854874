/* Molecular dynamics by velocity Verlet, with the atoms sorted into cells at each step. */
#pragma once
#include "md_problem.h"
#include <teff/teff.h>

typedef struct md_state {
    md_box box;
    md_vector *at, *velocity, *sorted_at, *sorted_velocity;
    md_force *force;
    int *count, *start, *place; /* for each cell, twice; and each atom's within its cell */
} md_state;

typedef struct md_system {
    teff_space space;
    md_state state;
    teff_graph *step; /* launch this to advance */
} md_system;

md_system md_new(teff_space space, int lattice, int vector_length);
void md_free(md_system *system);
/* For each atom. */
double md_energy(const md_system *system);
