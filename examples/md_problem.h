/* A Lennard-Jones liquid in a periodic box, in reduced units. Valid C, C++ and CUDA. */
#pragma once
#include "portable.h"

#define MD_CUTOFF 2.5
#define MD_DENSITY 0.8442
#define MD_STEP 0.004
enum { MD_ATOMS_PER_TEAM = 32 };

typedef struct md_vector {
    double x, y, z;
} md_vector;
typedef struct md_force {
    double x, y, z, potential;
} md_force;
typedef struct md_box {
    int lattice, atoms, cells; /* unit cells and cells are for each side */
    double side;
} md_box;

/* At least 5 unit cells, so that there are 3 cells to a side. */
static inline md_box md_box_of(int lattice) {
    const double side = lattice * cbrt(4 / MD_DENSITY);
    const md_box box = {lattice, 4 * lattice * lattice * lattice, (int)(side / MD_CUTOFF), side};
    return box;
}

/* A face-centred cubic lattice, in which pairs of atoms have opposite random velocities. */
PORTABLE void md_place(md_box box, int atom, md_vector *at, md_vector *velocity) {
    const int unit = atom / 4, k = atom % 4, n = box.lattice, x = unit % n, y = unit / n % n,
              z = unit / n / n;
    const double a = box.side / n, speed = atom % 2 ? 2.0 : -2.0;
    const md_vector position = {a * (x + (k == 1 || k == 2 ? 0.75 : 0.25)),
                                a * (y + (k % 2 ? 0.75 : 0.25)), a * (z + (k > 1 ? 0.75 : 0.25))};
    uint64_t bits = (uint64_t)(atom / 2 + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9U;
    const md_vector v = {speed * ((double)(bits >> 54) / 512 - 1),
                         speed * ((double)(bits >> 44 & 1023) / 512 - 1),
                         speed * ((double)(bits >> 34 & 1023) / 512 - 1)};
    *at = position;
    *velocity = v;
}

PORTABLE int md_layer(md_box box, double x) {
    const int layer = (int)(x / box.side * box.cells);
    return layer < box.cells ? layer : box.cells - 1;
}
PORTABLE int md_cell(md_box box, md_vector at) {
    return (md_layer(box, at.z) * box.cells + md_layer(box, at.y)) * box.cells +
           md_layer(box, at.x);
}

PORTABLE void md_kick(md_vector *velocity, md_force f) {
    velocity->x += MD_STEP / 2 * f.x;
    velocity->y += MD_STEP / 2 * f.y;
    velocity->z += MD_STEP / 2 * f.z;
}
PORTABLE double md_wrap(md_box box, double x) {
    return x < 0 ? x + box.side : x >= box.side ? x - box.side : x;
}
PORTABLE void md_drift(md_box box, md_vector *at, md_vector velocity) {
    at->x = md_wrap(box, at->x + MD_STEP * velocity.x);
    at->y = md_wrap(box, at->y + MD_STEP * velocity.y);
    at->z = md_wrap(box, at->z + MD_STEP * velocity.z);
}
PORTABLE double md_energy_of(md_vector v, md_force f) {
    return (v.x * v.x + v.y * v.y + v.z * v.z) / 2 + f.potential;
}

/* The layer `step` away from x's. Moves x to its image beside that layer. */
PORTABLE int md_next_layer(md_box box, double *x, int step) {
    const int layer = md_layer(box, *x) + step, turns = (layer >= box.cells) - (layer < 0);
    *x -= turns * box.side;
    return layer - turns * box.cells;
}

/* Adds the force from one of the 27 cells round an atom. `start` indexes atoms sorted by cell. */
PORTABLE void md_add_cell(md_box box, const md_vector *sorted, const int *start, int atom,
                          int neighbour, md_force *f) {
    const double limit = MD_CUTOFF * MD_CUTOFF, far = 1 / (limit * limit * limit);
    md_vector at = sorted[atom];
    const int x = md_next_layer(box, &at.x, neighbour % 3 - 1),
              y = md_next_layer(box, &at.y, neighbour / 3 % 3 - 1),
              z = md_next_layer(box, &at.z, neighbour / 9 - 1);
    const int cell = (z * box.cells + y) * box.cells + x;
    for (int other = start[cell], end = start[cell + 1]; other < end; other++) {
        const double dx = at.x - sorted[other].x, dy = at.y - sorted[other].y,
                     dz = at.z - sorted[other].z, r2 = dx * dx + dy * dy + dz * dz;
        if (r2 >= limit || other == atom)
            continue;
        const double s2 = 1 / r2, s6 = s2 * s2 * s2, scale = 48 * s6 * (s6 - 0.5) * s2;
        f->x += scale * dx;
        f->y += scale * dy;
        f->z += scale * dz;
        f->potential += 2 * (s6 * (s6 - 1) - far * (far - 1));
    }
}
