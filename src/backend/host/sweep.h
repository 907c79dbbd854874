/* A launch on the CPU, as units of work for the pool. */
#pragma once

#include "backend/host/host.h"
#include "backend/host/partition.h"
#include "core/arithmetic.h"

#include <stdckdint.h>

/* What a worker needs, together, because each further cache line costs it a miss. */
typedef struct sweep {
    alignas(64) void (*run)(const void *args, const teff_piece *piece, char *values);
    const void *args;
    int64_t begin, count; /* iterations, or the tiles of a box */
    int64_t unit;         /* how many of them the pool counts as one */
    char *values;         /* one for each unit, or for each thread */
    size_t stride;
    int64_t length;
    bool resume, has_teams;
    int owners; /* of a reduction whose threads have one value each, how many; otherwise 0 */
    const teff_job *job;
    const teff_tiling *tiling;
    char *scratch;         /* of teams: for each thread that can take part */
    size_t scratch_stride; /* 0 if only one can */
    /* Of a reduction whose threads join their own leaves: see reduce.c. Otherwise nullptr. */
    uint8_t *heights;
    typeof(((teff_kernel *)nullptr)->combine) combine;
} sweep;

/* The launch in progress, as the calling thread sees it. */
typedef struct launch {
    teff_pool *pool;
    int threads;
    const teff_job *job;
} launch;

static inline int64_t units_of(const sweep *s) {
    return s->count <= s->unit ? s->count > 0 : divide_up(s->count, s->unit);
}

static inline int64_t start_of(const sweep *s, int64_t unit) {
    int64_t start;
    return ckd_mul(&start, unit, s->unit) ? s->count : min64(start, s->count);
}

static inline char *value_of(const sweep *s, int64_t unit) {
    return s->values ? s->values + (size_t)unit * s->stride : nullptr;
}

/* Each takes a sweep as its context. The first is for a range, and the second for any launch. */
teff_pool_task teff_sweep_leaves, teff_sweep_units;

/* Spreads `iterations` iterations, cut into units, over the threads. */
teff_status teff_host_spread(const launch *l, teff_pool_task *task, const void *context,
                             int64_t units, int64_t iterations, bool head_start);

/* These deliver the job's result. The sweep has room for a value for each unit or owner. */
teff_status teff_host_reduce(const launch *l, const sweep *s);
teff_status teff_host_scan_whole(const teff_job *job, sweep *s);

/* The sweep has room for the totals of a window's leaves, and for their prefixes, which are one
 * more. */
teff_status teff_host_scan_in_windows(const launch *l, const sweep *s, int64_t window);
