/* A reduction in one launch: the last block to finish joins the blocks' results, in a fixed order.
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
TEFF_INLINE void reduce_block(const teff_reducer *r, cell *value) {
    reduce_warp(r, value, TEFF_WARP);
    if (lane() == 0)
        cell_copy(r, shared_cell(r, warp()), value);
    teff_gpu_barrier();
    if (warp() == 0) {
        cell_copy(r, value, shared_cell(r, lane() % TEFF_WARPS));
        reduce_warp(r, value, TEFF_WARPS);
    }
}

TEFF_DEVICE_INLINE void teff_gpu_reduce(const teff_loop *loop, const teff_gpu_launch *launch,
                                        const void *args, unsigned traits) {
    const teff_reducer *const r = &loop->reducer;
    const int thread = teff_gpu_thread(), blocks = teff_gpu_blocks();
    cell value;
    cell_init(r, &value);
    teff_gpu_iterate(loop, launch, args, traits, thread, &value);
    reduce_block(r, &value);
    if (blocks > 1) {
        if (thread == 0)
            cell_copy(r, launch->scratch + (size_t)teff_gpu_block() * cell_bytes(r), &value);
        if (!teff_gpu_is_last_block(launch))
            return;
        cell_init(r, &value);
        for (int block = thread; block < blocks; block += TEFF_BLOCK)
            cell_join(r, &value, launch->scratch + (size_t)block * cell_bytes(r));
        reduce_block(r, &value);
    }
    if (thread == 0)
        teff_gpu_deliver(r, launch, traits, &value);
}
