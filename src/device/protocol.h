/* What the GPU skeletons and the host code that launches them agree on. */
#pragma once

#include <teff/detail/gpu_launch.h>
#include <teff/detail/misuse.h>
#include <teff/detail/operations.h>

enum {
    TEFF_WARP = 32,
    TEFF_BLOCK = 256,         /* small enough to launch with any number of registers */
    TEFF_MOST_THREADS = 1024, /* in a team's block */
    TEFF_WARPS = TEFF_BLOCK / TEFF_WARP,
    TEFF_UNROLL = 4,    /* iterations of a light body that a thread has in flight */
    TEFF_SCAN_BATCH = 5 /* the same in a scan, where fewer take no less time */
};

TEFF_INLINE bool teff_gpu_is_wide(const teff_loop *loop) {
    const teff_reducer *const r = &loop->reducer;
    return TEFF_GPU_LOOP_IS_WIDE(loop->pattern, r->size, r->align, r->is_array);
}

/* A scan works on a wide value in registers if it has at most this many bytes. */
enum { TEFF_LOCAL_BYTES = 384 };
TEFF_INLINE bool teff_gpu_is_local(const teff_reducer *reducer) {
    return reducer->size <= TEFF_LOCAL_BYTES && reducer->align <= 16;
}

/* A value that is not wide moves between threads as a cell of this many 32-bit words. */
TEFF_INLINE int teff_gpu_words(const teff_reducer *reducer) { return (int)(reducer->size + 3) / 4; }

/* A kernel that calls this gets few enough registers for three blocks to share a multiprocessor. */
enum { TEFF_LEAN_REGISTERS = 80 };
TEFF_INLINE void teff_keep_lean(void) {}

/* Starts a line of PTX that is a comment, unless the host blanks this for a GPU of sm_90 or later.
 */
#define TEFF_FROM_SM90 "//from sm_90: "

/* In pinned host memory, so that it can be read after the GPU has stopped. */
typedef struct teff_gpu_report {
    teff_misuse misuse;
    char file[200];
    uint64_t is_written;
} teff_gpu_report;

/* One for each GPU. There are more locks than threads, so that few meet by chance. */
enum { TEFF_GPU_LOCKS = 1 << 20 };
typedef struct teff_gpu_table {
    uint32_t reporting;
    alignas(128) uint32_t locks[TEFF_GPU_LOCKS];
} teff_gpu_table;

/* The host stores these in each module that asks for them. */
typedef struct teff_gpu_globals {
    teff_gpu_table *table;
    teff_gpu_report *report;
} teff_gpu_globals;
#define TEFF_GPU_GLOBALS "teff_gpu_globals_of_module"

/* A state's tag holds 31 bits of the epoch. */
enum { TEFF_SCAN_EPOCHS = 1 << 30 };

/* Zero between launches, but for the epoch. */
typedef struct teff_gpu_counters {
    uint64_t ticket; /* the scan's epoch in the high half, and its next tile in the low */
    alignas(128) uint32_t finished;
    alignas(128) uint32_t total[TEFF_CELL_BYTES / 4];
} teff_gpu_counters;

/* A value that another thread waits for is sent as 64-bit words, each with 32 bits of the value
 * under a non-zero tag. A word is read and written whole, so the reader needs no fence. The host's
 * mailbox is such a run of words, and so is each block's result in a reduction, and the state of
 * each tile and each group of a scan. States that share a cache line would be slower to poll. */
TEFF_INLINE size_t teff_gpu_scan_state_bytes(const teff_reducer *reducer) {
    enum { LINE = 128 };
    return ((size_t)teff_gpu_words(reducer) * 8 + LINE - 1) / LINE * LINE;
}

/* An accumulator that the body indexes would go to local memory, whose stores all reach the L2
 * cache. It goes to shared memory instead, an odd number of 8-byte banks from its neighbour. */
TEFF_INLINE size_t teff_gpu_accumulator_stride(const teff_loop *loop, unsigned traits) {
    const bool shared = loop->pattern == TEFF_PATTERN_REDUCE && !loop->teams &&
                        traits & TEFF_TRAIT_INDEXES && loop->reducer.align <= 8;
    return shared ? ((loop->reducer.size + 7) / 8 | 1) * 8 : 0;
}

/* Shared memory: a header, a cell for each warp and two more, then a scan's tile or a reduction's
 * accumulators. */
enum { TEFF_SHARED_HEADER = 16, TEFF_SHARED_CELLS = TEFF_WARPS + 2 };
TEFF_INLINE size_t teff_gpu_shared_bytes(const teff_loop *loop, unsigned traits, int scan_items) {
    if (loop->pattern == TEFF_PATTERN_FOR)
        return 0;
    if (teff_gpu_is_wide(loop) &&
        (loop->pattern == TEFF_PATTERN_REDUCE || !teff_gpu_is_local(&loop->reducer)))
        return TEFF_SHARED_HEADER;
    const size_t cells = TEFF_SHARED_CELLS + (size_t)scan_items * TEFF_BLOCK;
    return TEFF_SHARED_HEADER + cells * (size_t)teff_gpu_words(&loop->reducer) * 4 +
           TEFF_BLOCK * teff_gpu_accumulator_stride(loop, traits);
}

enum { TEFF_SHARED_BYTES = 48 << 10 }; /* what a block may have on every GPU */

/* An odd number of elements keeps the slots of a warp to different banks. */
TEFF_INLINE int64_t teff_gpu_padded(int64_t length) { return length | 1; }

/* How many slots of a wide reduction go in a block's shared memory: enough to keep it busy, or 0.
 */
TEFF_INLINE int teff_gpu_shared_slots(const teff_loop *loop, unsigned traits, int64_t length) {
    if (loop->pattern != TEFF_PATTERN_REDUCE || loop->teams || loop->reducer.align > 16)
        return 0;
    const size_t each = (size_t)teff_gpu_padded(length) * loop->reducer.size;
    const size_t fewest = traits & TEFF_TRAIT_INDEXES ? 2 * TEFF_WARP : TEFF_WARP;
    for (size_t slots = TEFF_BLOCK; slots >= fewest; slots /= 2)
        if (each <= (TEFF_SHARED_BYTES - TEFF_SHARED_HEADER) / slots)
            return (int)slots;
    return 0;
}

/* For teams: the header and a place for each warp. Fast scratch memory follows. */
TEFF_INLINE size_t teff_gpu_team_shared_bytes(int threads) {
    return TEFF_SHARED_HEADER + (size_t)threads / TEFF_WARP * TEFF_CELL_BYTES;
}

/* A for, or a reduction that stores, gains nothing from unrolling: its registers cost more than its
 * early loads save. */
TEFF_INLINE bool teff_gpu_unrolls(const teff_loop *loop, unsigned traits) {
    const bool only_loads = loop->pattern == TEFF_PATTERN_REDUCE && !(traits & TEFF_TRAIT_WRITES);
    /* One that adds to every element of a wide value has loads enough in one iteration. */
    const bool suits_value = !teff_gpu_is_wide(loop) || (only_loads && traits & TEFF_TRAIT_INDEXES);
    return (only_loads || loop->pattern == TEFF_PATTERN_SCAN) && !(traits & TEFF_TRAIT_HEAVY) &&
           suits_value;
}

/* Whether a block takes one iteration at a time for each slot of a wide value, not for each thread.
 */
TEFF_INLINE bool teff_gpu_deals_to_slots(const teff_loop *loop, unsigned traits) {
    return loop->pattern == TEFF_PATTERN_REDUCE && teff_gpu_is_wide(loop) && loop->rank == 1 &&
           !loop->teams && !teff_gpu_unrolls(loop, traits);
}

/* Whether the body is short and has no loops. */
TEFF_INLINE bool teff_gpu_is_light(unsigned traits) {
    return !(traits & (TEFF_TRAIT_HEAVY | TEFF_TRAIT_LOOPS));
}

/* Whether each thread has one iteration. In a loop around a long body, the compiler would keep all
 * that the iterations share in registers, and fewer threads would fit. A block that caches a
 * scatter view needs many iterations. */
TEFF_INLINE bool teff_gpu_runs_once(const teff_loop *loop, unsigned traits) {
    return loop->pattern == TEFF_PATTERN_FOR && loop->rank == 1 && !loop->teams &&
           !teff_gpu_is_light(traits) && !(traits & TEFF_TRAIT_SCATTERS);
}

/* A scatter view's cache in shared memory: a 32-bit tag for each line, then the lines. */
enum {
    TEFF_CACHE_LINE = 32,
    TEFF_UPDATES_FOR_CACHE = 8 /* an iteration with fewer cannot pay for one */
};
TEFF_INLINE size_t teff_gpu_cache_tag_bytes(size_t lines) { return (lines + 1) / 2 * 8; }
TEFF_INLINE bool teff_gpu_can_cache(teff_type type) {
    return (type >= teff_type_of_int && type <= teff_type_of_ullong) ||
           type == teff_type_of_float || type == teff_type_of_double;
}
