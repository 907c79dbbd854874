/* The way in from a kernel's entry, and the way out for its result. */
#include "device/skeletons.h"

TEFF_DEVICE_INLINE void teff_gpu_for(const teff_loop *loop, const teff_gpu_launch *launch,
                                     const void *args, unsigned traits) {
    teff_gpu_iterate(loop, launch, args, traits, teff_gpu_thread(), nullptr);
}

/* Each block's fence releases what its threads wrote before the barrier, and the last one's second
 * fence acquires it all. */
TEFF_DEVICE_INLINE bool teff_gpu_is_last_block(const teff_gpu_launch *launch) {
    teff_gpu_barrier();
    if (teff_gpu_blocks() == 1)
        return true;
    bool *const is_last = (bool *)teff_gpu_shared();
    if (teff_gpu_thread() == 0) {
        uint32_t *const finished = &launch->counters->finished;
        teff_gpu_fence();
        const bool last =
            __atomic_fetch_add(finished, 1, __ATOMIC_RELAXED) + 1 == (uint32_t)teff_gpu_blocks();
        if (last) {
            teff_gpu_fence();
            *finished = 0;
        }
        *is_last = last;
    }
    teff_gpu_barrier();
    return *is_last;
}

TEFF_DEVICE_INLINE void teff_gpu_deliver(const teff_reducer *reducer, const teff_gpu_launch *launch,
                                         unsigned traits, const cell *result) {
    if (launch->to_mailbox) {
        if (traits & TEFF_TRAIT_WRITES)
            teff_gpu_fence_system();
        UNROLLED
        for (int w = 0; w < teff_gpu_words(reducer); w++)
            teff_gpu_store_system((uint64_t *)launch->result + w, tagged(1, result->word[w]));
    } else if (launch->result) {
        teff_copy_aligned(launch->result, result, reducer->size, reducer->align);
    }
}

TEFF_DEVICE_INLINE void teff_gpu_post(const teff_gpu_launch *launch, const void *value,
                                      uint32_t bytes, unsigned traits) {
    ROLLED
    for (uint32_t at = 4 * (uint32_t)teff_gpu_thread(); at < bytes;
         at += 4 * (uint32_t)teff_gpu_threads()) {
        uint32_t word = 0;
        for (uint32_t k = 0; k < 4; k++)
            word |= at + k < bytes ? (uint32_t)((const uint8_t *)value)[at + k] << 8 * k : 0;
        if (traits & TEFF_TRAIT_WRITES)
            teff_gpu_fence_system();
        teff_gpu_store_system((uint64_t *)launch->result + at / 4, tagged(1, word));
    }
}
