/* A reduction in one launch: the last block waits for the others' results and joins them in a fixed
 * order. No other block waits, so this needs no more than room for two blocks on the GPU.
 */
#include "device/skeletons.h"

/* Lane 0 gets the join of the first `lanes` lanes. */
TEFF_INLINE void reduce_warp(const teff_reducer *r, cell *value, int lanes) {
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
        cell other;
        cell_shuffle(r, &other, value, lane() ^ distance);
        r->join(value, &other);
    }
}

/* Thread 0 gets the join of the block. */
TEFF_INLINE void reduce_block(const teff_loop *loop, cell *value) {
    const teff_reducer *const r = &loop->reducer;
    reduce_warp(r, value, TEFF_WARP);
    if (lane() == 0)
        cell_copy(r, shared_cell(r, warp()), value);
    teff_gpu_barrier();
    if (warp() == 0) {
        if (lane() < block_threads(loop) / TEFF_WARP)
            cell_copy(r, value, shared_cell(r, lane()));
        else
            cell_init(r, value);
        reduce_warp(r, value, loop->teams ? TEFF_WARP : TEFF_WARPS);
    }
}

TEFF_INLINE uint64_t *result_of(const teff_reducer *r, const teff_gpu_launch *launch, int block) {
    return (uint64_t *)launch->scratch + (ptrdiff_t)block * teff_gpu_words(r);
}

/* Joins this thread's share of the other blocks' results, and clears them for the next launch. */
TEFF_INLINE void collect(const teff_loop *loop, const teff_gpu_launch *launch, cell *value) {
    const teff_reducer *const r = &loop->reducer;
    ROLLED
    for (int block = teff_gpu_thread(); block < teff_gpu_blocks() - 1;
         block += block_threads(loop)) {
        cell other;
        while (!cell_receive(r, &other, result_of(r, launch, block)))
            teff_gpu_yield(0);
        r->join(value, &other);
        UNROLLED
        for (int w = 0; w < teff_gpu_words(r); w++)
            result_of(r, launch, block)[w] = 0;
    }
}

TEFF_DEVICE_INLINE void teff_gpu_reduce(const teff_loop *loop, const teff_gpu_launch *launch,
                                        const void *args, unsigned traits) {
    const teff_reducer *const r = &loop->reducer;
    const int thread = teff_gpu_thread();
    const bool collects = teff_gpu_block() == teff_gpu_blocks() - 1;
    /* The fences pass what the body wrote from each block to the last, and on to the host. */
    const bool fenced = traits & TEFF_TRAIT_WRITES && launch->to_mailbox && teff_gpu_blocks() > 1;
    const size_t stride = teff_gpu_accumulator_stride(loop, traits);
    cell value;
    cell_init(r, &value);
    if (stride) {
        char *const accumulator = shared_cell(r, TEFF_SHARED_CELLS) + (size_t)thread * stride;
        cell_copy(r, accumulator, &value);
        teff_gpu_iterate(loop, launch, args, traits, thread, accumulator);
        cell_copy(r, &value, accumulator);
    } else {
        teff_gpu_iterate(loop, launch, args, traits, thread, &value);
    }
    if (collects) {
        collect(loop, launch, &value);
        if (fenced)
            teff_gpu_fence();
    }
    reduce_block(loop, &value);
    if (thread != 0)
        return;
    if (collects) {
        teff_gpu_deliver(r, launch, traits, &value);
        return;
    }
    if (fenced)
        teff_gpu_fence();
    cell_send(r, result_of(r, launch, teff_gpu_block()), 1, &value);
}
