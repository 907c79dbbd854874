/* Sets up a launch on the CPU: its units of work, and room for its values and scratch memory. */
#include "backend/host/sweep.h"

#include <stdlib.h>
#include <teff/detail/host_loops.h>

enum {
    UNITS_PER_THREAD = 1024,   /* the finest that a plain loop is cut */
    ALIGNED_ITERATIONS = 16,   /* threads then meet on cache-line boundaries */
    WINDOW_ITERATIONS = 65536, /* for each thread, in flight between a scan's two passes */
    WINDOW_BYTES = 64 << 20,
    FEW_UPDATES = 4096,
    PREFETCHED_BYTES = 4096, /* within a page, a processor fetches lines that others are updating */
    LARGE_VALUE_BYTES = 512,
    STACK_BYTES = 8192
};

static bool is_long(const teff_job *job) {
    return job->kernel->loop->teams || job->count > FEW_UPDATES;
}

/* Values that are updated in place get cache lines of their own, unless that happens seldom. In a
 * short loop a large value's neighbours are other threads', so it gets its own pages. */
static size_t stride_in_place(const teff_job *job, int threads) {
    if (is_long(job))
        return round_up(job->value_bytes, TEFF_ALIGNMENT);
    return threads > 1 && job->value_bytes > LARGE_VALUE_BYTES
               ? round_up(job->value_bytes, PREFETCHED_BYTES)
               : job->value_bytes;
}

static sweep sweep_of(const teff_job *job, int threads, teff_tiling *tiling) {
    const teff_loop *const loop = job->kernel->loop;
    sweep s = {.run = job->kernel->run,
               .args = job->args,
               .begin = job->begin[0],
               .count = job->count,
               .unit = job->count,
               .stride = job->value_bytes,
               .length = job->length,
               .has_teams = loop->teams,
               .job = job,
               .combine = job->kernel->combine};
    if (loop->pattern == TEFF_PATTERN_REDUCE && teff_host_in_place(&loop->reducer))
        s.stride = stride_in_place(job, threads);
    if (loop->rank > 1) {
        teff_partition_box(job, threads, tiling);
        s.tiling = tiling;
        s.count = tiling->total;
    }
    return s;
}

static teff_status run_for(const launch *l, sweep *s) {
    if (l->threads == 1 || s->count == 1) {
        s->unit = s->count;
    } else if (l->job->chunk) {
        s->unit = min64(l->job->chunk, s->count);
        s->unit *= divide_up(units_of(s), TEFF_POOL_MAX_UNITS);
    } else {
        s->unit = divide_up(s->count, (int64_t)l->threads * UNITS_PER_THREAD);
        if (!s->tiling && s->count / l->threads >= (int64_t)ALIGNED_ITERATIONS * ALIGNED_ITERATIONS)
            s->unit = (int64_t)round_up((size_t)s->unit, ALIGNED_ITERATIONS);
    }
    return teff_host_spread(l, teff_sweep_units, s, units_of(s), l->job->count, true);
}

static teff_status run_with_values(const launch *l, sweep *s, bool plain_scan) {
    const teff_job *const job = l->job;
    const teff_loop *const loop = job->kernel->loop;
    const bool is_scan = loop->pattern == TEFF_PATTERN_SCAN;
    /* One leaf will do where the grouping cannot show in the result. */
    const bool whole =
        s->count == 1 || (l->threads == 1 && loop->reducer.exact) || (is_scan && plain_scan);
    if (whole)
        s->unit = s->count;
    else
        s->unit =
            s->tiling ? teff_partition_tiles_in_leaf(job, s->tiling) : teff_partition_leaf(job);
    int64_t values = whole ? 1 : units_of(s), window = 0;
    if (!is_scan && values > l->threads && loop->reducer.exact &&
        teff_host_in_place(&loop->reducer)) {
        values = s->owners = l->threads;
        s->stride =
            round_up(job->value_bytes + 1, is_long(job) ? PREFETCHED_BYTES : TEFF_ALIGNMENT);
    } else if (is_scan && !whole) {
        const int64_t cached = l->threads * max64(1, WINDOW_ITERATIONS / s->unit);
        window = min64(min64(values, cached), max64(l->threads, WINDOW_BYTES / (int64_t)s->stride));
        values = 2 * window + 1;
    }
    alignas(TEFF_ALIGNMENT) char on_stack[STACK_BYTES];
    const size_t align = s->owners && is_long(job)
                             ? PREFETCHED_BYTES
                             : (size_t)max64(TEFF_ALIGNMENT, (int64_t)loop->reducer.align);
    const bool joins_early =
        !is_scan && !whole && !s->owners && s->stride >= TEFF_ALIGNMENT && is_long(job);
    const size_t value_bytes = round_up((size_t)values * s->stride, TEFF_ALIGNMENT),
                 bytes = round_up(value_bytes + (joins_early ? (size_t)values : 0), align);
    char *on_heap = nullptr;
    if ((bytes > sizeof on_stack || align > TEFF_ALIGNMENT) &&
        !(on_heap = aligned_alloc(align, bytes)))
        return teff_fail(TEFF_ERROR_MEMORY,
                         "%s: the host does not have %zu bytes for partial results",
                         job->kernel->name, bytes);
    s->values = on_heap ? on_heap : on_stack;
    s->heights = joins_early ? (uint8_t *)s->values + value_bytes : nullptr;
    const teff_status status = !is_scan ? teff_host_reduce(l, s)
                               : whole  ? teff_host_scan_whole(job, s)
                                        : teff_host_scan_in_windows(l, s, window);
    s->values = nullptr;
    s->heights = nullptr;
    free(on_heap);
    return status;
}

/* Sets `block` to what must be freed. aligned_alloc would take longer than a small launch does. */
static teff_status reserve_scratch(const launch *l, sweep *s, char **block) {
    const teff_league *const league = &l->job->league;
    const size_t apart = l->threads > 1 ? PREFETCHED_BYTES : TEFF_ALIGNMENT;
    const size_t each = round_up(teff_scratch_bytes(league, TEFF_FAST, 1) +
                                     teff_scratch_bytes(league, TEFF_LARGE, 1),
                                 apart);
    s->scratch_stride = l->threads > 1 ? each : 0;
    if (!each)
        return TEFF_OK;
    if ((*block = malloc(each * (size_t)l->threads + apart - 1))) {
        s->scratch = *block + (-(uintptr_t)*block & (apart - 1));
        return TEFF_OK;
    }
    return teff_fail(
        TEFF_ERROR_MEMORY,
        "%s: the host does not have %zu bytes of scratch memory for each of %d threads",
        l->job->kernel->name, each, l->threads);
}

teff_status teff_host_launch(teff_space space, const teff_job *job, bool plain_scan) {
    const int threads = teff_pool_enter(space->state);
    const launch l = {space->state, job->chunk >= job->count ? 1 : threads, job};
    teff_status status = TEFF_OK;
    if (job->count > 0) {
        teff_tiling tiling;
        sweep s = sweep_of(job, l.threads, &tiling);
        char *scratch = nullptr;
        if (s.has_teams)
            status = reserve_scratch(&l, &s, &scratch);
        if (!status)
            status = job->kernel->loop->pattern == TEFF_PATTERN_FOR
                         ? run_for(&l, &s)
                         : run_with_values(&l, &s, plain_scan);
        free(scratch);
    } else if (job->result) {
        job->kernel->combine(TEFF_COMBINE_INIT, job->result, nullptr, job->length);
    }
    teff_pool_leave(l.pool);
    return status;
}
