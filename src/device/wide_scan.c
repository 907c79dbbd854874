/* Scans of values that are too wide for registers. Each thread that has iterations accumulates into
 * a slot of its own in global memory. The total is left in slot 0. */
#include "device/skeletons.h"

TEFF_INLINE char *slot(const teff_reducer *r, const teff_gpu_launch *launch, int64_t k) {
    return launch->scratch + (size_t)k * r->size;
}

TEFF_INLINE void copy(const teff_reducer *r, void *to, const void *from) {
    teff_copy_aligned(to, from, r->size, r->align);
}

/* Makes slots `to` onward the running joins of `count` slots from `from` onward. Slot `to` holds
 * what comes before them. */
TEFF_INLINE void prefix(const teff_reducer *r, const teff_gpu_launch *launch, int64_t to,
                        int64_t from, int count) {
    ROLLED
    for (int k = 1; k < count; k++) {
        copy(r, slot(r, launch, to + k), slot(r, launch, to + k - 1));
        r->join(slot(r, launch, to + k), slot(r, launch, from + k - 1));
    }
}

/* Two launches. Each thread totals a contiguous run, and the last block turns the totals into
 * prefixes; then each thread makes its run's final calls. After slot 0 come the threads' totals,
 * their prefixes, the blocks' totals and their prefixes. */
TEFF_DEVICE_INLINE void teff_gpu_scan_wide(const teff_loop *loop, const teff_gpu_launch *launch,
                                           const void *args, unsigned traits TEFF_UNUSED) {
    const teff_reducer *const r = &loop->reducer;
    const int thread = teff_gpu_thread(), slots = launch->slots, blocks = teff_gpu_blocks(),
              block = teff_gpu_block();
    const int64_t threads = (int64_t)blocks * slots, first = (int64_t)block * slots,
                  own = first + thread;
    const int64_t totals = 1, prefixes = totals + threads, block_totals = prefixes + threads,
                  block_prefixes = block_totals + blocks;
    if (launch->final) {
        if (thread == 0) {
            copy(r, slot(r, launch, prefixes + first), slot(r, launch, block_prefixes + block));
            prefix(r, launch, prefixes + first, totals + first, slots);
        }
        teff_gpu_barrier();
    }
    if (thread < slots) {
        char *const value = slot(r, launch, (launch->final ? prefixes : totals) + own);
        if (!launch->final)
            r->init(value);
        const int64_t even = launch->count / threads, longer = launch->count % threads;
        const int64_t begin = launch->begin + own * even + (own < longer ? own : longer),
                      end = begin + even + (own < longer);
        ROLLED
        for (int64_t i = begin; i < end; i++)
            loop->step(args, &i, value, launch->final);
        if (launch->final && own == threads - 1)
            copy(r, slot(r, launch, 0), value);
    }
    if (launch->final)
        return;
    teff_gpu_barrier();
    if (thread == 0) {
        r->init(slot(r, launch, block_totals + block));
        ROLLED
        for (int k = 0; k < slots; k++)
            r->join(slot(r, launch, block_totals + block), slot(r, launch, totals + first + k));
    }
    if (teff_gpu_is_last_block(launch) && thread == 0) {
        r->init(slot(r, launch, block_prefixes));
        prefix(r, launch, block_prefixes, block_totals, blocks);
    }
}
