/* Scans on the CPU. */
#include "backend/host/pace.h"
#include "backend/host/sweep.h"
#include "core/clock.h"

#include <string.h>

enum { LONE_STEPS = 8 }; /* a scan on the caller alone looks at the clock between these */

/* A scan moves through the range in windows that fit the threads' caches, so it reads memory once.
 * Each round finishes one window and totals the leaves of the next. */
typedef struct scan_round {
    sweep finish, total;
} scan_round;

static void run_round(const void *context, int64_t first, int64_t last) {
    const scan_round *const r = context;
    const int64_t step = r->finish.count && r->total.count ? 1 : last - first;
    for (int64_t leaf = first; leaf < last; leaf += step) {
        teff_sweep_leaves(&r->finish, leaf, leaf + step);
        teff_sweep_leaves(&r->total, leaf, leaf + step);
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
        teff_sweep_leaves(&s, step, step + 1);
    teff_pace_note_start(history, step == units_of(&s));
    return start_of(&s, step);
}

teff_status teff_host_scan_in_windows(const launch *l, const sweep *s, int64_t window) {
    const teff_job *const job = l->job;
    scan_round r = {*s, *s};
    char *const prefixes = r.finish.values = s->values + (size_t)window * s->stride;
    r.finish.resume = true;
    r.finish.count = 0;
    job->kernel->combine(TEFF_COMBINE_INIT, prefixes, nullptr, 1);
    for (int64_t done = scan_alone(s, prefixes);;) {
        r.total.begin = s->begin + done;
        r.total.count = min64(start_of(s, window), s->count - done);
        done += r.total.count;
        const int64_t finished = units_of(&r.finish), totalled = units_of(&r.total);
        if (finished || totalled)
            TEFF_TRY(teff_host_spread(l, run_round, &r, max64(finished, totalled),
                                      r.finish.count + r.total.count,
                                      !job->kernel->loop->reducer.exact));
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

teff_status teff_host_scan_whole(const teff_job *job, sweep *s) {
    job->kernel->combine(TEFF_COMBINE_INIT, s->values, nullptr, 1);
    s->resume = true;
    teff_sweep_leaves(s, 0, 1);
    if (job->result)
        memcpy(job->result, s->values, job->value_bytes);
    return TEFF_OK;
}
