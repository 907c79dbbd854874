/* For, reduce and scan on the CPU. */
#include "backend/host/host.h"
#include "backend/host/pace.h"
#include "backend/host/partition.h"
#include "core/arithmetic.h"
#include "core/clock.h"

#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>
#include <teff/detail/host_loops.h>

enum {
    UNITS_PER_THREAD = 1024,   /* the finest that a plain loop is cut */
    ALIGNED_ITERATIONS = 16,   /* threads then meet on cache-line boundaries */
    WINDOW_ITERATIONS = 65536, /* for each thread, in flight between a scan's two passes */
    WINDOW_BYTES = 64 << 20,
    PARALLEL_FOLD_BYTES = 256 << 10,
    LONE_STEPS = 8, /* a scan on the caller alone looks at the clock between these */
    FOLD_STRIP = 256,
    FEW_UPDATES = 4096,
    STACK_BYTES = 8192
};

/* What a worker needs, together, because each further cache line costs it a miss. */
typedef struct sweep {
    alignas(64) void (*run)(const void *args, const teff_piece *piece, char *values);
    const void *args;
    int64_t begin, count; /* iterations, or the tiles of a box */
    int64_t unit;         /* how many of them the pool counts as one */
    char *values;         /* one for each unit */
    size_t stride;
    int64_t length;
    bool resume;
    const teff_job *job;
    const teff_tiling *tiling;
    char *scratch;         /* of teams: for each thread that can take part */
    size_t scratch_stride; /* 0 if only one can */
} sweep;

/* The launch in progress, as the calling thread sees it. */
typedef struct launch {
    teff_pool *pool;
    int threads;
    const teff_job *job;
} launch;

static int64_t units_of(const sweep *s) {
    return s->count <= s->unit ? s->count > 0 : divide_up(s->count, s->unit);
}

static int64_t start_of(const sweep *s, int64_t unit) {
    int64_t start;
    return ckd_mul(&start, unit, s->unit) ? s->count : min64(start, s->count);
}

static char *value_of(const sweep *s, int64_t unit) {
    return s->values ? s->values + (size_t)unit * s->stride : nullptr;
}

static void run_leaves(const void *context, int64_t first, int64_t last) {
    const sweep *const s = context;
    const int64_t begin = s->begin + start_of(s, first), end = s->begin + start_of(s, last);
    if (begin < end)
        s->run(
            s->args,
            &(teff_piece){&begin, &end, s->unit, s->stride, s->length, s->resume, false, nullptr},
            value_of(s, first));
}

static void run_teams(const void *context, int64_t first, int64_t last) {
    const sweep *const s = context;
    const teff_league *const league = &s->job->league;
    teff_team team = {.league_size = league->size, .size = 1, .vector_length = 1};
    char *next =
        s->scratch ? s->scratch + (size_t)teff_this_seat.rank * s->scratch_stride : nullptr;
    for (int k = 0; next && k < 4; k++) {
        const size_t bytes = (k < 2 ? league->team_scratch : league->thread_scratch)[k % 2];
        team.teff_scratch[k / 2][k % 2] = (struct teff_scratch){next, bytes};
        next += bytes;
    }
    const int64_t begin = start_of(s, first), end = start_of(s, last);
    s->run(s->args, &(teff_piece){&begin, &end, s->unit, s->stride, s->length, false, false, &team},
           value_of(s, first));
}

static void run_tiles(const void *context, int64_t first, int64_t last) {
    const sweep *const s = context;
    int64_t begin[TEFF_BOX_MAX_RANK], end[TEFF_BOX_MAX_RANK];
    /* Where a leaf is some rows of a plane, one call fills all those of the plane. */
    const teff_tiling *const t = s->tiling;
    const bool in_planes = s->values && s->unit == 1 && t->count[0] == 1 && t->keeps_order;
    teff_piece piece = {.begin = begin,
                        .end = end,
                        .leaf = in_planes ? t->size[1] : INT64_MAX,
                        .stride = s->stride,
                        .length = s->length,
                        .column_major = s->job->column_major};
    for (int64_t unit = first, step; unit < last; unit += step) {
        step = in_planes   ? min64(last - unit, t->count[1] - unit % t->count[1])
               : s->values ? 1
                           : last - unit;
        piece.resume = false;
        for (int64_t tile = start_of(s, unit), stop = start_of(s, unit + step); tile < stop;) {
            tile += teff_partition_tiles(s->job, t, tile, stop - tile, begin, end);
            s->run(s->args, &piece, value_of(s, unit));
            piece.resume = true;
        }
    }
}

/* Spreads `iterations` iterations, cut into units, over the threads. */
static teff_status spread(const launch *l, teff_pool_task *task, const void *context, int64_t units,
                          int64_t iterations, bool head_start) {
    if (l->threads == 1 || units == 1) {
        task(context, 0, units);
        return TEFF_OK;
    }
    teff_work work = {.task = task,
                      .context = context,
                      .also_read = l->job->args,
                      .units = (uint32_t)units,
                      .head_start = head_start};
    return teff_pace_run(l->pool, &work, l->job->kernel->history, iterations, l->job->chunk);
}

static teff_status spread_sweep(const launch *l, const sweep *s) {
    teff_pool_task *const task = s->tiling                     ? run_tiles
                                 : s->job->kernel->loop->teams ? run_teams
                                                               : run_leaves;
    return spread(l, task, s, units_of(s), l->job->count, true);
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
               .job = job};
    /* Values that are updated in place get cache lines of their own, unless that happens seldom. */
    if (loop->pattern == TEFF_PATTERN_REDUCE && teff_host_in_place(&loop->reducer) &&
        (loop->teams || job->count > FEW_UPDATES))
        s.stride = round_up(s.stride, TEFF_ALIGNMENT);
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
    return spread_sweep(l, s);
}

/* Joins the leaves' values in a fixed tree, for the elements in strips first to last. */
static void fold(const void *context, int64_t first, int64_t last) {
    const sweep *const s = context;
    const teff_kernel *const kernel = s->job->kernel;
    const size_t size = kernel->loop->reducer.size, offset = (size_t)first * FOLD_STRIP * size;
    const int64_t elements = min64(last * FOLD_STRIP, s->length) - first * FOLD_STRIP;
    for (int64_t live = units_of(s); live > 1;) {
        const int64_t pairs = live / 2;
        live -= pairs;
        if (s->stride == (size_t)elements * size)
            kernel->combine(TEFF_COMBINE_JOIN, s->values, value_of(s, live), pairs * elements);
        else
            for (int64_t k = 0; k < pairs; k++)
                kernel->combine(TEFF_COMBINE_JOIN, value_of(s, k) + offset,
                                value_of(s, live + k) + offset, elements);
    }
}

static teff_status run_reduce(const launch *l, const sweep *s) {
    TEFF_TRY(spread_sweep(l, s));
    const int64_t strips = divide_up(s->length, FOLD_STRIP);
    if (l->threads > 1 && strips > 1 && strips <= TEFF_POOL_MAX_UNITS &&
        (size_t)units_of(s) * s->stride >= PARALLEL_FOLD_BYTES)
        TEFF_TRY(teff_pool_run(l->pool,
                               &(teff_work){fold, s, nullptr, (uint32_t)strips, 1, false, false}));
    else
        fold(s, 0, strips);
    if (l->job->result)
        memcpy(l->job->result, s->values, l->job->value_bytes);
    return TEFF_OK;
}

/* A scan moves through the range in windows that fit the threads' caches, so it reads memory once.
 * Each round finishes one window and totals the leaves of the next. */
typedef struct scan_round {
    sweep finish, total;
} scan_round;

static void run_round(const void *context, int64_t first, int64_t last) {
    const scan_round *const r = context;
    const int64_t step = r->finish.count && r->total.count ? 1 : last - first;
    for (int64_t leaf = first; leaf < last; leaf += step) {
        run_leaves(&r->finish, leaf, leaf + step);
        run_leaves(&r->total, leaf, leaf + step);
    }
}

/* The head start of a scan whose grouping cannot show is one plain pass, which stops if it is
 * taking long. Returns how many iterations it has joined into `prefix`. */
static int64_t scan_alone(const sweep *whole, char *prefix) {
    sweep s = *whole;
    teff_history *const history = s.job->kernel->history;
    if (!s.job->kernel->loop->reducer.exact || !teff_pace_is_brief(history, s.count))
        return 0;
    s.unit = divide_up(s.count, LONE_STEPS);
    s.values = prefix;
    s.stride = 0;
    s.resume = true;
    const int64_t deadline = teff_nanoseconds() + TEFF_POOL_HEAD_START_NS;
    int64_t step = 0;
    for (; step < units_of(&s) && (!step || teff_nanoseconds() < deadline); step++)
        run_leaves(&s, step, step + 1);
    teff_pace_note_start(history, step == units_of(&s));
    return start_of(&s, step);
}

/* s->values has room for a window's totals and for its prefixes, which are one more. */
static teff_status run_scan(const launch *l, const sweep *s, int64_t window) {
    const teff_job *const job = l->job;
    scan_round r = {*s, *s};
    char *const prefixes = r.finish.values = value_of(s, window);
    r.finish.resume = true;
    r.finish.count = 0;
    job->kernel->combine(TEFF_COMBINE_INIT, prefixes, nullptr, 1);
    for (int64_t done = scan_alone(s, prefixes);;) {
        r.total.begin = s->begin + done;
        r.total.count = min64(start_of(s, window), s->count - done);
        done += r.total.count;
        const int64_t finished = units_of(&r.finish), totalled = units_of(&r.total);
        if (finished || totalled)
            TEFF_TRY(spread(l, run_round, &r, max64(finished, totalled),
                            r.finish.count + r.total.count, !job->kernel->loop->reducer.exact));
        if (!totalled) {
            if (job->result)
                memcpy(job->result, value_of(&r.finish, max64(finished - 1, 0)), job->value_bytes);
            return TEFF_OK;
        }
        if (finished)
            memcpy(prefixes, value_of(&r.finish, finished), job->value_bytes);
        job->kernel->combine(TEFF_COMBINE_PREFIX, prefixes, r.total.values, totalled);
        r.finish.begin = r.total.begin;
        r.finish.count = r.total.count;
    }
}

static teff_status run_plain_scan(const teff_job *job, sweep *s) {
    job->kernel->combine(TEFF_COMBINE_INIT, s->values, nullptr, 1);
    s->resume = true;
    run_leaves(s, 0, 1);
    if (job->result)
        memcpy(job->result, s->values, job->value_bytes);
    return TEFF_OK;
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
    if (is_scan && !whole) {
        const int64_t cached = l->threads * max64(1, WINDOW_ITERATIONS / s->unit);
        window = min64(min64(values, cached), max64(l->threads, WINDOW_BYTES / (int64_t)s->stride));
        values = 2 * window + 1;
    }
    alignas(TEFF_ALIGNMENT) char on_stack[STACK_BYTES];
    const size_t align = (size_t)max64(TEFF_ALIGNMENT, (int64_t)loop->reducer.align);
    const size_t bytes = round_up((size_t)values * s->stride, align);
    char *on_heap = nullptr;
    if ((bytes > sizeof on_stack || align > TEFF_ALIGNMENT) &&
        !(on_heap = aligned_alloc(align, bytes)))
        return teff_fail(TEFF_ERROR_MEMORY,
                         "%s: the host does not have %zu bytes for partial results",
                         job->kernel->name, bytes);
    s->values = on_heap ? on_heap : on_stack;
    const teff_status status = !is_scan ? run_reduce(l, s)
                               : whole  ? run_plain_scan(job, s)
                                        : run_scan(l, s, window);
    s->values = nullptr;
    free(on_heap);
    return status;
}

/* Sets `block` to what must be freed. aligned_alloc would take longer than a small launch does. */
static teff_status reserve_scratch(const launch *l, sweep *s, char **block) {
    const teff_league *const league = &l->job->league;
    const size_t each = round_up(teff_scratch_bytes(league, TEFF_FAST, 1) +
                                     teff_scratch_bytes(league, TEFF_LARGE, 1),
                                 TEFF_ALIGNMENT);
    s->scratch_stride = l->threads > 1 ? each : 0;
    if (!each)
        return TEFF_OK;
    if ((*block = malloc(each * (size_t)l->threads + TEFF_ALIGNMENT - 1))) {
        s->scratch = *block + -(uintptr_t)*block % TEFF_ALIGNMENT;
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
        if (job->kernel->loop->teams)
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
