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
#define GET(field) __atomic_load_n(&history->field, __ATOMIC_RELAXED)
#define SET(field, value) __atomic_store_n(&history->field, value, __ATOMIC_RELAXED)

static uint32_t grain_of(const teff_history *history, uint32_t units, int64_t iterations,
                         int64_t chunk) {
    const float per_unit = (float)iterations / (float)units, work_ns = (float)GET(work_ns);
    const float grain = chunk ? (float)chunk / per_unit
                        : work_ns > 0
                            ? (float)PIECE_NS * (float)GET(iterations) / (work_ns * per_unit) + 1
                            : 1;
    return grain < 1 ? 1 : grain < (float)units ? (uint32_t)grain : units;
}

bool teff_pace_is_brief(const teff_history *history, int64_t iterations) {
    return GET(slow_starts) < TRIES && GET(shared_ns) < TEFF_POOL_HEAD_START_NS &&
           iterations / 2 < GET(iterations);
}

void teff_pace_note_start(teff_history *history, bool in_time) {
    SET(slow_starts, in_time ? 0 : GET(slow_starts) + 1);
}

teff_status teff_pace_run(teff_pool *pool, teff_work *work, teff_history *history,
                          int64_t iterations, int64_t chunk) {
    work->fixed = chunk > 0;
    work->grain = grain_of(history, work->units, iterations, chunk);
    work->head_start &= teff_pace_is_brief(history, iterations);
    const int64_t start = teff_nanoseconds();
    TEFF_TRY(teff_pool_run(pool, work));
    const int64_t took = teff_nanoseconds() - start + 1;
    const bool alone = work->head_start && took < TEFF_POOL_HEAD_START_NS;
    SET(iterations, iterations);
    SET(work_ns, took * (alone ? 1 : min64(teff_pool_cpus(pool)->threads, work->units)));
    if (work->head_start) {
        teff_pace_note_start(history, took < GET(shared_ns));
        return TEFF_OK;
    }
    SET(shared_ns, took);
    if (GET(slow_starts) >= TRIES)
        SET(slow_starts, (GET(slow_starts) + 1) % REST);
    return TEFF_OK;
}
