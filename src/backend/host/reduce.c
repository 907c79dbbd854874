/* Reductions on the CPU. The leaves' values are joined in a tree that does not depend on the
 * threads.
 *
 * Small values are joined at the end, half of them at a time, which vectorises. A value that fills
 * a cache line would cost the caller more to fetch than to join. So those form a tree of
 * neighbours, and each thread joins the subtrees that lie within its own pieces.
 *
 * Where the grouping cannot show in the result, a large value is kept once for each thread. The
 * last byte of its room says whether the thread has come. */
#include "backend/host/sweep.h"

#include <string.h>

enum { PARALLEL_FOLD_BYTES = 256 << 10, FOLD_STRIP = 256 };

/* Some of the elements of every value. */
typedef struct strip {
    size_t offset;
    int64_t elements;
} strip;

static int log2_of(int64_t n) { return 63 - __builtin_clzll((uint64_t)n); }

/* Joins the subtree of this height into its first leaf. `done`, if given, has the height of
 * each subtree that is joined already, at its first leaf. */
static void join_tree(const sweep *s, strip part, int64_t first, int height, const uint8_t *done) {
    for (int h = done ? done[first] : 0; h < height; h++) {
        const int64_t second = first + ((int64_t)1 << h);
        if (start_of(s, second) == s->count)
            return;
        join_tree(s, part, second, h, done);
        s->combine(TEFF_COMBINE_JOIN, value_of(s, first) + part.offset,
                   value_of(s, second) + part.offset, part.elements);
    }
}

static void join_halves(const sweep *s, strip part) {
    const bool is_dense = s->stride == (size_t)part.elements * s->job->kernel->loop->reducer.size;
    for (int64_t live = units_of(s); live > 1;) {
        const int64_t pairs = live / 2;
        live -= pairs;
        if (is_dense)
            s->combine(TEFF_COMBINE_JOIN, s->values, value_of(s, live), pairs * part.elements);
        else
            for (int64_t k = 0; k < pairs; k++)
                s->combine(TEFF_COMBINE_JOIN, value_of(s, k) + part.offset,
                           value_of(s, live + k) + part.offset, part.elements);
    }
}

static void run_and_join(const void *context, int64_t first, int64_t last) {
    const sweep *const s = context;
    teff_sweep_units(s, first, last);
    while (first < last) {
        const int height = __builtin_ctzll((uint64_t)first | (uint64_t)1 << log2_of(last - first));
        join_tree(s, (strip){0, s->length}, first, height, nullptr);
        s->heights[first] = (uint8_t)height;
        first += (int64_t)1 << height;
    }
}

static bool *has_come(const sweep *s, int rank) {
    return (bool *)s->values + ((size_t)rank + 1) * s->stride - 1;
}

static void arrive(const sweep *s, int rank) {
    s->combine(TEFF_COMBINE_INIT, value_of(s, rank), nullptr, s->length);
    *has_come(s, rank) = true;
}

static void run_into_own(const void *context, int64_t first, int64_t last) {
    sweep own = *(const sweep *)context;
    if (!*has_come(&own, teff_this_seat.rank))
        arrive(&own, teff_this_seat.rank);
    own.values = value_of(&own, teff_this_seat.rank);
    own.stride = 0;
    own.resume = true;
    teff_sweep_units(&own, first, last);
}

static void join_owners(const sweep *s, strip part) {
    for (int rank = 1; rank < s->owners; rank++)
        if (*has_come(s, rank))
            s->combine(TEFF_COMBINE_JOIN, s->values + part.offset, value_of(s, rank) + part.offset,
                       part.elements);
}

/* Makes the joins that are left, for the elements in strips first to last. */
static void fold(const void *context, int64_t first, int64_t last) {
    const sweep *const s = context;
    const strip part = {(size_t)first * FOLD_STRIP * s->job->kernel->loop->reducer.size,
                        min64(last * FOLD_STRIP, s->length) - first * FOLD_STRIP};
    if (s->owners)
        join_owners(s, part);
    else if (s->heights)
        join_tree(s, part, 0, log2_of(units_of(s)) + 1, s->heights);
    else
        join_halves(s, part);
}

teff_status teff_host_reduce(const launch *l, const sweep *s) {
    for (int rank = 0; rank < s->owners; rank++)
        *has_come(s, rank) = false;
    teff_pool_task *const task = s->owners    ? run_into_own
                                 : s->heights ? run_and_join
                                              : teff_sweep_units;
    TEFF_TRY(teff_host_spread(l, task, s, units_of(s), l->job->count, true));
    if (s->owners && !*has_come(s, 0))
        arrive(s, 0);
    const int64_t strips = divide_up(s->length, FOLD_STRIP);
    if (l->threads > 1 && strips > 1 && strips <= TEFF_POOL_MAX_UNITS &&
        (size_t)(s->owners ? s->owners : units_of(s)) * s->stride >= PARALLEL_FOLD_BYTES)
        TEFF_TRY(teff_pool_run(l->pool,
                               &(teff_work){fold, s, nullptr, (uint32_t)strips, 1, false, false}));
    else
        fold(s, 0, strips);
    if (l->job->result)
        memcpy(l->job->result, s->values, l->job->value_bytes);
    return TEFF_OK;
}
