/* Loop bodies and expected results that every implementation shares. Valid C, C++ and CUDA. */
#pragma once

#include "../examples/ep.h"
#include <string.h>

enum { ASYNC_LAUNCHES = 1000, SLOW_STEPS = 50000 };

PORTABLE uint64_t work_hash(uint64_t x) {
    x = (x + 1) * 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 31) * 0xbf58476d1ce4e5b9U;
    return x ^ x >> 29;
}

/* Inputs: varied, but small multiples of a half, so that every sum is exact. */
PORTABLE double work_b(int64_t i) { return (double)(i % 13 + 1); }
PORTABLE double work_c(int64_t i) { return (double)(i % 7 + 1) / 2; }
PORTABLE int64_t work_term(int64_t i) { return i % 5; }
PORTABLE int64_t work_terms_through(int64_t i) { return i / 5 * 10 + i % 5 * (i % 5 + 1) / 2; }

PORTABLE double work_dot(int64_t n) {
    double sum = 0;
    for (int64_t i = 0; i < 91 && i < n; i++) {
        const int64_t repeats = (n - i + 90) / 91;
        sum += work_b(i) * work_c(i) * (double)repeats;
    }
    return sum;
}

/* A chain of dependent steps that no compiler can shorten. */
PORTABLE uint64_t work_chain(uint64_t x, int64_t steps) {
    for (int64_t k = 0; k < steps; k++)
        x = (x ^ x >> 7) * 0x2545f4914f6cdd1dU + 1;
    return x;
}

PORTABLE void work_triangle(int64_t i, int64_t *sum) {
    if (i % 1000 == 999) {
        for (int k = 0; k < 1000; k++)
            *sum += 1;
        *sum += i + 1 - 1000;
    } else {
        *sum += i + 1;
    }
}

/* The last quarter of the range has sixteen times the work. */
PORTABLE uint64_t work_uneven(int64_t i, int64_t n) {
    return work_chain((uint64_t)i, i < n - n / 4 ? 4 : 64);
}

static inline uint64_t work_sum_of_chains(int64_t n) {
    uint64_t sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += work_chain((uint64_t)i, SLOW_STEPS);
    return sum;
}

static inline uint64_t work_sum_of_uneven(int64_t n) {
    uint64_t sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += work_uneven(i, n);
    return sum;
}

/* Returns once every thread is here. */
static inline void work_meet(int64_t *arrived, int64_t wanted) {
    __atomic_fetch_add(arrived, 1, __ATOMIC_RELAXED);
    while (__atomic_load_n(arrived, __ATOMIC_RELAXED) < wanted) {
    }
}

static inline int64_t work_side(int64_t count, int rank) {
    return llround(pow((double)count, 1.0 / rank));
}

/* Its discrete Laplacian is 2 everywhere. */
PORTABLE double work_cube(int64_t i, int64_t j, int64_t k) { return (double)(i * i + j + 2 * k); }
PORTABLE double work_matrix(int64_t i, int64_t j) { return (double)(i * 100003 + j); }

static inline double work_stencil_sum(int64_t side) {
    return (double)(2 * (side - 2) * (side - 2) * (side - 2));
}

static inline double work_cube_sum(int64_t side) {
    double sum = 0;
    for (int64_t i = 0; i < side; i++)
        sum += work_cube(i, i, i) * (double)(side * side);
    return sum;
}

enum {
    SPREAD_SLOTS = 1 << 20,
    WINDOW_ROWS = 10,
    WINDOW_COLUMNS = 3,
    WINDOW_LAUNCHES = 4,
    HIST_BINS = 256,
    CELL_CORNERS = 8
};

PORTABLE int64_t work_slot(int64_t i) { return (int64_t)(work_hash((uint64_t)i) % SPREAD_SLOTS); }
PORTABLE int work_bin(int64_t i) { return (int)(work_hash((uint64_t)i) % HIST_BINS); }

/* Iterations share no element; or hash to any; or come sorted by cell, 20 to each. */
typedef enum work_mesh { MESH_APART, MESH_SPREAD, MESH_SORTED } work_mesh;

PORTABLE int64_t work_corner(int64_t i, int corner, int64_t n, work_mesh mesh) {
    return mesh == MESH_APART ? corner * n + i
           : mesh == MESH_SPREAD
               ? work_slot(corner * n + i)
               : (i / 20 + corner % 2 + (int64_t)(corner / 2) * 1000) % SPREAD_SLOTS;
}

/* Row i + j of n, which wraps round at most once. */
PORTABLE int64_t work_window_row(int64_t i, int j, int64_t n) {
    return i + j < n ? i + j : i + j - n;
}

static inline double work_keys_in_bin(int64_t n, int bin) {
    double count = 0;
    for (int64_t i = 0; i < n; i++)
        count += work_bin(i) == bin;
    return count;
}

enum { SPMV_LANES = 256, MATVEC_ROWS = 8, CG_ITERATIONS = 20, MD_STEPS = 4, REDUCED_BINS = 100 };

/* The residual of this problem rises at first on a large grid, and then falls. */
static inline int work_cg_converges(int side, double residual) {
    return residual < (side <= 16 ? 1e-3 : side / 20.0);
}

PORTABLE void work_widen(float *widest, float a, float b) {
    const float gap = fabsf(a - b);
    if (gap > *widest)
        *widest = gap;
}

PORTABLE int work_reduced_bin(int64_t i) { return (int)(work_hash((uint64_t)i) % REDUCED_BINS); }

static inline bool work_are_bin_counts(const int *counts, int64_t n) {
    int expected[REDUCED_BINS] = {0};
    for (int64_t i = 0; i < n; i++)
        expected[work_reduced_bin(i)]++;
    return !memcmp(counts, expected, sizeof expected);
}

/* Mostly 0, so that every partial sum of floats is exact. */
PORTABLE float work_sign(int64_t i) { return i % 1001 == 0 ? 1.0F : 0.0F; }

static inline float work_signs_through(int64_t i) {
    const int64_t ones = i / 1001 + 1;
    return (float)ones;
}

typedef struct work_moments {
    double count, sum, squares;
} work_moments;

PORTABLE work_moments work_moments_of(double x) {
    const work_moments one = {1, x, x * x};
    return one;
}

PORTABLE void work_add_moments(work_moments *into, work_moments next) {
    into->count += next.count;
    into->sum += next.sum;
    into->squares += next.squares;
}

typedef struct work_sums4 {
    double of[4];
} work_sums4;
typedef struct work_sums9 {
    double of[9];
} work_sums9;
typedef struct work_sums21 {
    double of[21];
} work_sums21;

PORTABLE void work_add_sums(double *into, const double *next, int count) {
    for (int k = 0; k < count; k++)
        into[k] += next[k];
}

PORTABLE void work_add_multiples(double *into, double x, int count) {
    for (int k = 0; k < count; k++)
        into[k] += x * (k + 1);
}

PORTABLE double work_sum_of(const double *sums, int count) {
    double sum = 0;
    for (int k = 0; k < count; k++)
        sum += sums[k];
    return sum;
}

/* Of work_term's multiples. */
static inline double work_multiples_through(int64_t i, int count) {
    return (double)work_terms_through(i) * count * (count + 1) / 2;
}

enum { MATMUL_TILE = 16, ELEMENT_POINTS = 6, ELEMENT_FIELDS = 5 };

PORTABLE double work_tile_product(const double *row, const double *column) {
    double sum = 0;
    for (ptrdiff_t k = 0; k < MATMUL_TILE; k++)
        sum += row[k] * column[k * MATMUL_TILE];
    return sum;
}

enum { SUMMED_COLUMNS = 150 };

/* Each round has other keys, so that no processor learns a sort's branches. */
PORTABLE double work_record_key(int64_t i, int64_t round) {
    return (double)(work_hash((uint64_t)(i + (round << 32))) >> 11);
}
