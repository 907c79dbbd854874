/* Scans of values that are too wide to move between lanes. Each thread totals a contiguous run, a
 * tree turns the totals into prefixes, and each thread makes its run's final calls. With several
 * blocks those are two launches, and the last block of the first gives each block its prefix.
 *
 * Scratch memory holds the total, each block's tree, and then the tree over the blocks. */
#include "device/skeletons.h"

/* A value that fits is worked on in a thread's own variable, which no other pointer can reach. */
typedef struct local {
    alignas(64) char bytes[384];
} local;

/* A subtree has its total, and later its prefix, at its first leaf. */
typedef struct tree {
    char *leaves;
    char *lefts; /* at the first leaf of each right subtree, the total of its left sibling */
    int count;
} tree;

TEFF_INLINE bool is_local(const teff_reducer *r) {
    return r->size <= sizeof(local) && r->align <= alignof(local);
}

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

/* Copies `left` to `spare`, and joins `right` into one of the two. */
TEFF_INLINE void copy_and_join(const teff_reducer *r, char *spare, char *left, const char *right,
                               bool into_spare) {
    if (!is_local(r)) {
        copy(r, spare, left);
        r->join(into_spare ? spare : left, right);
        return;
    }
    local value, next;
    copy(r, &value, left);
    copy(r, &next, right);
    if (!into_spare)
        copy(r, spare, &value);
    r->join(&value, &next);
    copy(r, into_spare ? spare : left, &value);
}

/* For the whole block. */
TEFF_INLINE void rise(const teff_reducer *r, tree t) {
    teff_gpu_barrier();
    ROLLED
    for (int half = 1; half < t.count; half *= 2) {
        ROLLED
        for (int k = (2 * teff_gpu_thread() + 1) * half; k < t.count; k += 2 * TEFF_BLOCK * half)
            copy_and_join(r, nth(r, t.lefts, k), nth(r, t.leaves, k - half), nth(r, t.leaves, k),
                          false);
        teff_gpu_barrier();
    }
}

/* For the whole block, once thread 0 has given the first leaf what comes before it. */
TEFF_INLINE void descend(const teff_reducer *r, tree t) {
    teff_gpu_barrier();
    ROLLED
    for (int half = 1 << (31 - __builtin_clz((unsigned)t.count)); half > 0; half /= 2) {
        ROLLED
        for (int k = (2 * teff_gpu_thread() + 1) * half; k < t.count; k += 2 * TEFF_BLOCK * half)
            copy_and_join(r, nth(r, t.leaves, k), nth(r, t.leaves, k - half), nth(r, t.lefts, k),
                          true);
        teff_gpu_barrier();
    }
}

TEFF_INLINE void run(const teff_loop *loop, const teff_gpu_launch *launch, const void *args,
                     tree own, bool final) {
    const teff_reducer *const r = &loop->reducer;
    if (teff_gpu_thread() >= own.count)
        return;
    const int64_t threads = (int64_t)teff_gpu_blocks() * own.count,
                  thread = (int64_t)teff_gpu_block() * own.count + teff_gpu_thread();
    const int64_t even = launch->count / threads, longer = launch->count % threads;
    const int64_t begin = launch->begin + thread * even + (thread < longer ? thread : longer),
                  end = begin + even + (thread < longer);
    local room;
    char *const leaf = nth(r, own.leaves, teff_gpu_thread());
    char *const value = is_local(r) ? room.bytes : leaf;
    if (!final)
        r->init(value);
    else if (is_local(r))
        copy(r, value, leaf);
    ROLLED
    for (int64_t i = begin; i < end; i++)
        loop->step(args, &i, value, final);
    if (final && thread == threads - 1)
        copy(r, launch->scratch, value);
    else if (!final && is_local(r))
        copy(r, leaf, value);
}

TEFF_DEVICE_INLINE void teff_gpu_scan_wide(const teff_loop *loop, const teff_gpu_launch *launch,
                                           const void *args, unsigned traits TEFF_UNUSED) {
    const teff_reducer *const r = &loop->reducer;
    const tree own = tree_of(r, launch, teff_gpu_block()),
               all = tree_of(r, launch, teff_gpu_blocks());
    char *const of_block = nth(r, all.leaves, teff_gpu_block());
    if (!launch->final) {
        run(loop, launch, args, own, false);
        rise(r, own);
        if (teff_gpu_thread() == 0)
            copy(r, of_block, own.leaves);
        if (!teff_gpu_is_last_block(launch))
            return;
        rise(r, all);
        if (teff_gpu_thread() == 0)
            r->init(all.leaves);
        descend(r, all);
        if (all.count > 1)
            return;
    }
    if (teff_gpu_thread() == 0)
        copy(r, own.leaves, of_block);
    descend(r, own);
    run(loop, launch, args, own, true);
}
