#include "backend/host/partition.h"

#include "core/arithmetic.h"

enum {
    FEWEST_LEAVES = 64, /* so that a few slow iterations still reach every thread */
    MOST_LEAVES = 4096,
    FEWEST_WIDE_LEAVES = 16,
    VALUE_BYTES_PER_ITERATION =
        8, /* keeps starting and joining wide values cheaper than the loop */
    WIDE_SCAN_WORDS = 4,
    SCAN_TRIPS = 4, /* a scan's values pass between cores that much more often */
    MOST_VALUE_BYTES = 1 << 30,
    WHOLE_VECTORS = 32,  /* a leaf that is a multiple of this has no scalar tail */
    SCAN_LEAF = 2048,    /* short enough for several to stay in cache between the two passes */
    LARGE_PLANE = 16384, /* three planes of more doubles crowd a core's cache */
    TILE_DEPTH = 8,
    TILES_PER_THREAD = 16,
    MANY_THREADS = 16 /* fewer can each keep as much more in the cache that they share */
};

/* The most values that a reduction keeps at once. */
static int64_t most_leaves(const teff_job *job) {
    const int64_t leaves = clamp64(rough_root(job->count), FEWEST_LEAVES, MOST_LEAVES);
    const int64_t words = (int64_t)(job->value_bytes / VALUE_BYTES_PER_ITERATION);
    if (words <= 1)
        return leaves;
    const int64_t affordable = max64(1, MOST_VALUE_BYTES / (int64_t)job->value_bytes);
    if (job->kernel->loop->pattern == TEFF_PATTERN_SCAN && words >= WIDE_SCAN_WORDS)
        return min64(affordable,
                     clamp64(job->count / words / SCAN_TRIPS, FEWEST_WIDE_LEAVES, leaves));
    return min64(affordable,
                 clamp64(job->count / words,
                         words > FEWEST_LEAVES ? FEWEST_WIDE_LEAVES : FEWEST_LEAVES, leaves));
}

int64_t teff_partition_leaf(const teff_job *job) {
    int64_t leaf = divide_up(job->count, most_leaves(job));
    if (leaf >= WHOLE_VECTORS / 2 && leaf < INT64_MAX / 2)
        leaf = (int64_t)round_up((size_t)leaf, leaf > WHOLE_VECTORS / 2 ? WHOLE_VECTORS : 1);
    if (job->kernel->loop->pattern == TEFF_PATTERN_SCAN)
        leaf = min64(leaf, max64(SCAN_LEAF, (int64_t)job->value_bytes));
    return leaf;
}

/* The most points of a plane that a for loop walks whole. A few threads can use the shared cache
 * for that only on AMD's processors: Intel's is too slow. */
static int64_t plane_for(int threads TEFF_UNUSED) {
#ifdef __x86_64__
    if (__builtin_cpu_is("amd"))
        return LARGE_PLANE * divide_up(MANY_THREADS, threads);
#endif
    return LARGE_PLANE;
}

/* Rows are kept whole where possible. When planes are large, a tile is a few planes deep, so that a
 * stencil finds its neighbours in cache. A reduction's tiles must not depend on the threads. */
void teff_partition_box(const teff_job *job, int threads, teff_tiling *tiling) {
    const int rank = job->kernel->loop->rank;
    const bool is_for = job->kernel->loop->pattern == TEFF_PATTERN_FOR;
    const int64_t most = is_for ? (int64_t)TILES_PER_THREAD * max64(threads, MANY_THREADS)
                                : MOST_LEAVES,
                  plane = is_for ? plane_for(threads) : LARGE_PLANE;
    int64_t room = max64(1, job->count / clamp64(rough_root(job->count) / 4, FEWEST_LEAVES, most));
    /* A leaf costs tens of nanoseconds, so a small reduction cuts rows only if it has few. */
    if (!is_for && job->count < (int64_t)FEWEST_LEAVES * FEWEST_LEAVES)
        room = max64(room, min64(job->extent[0], job->count / FEWEST_WIDE_LEAVES));
    tiling->total = 1;
    tiling->keeps_order = true;
    for (int level = 0; level < rank; level++) {
        const int64_t extent = job->extent[level];
        int64_t wanted = room;
        if (level == 1 && rank > 2 && job->extent[0] * extent > plane)
            wanted = min64(room / min64(min64(TILE_DEPTH, job->extent[2]), rough_root(room)),
                           max64(TILE_DEPTH, plane / job->extent[0]));
        wanted = clamp64(wanted, 1, extent);
        const int64_t even = divide_up(extent, extent / wanted);
        tiling->size[level] = job->tile[level] ? min64(job->tile[level], extent) : even;
        tiling->count[level] = divide_up(extent, tiling->size[level]);
        tiling->keeps_order &= tiling->total == 1 || tiling->size[level] == 1;
        tiling->total *= tiling->count[level];
        room = max64(1, room / tiling->size[level]);
    }
}

/* A small value costs less than a further call into the kernel does. */
int64_t teff_partition_tiles_in_leaf(const teff_job *job, const teff_tiling *tiling) {
    const int64_t most = most_leaves(job);
    return job->value_bytes <= TEFF_ALIGNMENT && tiling->total < 2 * most
               ? 1
               : divide_up(tiling->total, most);
}

int64_t teff_partition_tiles(const teff_job *job, const teff_tiling *tiling, int64_t first,
                             int64_t most, int64_t *begin, int64_t *end) {
    const int rank = job->kernel->loop->rank;
    int64_t taken = 1;
    bool merges = tiling->keeps_order && most > 1;
    for (int level = 0; level < rank; level++) {
        const int d = job->column_major ? level : rank - 1 - level;
        const int64_t count = tiling->count[level], place = first < count ? first : first % count,
                      run = merges ? min64(count - place, most / taken) : 1,
                      offset = place * tiling->size[level];
        first = first < count ? 0 : first / count;
        begin[d] = job->begin[level] + offset;
        end[d] = place + run == count ? job->begin[level] + job->extent[level]
                                      : begin[d] + run * tiling->size[level];
        merges &= run == count;
        taken *= run;
    }
    return taken;
}
