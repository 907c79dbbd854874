/* A launch that takes little longer than waking the pool may be done sooner by the caller alone. So
 * such a kernel is given a head start, and keeps it while that is faster. A launch that turns out
 * to be long loses only the head start, since the workers then join in. */
#include "backend/host/pace.h"

#include "core/arithmetic.h"
#include "core/clock.h"
#include "core/fail.h"

enum {
    PIECE_NS = 5000, /* a shorter piece would not pay for being claimed */
    TRIES = 3,       /* slow head starts in a row; the first finds its data in other caches */
    REST = 1000      /* launches from then until the next try */
};

/* Launches on several spaces may share a history, in which any mixture of values is harmless. */
#define COPY_FIELD(to, from, field)                                                   \
    __atomic_store_n(&(to)->field, __atomic_load_n(&(from)->field, __ATOMIC_RELAXED), \
                     __ATOMIC_RELAXED)

static void copy_history(teff_history *to, const teff_history *from) {
    COPY_FIELD(to, from, iterations);
    COPY_FIELD(to, from, work_ns);
    COPY_FIELD(to, from, shared_ns);
    COPY_FIELD(to, from, slow_starts);
}

static uint32_t grain_of(const teff_history *last, uint32_t units, int64_t iterations,
                         int64_t chunk) {
    const float per_unit = (float)iterations / (float)units;
    const float grain =
        chunk           ? (float)chunk / per_unit
        : last->work_ns ? PIECE_NS * (float)last->iterations / ((float)last->work_ns * per_unit) + 1
                        : 1;
    return grain < 1 ? 1 : grain < (float)units ? (uint32_t)grain : units;
}

static bool tries_head_start(const teff_history *last, int64_t iterations) {
    return last->slow_starts < TRIES && last->shared_ns > 0 &&
           last->shared_ns < TEFF_POOL_HEAD_START_NS && iterations / 2 < last->iterations;
}

teff_status teff_pace_run(teff_pool *pool, teff_work work, teff_history *history,
                          int64_t iterations, int64_t chunk) {
    teff_history last;
    copy_history(&last, history);
    work.fixed = chunk > 0;
    work.grain = grain_of(&last, work.units, iterations, chunk);
    work.head_start = tries_head_start(&last, iterations);
    const int64_t start = teff_nanoseconds();
    TEFF_TRY(teff_pool_run(pool, &work));
    const int64_t took = teff_nanoseconds() - start + 1;
    const bool alone = work.head_start && took < TEFF_POOL_HEAD_START_NS;
    last.iterations = iterations;
    last.work_ns = took * (alone ? 1 : min64(teff_pool_cpus(pool)->threads, work.units));
    if (work.head_start) {
        last.slow_starts = took < last.shared_ns ? 0 : last.slow_starts + 1;
    } else {
        last.shared_ns = took;
        last.slow_starts = last.slow_starts < TRIES ? 0 : (last.slow_starts + 1) % REST;
    }
    copy_history(history, &last);
    return TEFF_OK;
}
