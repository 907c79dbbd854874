#include "backend/gpu/plan.h"

#include "core/arithmetic.h"

#include <inttypes.h>

enum {
    /* With larger tiles, or more for each multiprocessor, their input leaves the L2 cache before
     * the final calls read it again. */
    SCAN_BYTES_PER_THREAD = 120,
    SCAN_BLOCKS = 4,
    SCAN_MOST_ITEMS = 25,
    ROW_THREADS = 64, /* of a block's cross-section, when a box has a third dimension */
    MARCH = 16,       /* elements of a tile for each thread */
    STENCIL_MARCH =
        8,           /* a deeper tile's last planes leave the L2 cache before the next reads them */
    LIGHT_MARCH = 4, /* where a light body has many tiles, which then keep better in step */
    CROWDED_BLOCKS = 4,     /* on a multiprocessor */
    CACHED_WAVES = 8,       /* of blocks; a longer range cannot have its data in the L2 cache */
    MANY_WAVES = 8,         /* the last of so many, in which the GPU empties, hardly shows */
    WIDE_BYTES = 256 << 20, /* the slots of wide values stay within this, if one fits */
    THREADS_PER_ROOT =
        128, /* of the iterations; this balances a thread's against the last block's joins */
    WIDE_BYTES_PER_ITERATION = 16
};

static int most_scan_items(const teff_loop *loop) {
    if (loop->pattern != TEFF_PATTERN_SCAN || teff_gpu_is_wide(loop))
        return 0;
    const int64_t fitting = SCAN_BYTES_PER_THREAD / 4 / max64(1, teff_gpu_words(&loop->reducer));
    return (int)(clamp64(fitting, 1, SCAN_MOST_ITEMS) - 1) | 1;
}

size_t teff_gpu_most_shared_bytes(const teff_kernel *kernel) {
    return teff_gpu_shared_bytes(kernel->loop, kernel->entry->traits,
                                 most_scan_items(kernel->loop));
}

/* Where it takes no further tile, a row's tiles start at round indices, so that the interior of an
 * array with round extents is written in whole cache lines. */
static int64_t lead_of(int64_t begin, int64_t extent, int64_t tile) {
    const int64_t lead = begin & (TEFF_WARP - 1);
    return lead <= (tile - extent % tile) % tile ? lead : 0;
}

/* A thread is slow to find its place, so tiles are deep. At the depth `all`, all run at once. */
static int64_t march_of(const teff_job *job, int64_t all) {
    if (job->kernel->loop->pattern != TEFF_PATTERN_FOR)
        return min64(all, MARCH);
    const unsigned traits = job->kernel->entry->traits;
    const bool is_shallow = teff_gpu_is_light(traits) && !(traits & TEFF_TRAIT_VERY_NARROW);
    return min64(all, is_shallow && all > MARCH ? LIGHT_MARCH : STENCIL_MARCH);
}

/* Returns the number of tiles. A tile's cross-section must fit a block, so a request that is too
 * large is cut down. */
static int64_t plan_box(const teff_job *job, int64_t resident, teff_gpu_launch *launch) {
    const int last = job->kernel->loop->rank - 1;
    int64_t room = TEFF_BLOCK, tiles = 1;
    for (int level = 0; level <= last; level++) {
        const int64_t extent = max64(1, job->extent[level]), asked = job->tile[level];
        int64_t tile;
        if (level == last) {
            const int64_t march =
                march_of(job, divide_up(extent, room * max64(1, resident / tiles)));
            tile = min64(asked ? asked : room * march, min64(extent, INT32_MAX));
        } else if (asked) {
            tile = min64(min64(asked, room), extent);
        } else {
            /* Whole warps along a long row, and otherwise even pieces, which waste few threads. */
            const int64_t most =
                level == 0 && last > 1 && job->extent[1] >= TEFF_BLOCK / ROW_THREADS ? ROW_THREADS
                                                                                     : room;
            tile = level == 0 && extent > most + most / 4
                       ? most
                       : divide_up(extent, divide_up(extent, most));
        }
        if (level < last)
            room /= tile;
        const int64_t count = divide_up(extent, tile),
                      lead = level ? 0 : lead_of(job->begin[0], extent, tile);
        launch->dimension[level] = (teff_gpu_dimension){
            job->begin[level], extent,        (uint64_t)count, UINT64_MAX / (uint64_t)count,
            (uint32_t)tile,    (uint32_t)lead};
        tiles *= count;
    }
    launch->items = (int32_t)room;
    return launch->count = job->count ? tiles : 0;
}

static teff_status plan_scan(const teff_gpu *gpu, const teff_job *job, teff_gpu_plan *plan) {
    const teff_loop *const loop = job->kernel->loop;
    const int64_t rows = divide_up(job->count, TEFF_BLOCK);
    const int64_t batch =
        teff_gpu_unrolls(loop, job->kernel->entry->traits) ? min64(rows, TEFF_SCAN_BATCH) : 1;
    const int items =
        (int)min64(max64(batch, divide_up(rows, gpu->processors)) | 1, most_scan_items(loop));
    const int64_t tiles = max64(1, divide_up(rows, items));
    if (tiles > INT32_MAX)
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "%s: this scan can have at most %" PRId64
                         " iterations on a GPU, not %" PRId64,
                         job->kernel->name, (int64_t)INT32_MAX * items * TEFF_BLOCK, job->count);
    plan->launch.items = items;
    plan->launch.tiles = (uint32_t)tiles;
    plan->blocks = (unsigned)min64(min64(tiles, plan->fit.resident_blocks),
                                   (int64_t)SCAN_BLOCKS * gpu->processors);
    plan->shared_bytes = teff_gpu_shared_bytes(loop, job->kernel->entry->traits, items);
    if (tiles > 1)
        plan->scratch_bytes =
            (size_t)(tiles + tiles / TEFF_WARP) * teff_gpu_scan_state_bytes(&loop->reducer);
    return TEFF_OK;
}

/* As many threads get a wide value as memory and the amount of work justify. */
static int64_t wide_threads(const teff_job *job) {
    const int64_t bytes = max64(1, (int64_t)job->value_bytes);
    int64_t worthwhile = max64(TEFF_BLOCK, job->count / divide_up(bytes, WIDE_BYTES_PER_ITERATION));
    /* An iteration that goes through a whole array costs as much as many joins of it do. */
    const unsigned traits = job->kernel->entry->traits & (TEFF_TRAIT_INDEXES | TEFF_TRAIT_LOOPS);
    if (job->kernel->loop->reducer.is_array && traits == TEFF_TRAIT_LOOPS)
        worthwhile = max64(worthwhile, THREADS_PER_ROOT * rough_root(job->count));
    return max64(1, min64(min64(job->count, worthwhile), WIDE_BYTES / bytes));
}

static void plan_wide_scan(const teff_gpu *gpu, const teff_job *job, teff_gpu_plan *plan) {
    const int64_t threads = wide_threads(job), slots = min64(threads, TEFF_BLOCK),
                  blocks = min64(threads / slots, min64((int64_t)2 * gpu->processors, TEFF_BLOCK));
    plan->launch.slots = (int32_t)slots;
    plan->blocks = (unsigned)blocks;
    plan->scratch_bytes = (size_t)(1 + 2 * blocks * (slots + 1)) * job->value_bytes;
}

static void plan_wide_reduction(const teff_gpu *gpu, const teff_job *job, teff_gpu_plan *plan) {
    const teff_loop *const loop = job->kernel->loop;
    const int shared = teff_gpu_shared_slots(loop, job->kernel->entry->traits, job->length);
    const int64_t threads = wide_threads(job), slots = min64(threads, shared ? shared : TEFF_BLOCK);
    plan->launch.slots = (int32_t)slots;
    plan->blocks =
        (unsigned)min64(threads / slots, teff_gpu_deals_to_slots(loop, job->kernel->entry->traits)
                                             ? (unsigned)plan->fit.resident_blocks
                                             : plan->blocks);
    if (!shared) {
        plan->scratch_bytes = plan->blocks * (size_t)(slots + 1) * job->value_bytes;
        return;
    }
    const size_t bytes = (size_t)teff_gpu_padded(job->length) * loop->reducer.size;
    plan->shared_bytes += (size_t)slots * bytes;
    const size_t fitting = gpu->space->limits.scratch[TEFF_FAST] / plan->shared_bytes;
    plan->blocks = (unsigned)min64(plan->blocks, max64(1, (int64_t)fitting) * gpu->processors);
    plan->scratch_bytes = plan->blocks * bytes;
}

/* Iterations of a range for each block. A GPU starts about one block a nanosecond, which is slower
 * than it runs a light body on cached data, or one that moves few bytes. */
static int64_t span_of(const teff_job *job, const teff_gpu_plan *plan) {
    const teff_entry *const entry = job->kernel->entry;
    if (teff_gpu_unrolls(job->kernel->loop, entry->traits))
        return (int64_t)TEFF_UNROLL * TEFF_BLOCK;
    const int64_t waves = job->count / TEFF_BLOCK / plan->fit.resident_blocks;
    if (!teff_gpu_is_light(entry->traits) || entry->traits & TEFF_TRAIT_SCATTERS || waves < 2 ||
        (waves >= CACHED_WAVES && !(entry->traits & TEFF_TRAIT_NARROW)))
        return plan->threads;
    return (int64_t)plan->threads * (waves / 4 < MANY_WAVES ? 2 : 4);
}

teff_status teff_gpu_make_plan(const teff_gpu *gpu, const teff_job *job, teff_gpu_fit fit,
                               teff_gpu_plan *plan) {
    const teff_loop *const loop = job->kernel->loop;
    const teff_entry *const entry = job->kernel->entry;
    const bool wide = teff_gpu_is_wide(loop);
    *plan = (teff_gpu_plan){.fit = fit,
                            .launch = {.begin = job->begin[0],
                                       .count = job->count,
                                       .length = job->length,
                                       .column_major = job->column_major},
                            .threads = TEFF_BLOCK,
                            .shared_bytes = teff_gpu_shared_bytes(loop, entry->traits, 0)};
    if (loop->teams)
        return teff_gpu_plan_teams(gpu, job, plan);
    if (loop->pattern == TEFF_PATTERN_SCAN && !wide)
        return plan_scan(gpu, job, plan);
    /* With many registers for each thread, smaller blocks leave fewer of them unused. */
    if (teff_gpu_runs_once(loop, entry->traits) &&
        fit.resident_blocks <= CROWDED_BLOCKS * gpu->processors)
        plan->threads /= 2;
    /* Smaller blocks let a short loop of slow iterations reach every multiprocessor. */
    while (loop->pattern == TEFF_PATTERN_FOR && loop->rank == 1 && plan->threads > TEFF_WARP &&
           job->count < (int64_t)plan->threads * gpu->processors)
        plan->threads /= 2;

    const int64_t span = span_of(job, plan);
    const int64_t tiles = loop->rank > 1 ? plan_box(job, fit.resident_blocks, &plan->launch)
                                         : divide_up(job->count, span);
    plan->blocks = (unsigned)clamp64(
        tiles, 1, loop->pattern == TEFF_PATTERN_FOR ? INT32_MAX : fit.resident_blocks);
    if (wide)
        (loop->pattern == TEFF_PATTERN_SCAN ? plan_wide_scan : plan_wide_reduction)(gpu, job, plan);
    else if (loop->pattern == TEFF_PATTERN_REDUCE && plan->blocks > 1)
        plan->scratch_bytes = plan->blocks * (size_t)teff_gpu_words(&loop->reducer) * 8;
    return TEFF_OK;
}
