/* Scans of values that are too wide for one pass. Each thread totals a contiguous run, its block
 * turns the totals into prefixes, and each thread makes its run's final calls. With several blocks
 * those are two launches, and the last block of the first gives each block its prefix.
 *
 * Scratch memory holds the total, each block's tree, and then the tree over the blocks. */
#include "device/skeletons.h"

/* A value that fits is worked on in a thread's own variable, which no other pointer can reach. */
typedef struct local {
    alignas(16) char bytes[TEFF_LOCAL_BYTES];
} local;

/* A subtree has its total, and later its prefix, at its first leaf. */
typedef struct tree {
    char *leaves;
    char *lefts; /* at the first leaf of each right subtree, the total of its left sibling */
    int count;   /* at most one for each thread */
} tree;

TEFF_INLINE char *nth(const teff_reducer *r, char *values, int64_t k) {
    return values + (size_t)k * r->size;
}

TEFF_INLINE void copy(const teff_reducer *r, void *to, const void *from) {
    teff_copy_aligned(to, from, r->size, r->align);
}

TEFF_INLINE tree tree_of(const teff_reducer *r, const teff_gpu_launch *launch, int block) {
    const int count = block < teff_gpu_blocks() ? launch->slots : teff_gpu_blocks();
    char *const leaves = nth(r, launch->scratch, 1 + (int64_t)block * 2 * launch->slots);
    return (tree){leaves, nth(r, leaves, count), count};
}

TEFF_INLINE void scan_in_memory(const teff_reducer *r, tree t, char *total) {
    const int odd = 2 * teff_gpu_thread() + 1;
    int half = 1;
    ROLLED
    for (; half < t.count; half *= 2) {
        teff_gpu_barrier();
        const int k = odd * half;
        if (k < t.count) {
            char *const left = nth(r, t.leaves, k - half);
            copy(r, nth(r, t.lefts, k), left);
            r->join(left, nth(r, t.leaves, k));
        }
    }
    if (teff_gpu_thread() == 0) {
        copy(r, total, t.leaves);
        r->init(t.leaves);
    }
    ROLLED
    while (half /= 2) {
        const int k = odd * half;
        if (k < t.count) {
            char *const right = nth(r, t.leaves, k);
            copy(r, right, nth(r, t.leaves, k - half));
            r->join(right, nth(r, t.lefts, k));
        }
        teff_gpu_barrier();
    }
}

/* Holds no more than two values at a time, which may be most of a thread's registers. */
TEFF_INLINE void scan_in_lanes(const teff_reducer *r, tree t, char *total) {
    char *const leaf = nth(r, t.leaves, teff_gpu_thread()), *const of_warps = shared_cell(r, 0);
    local value, other;
    if (teff_gpu_thread() < t.count)
        copy(r, &value, leaf);
    else
        r->init(&value);
    ROLLED
    for (int distance = 1; distance < TEFF_WARP; distance *= 2) {
        shuffle_bytes(TEFF_ALL_LANES, &other, &value, r->size,
                      lane() - (lane() >= distance ? distance : 0));
        if (lane() >= distance)
            prepend(r, &other, &value);
    }
    if (lane() == TEFF_WARP - 1)
        copy(r, nth(r, of_warps, warp()), &value);
    shuffle_bytes(TEFF_ALL_LANES, &value, &value, r->size, lane() - (lane() > 0));
    if (lane() == 0)
        r->init(&value);
    teff_gpu_barrier();
    if (teff_gpu_thread() == 0)
        copy(r, leaf, &value);
    /* The first thread has nothing before it, and works out the total instead. */
    ROLLED
    for (int w = teff_gpu_thread() ? warp() : TEFF_WARPS; w-- > 0;) {
        copy(r, &other, nth(r, of_warps, w));
        prepend(r, &other, &value);
    }
    if (teff_gpu_thread() < t.count)
        copy(r, teff_gpu_thread() ? leaf : total, &value);
}

/* For the whole block. Each leaf becomes the join of those before it, which its thread then sees.
 */
TEFF_INLINE void scan_tree(const teff_reducer *r, tree t, char *total) {
    if (teff_gpu_is_local(r))
        scan_in_lanes(r, t, total);
    else
        scan_in_memory(r, t, total);
}

TEFF_INLINE bool is_last_thread(tree own) {
    return teff_gpu_block() == teff_gpu_blocks() - 1 && teff_gpu_thread() == own.count - 1;
}

TEFF_INLINE void run(const teff_loop *loop, const teff_gpu_launch *launch, const void *args,
                     void *value, bool final) {
    const int64_t threads = (int64_t)teff_gpu_blocks() * launch->slots,
                  thread = (int64_t)teff_gpu_block() * launch->slots + teff_gpu_thread();
    const int64_t even = launch->count / threads, longer = launch->count % threads;
    const int64_t begin = launch->begin + thread * even + (thread < longer ? thread : longer),
                  end = begin + even + (thread < longer);
    ROLLED
    for (int64_t i = begin; i < end; i++)
        loop->step(args, &i, value, final);
}

TEFF_INLINE void total_run(const teff_loop *loop, const teff_gpu_launch *launch, const void *args,
                           char *leaf) {
    const teff_reducer *const r = &loop->reducer;
    local room;
    char *const value = teff_gpu_is_local(r) ? room.bytes : leaf;
    r->init(value);
    run(loop, launch, args, value, false);
    if (teff_gpu_is_local(r))
        copy(r, leaf, value);
}

TEFF_INLINE void finish_run(const teff_loop *loop, const teff_gpu_launch *launch, const void *args,
                            tree own, const char *of_block) {
    const teff_reducer *const r = &loop->reducer;
    local room;
    char *const leaf = nth(r, own.leaves, teff_gpu_thread());
    char *const value = teff_gpu_is_local(r) ? room.bytes : nth(r, own.lefts, teff_gpu_thread());
    copy(r, value, teff_gpu_block() ? of_block : leaf);
    if (teff_gpu_block())
        r->join(value, leaf);
    run(loop, launch, args, value, true);
    if (is_last_thread(own) && launch->result)
        copy(r, launch->to_mailbox ? launch->scratch : launch->result, value);
}

TEFF_DEVICE_INLINE void teff_gpu_scan_wide(const teff_loop *loop, const teff_gpu_launch *launch,
                                           const void *args, unsigned traits) {
    const teff_reducer *const r = &loop->reducer;
    const tree own = tree_of(r, launch, teff_gpu_block()),
               all = tree_of(r, launch, teff_gpu_blocks());
    char *const of_block = nth(r, all.leaves, teff_gpu_block());
    if (!launch->final) {
        if (teff_gpu_thread() < own.count)
            total_run(loop, launch, args, nth(r, own.leaves, teff_gpu_thread()));
        scan_tree(r, own, of_block);
        if (all.count > 1) {
            if (teff_gpu_is_last_block(launch))
                scan_tree(r, all, launch->scratch);
            return;
        }
    }
    if (teff_gpu_thread() < own.count)
        finish_run(loop, launch, args, own, of_block);
    if (launch->to_mailbox && teff_gpu_is_last_block(launch))
        teff_gpu_post(launch, launch->scratch, (uint32_t)r->size, traits);
}
