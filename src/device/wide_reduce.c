/* Reductions of arrays, and of values that are too wide for registers. Each thread that has
 * iterations accumulates into a slot of its own, in shared memory if there is room. Scratch memory
 * holds each block's result, and then any slots that are not in shared memory. */
#include "device/skeletons.h"

/* Values that lie one after the other, each of `length` elements. */
typedef struct values {
    char *start;
    int64_t length;
} values;

TEFF_INLINE char *element(const teff_reducer *r, values v, int64_t value, int64_t k) {
    return v.start + (size_t)(value * v.length + k) * r->size;
}

/* The whole block joins `live` values into the first. */
TEFF_INLINE void fold(const teff_reducer *r, values v, int live) {
    teff_gpu_barrier();
    while (live > 1) {
        const int pairs = live / 2;
        live -= pairs;
        ROLLED
        for (int64_t k = teff_gpu_thread(); k < pairs * v.length; k += teff_gpu_threads())
            r->join(element(r, v, 0, k), element(r, v, live, k));
        teff_gpu_barrier();
    }
}

TEFF_INLINE void copy_first(const teff_reducer *r, char *to, values from, int64_t length) {
    ROLLED
    for (int64_t k = teff_gpu_thread(); k < length; k += teff_gpu_threads())
        teff_copy_aligned(to + (size_t)k * r->size, element(r, from, 0, k), r->size, r->align);
}

/* Joins the results of all blocks into the first of `slots` values. */
TEFF_INLINE void collect(const teff_reducer *r, values own, values results, int slots) {
    const int64_t all = teff_gpu_blocks() * own.length;
    const int live = slots < teff_gpu_blocks() ? slots : teff_gpu_blocks();
    ROLLED
    for (int64_t k = teff_gpu_thread(); k < live * own.length; k += teff_gpu_threads()) {
        teff_copy_aligned(element(r, own, 0, k), element(r, results, 0, k), r->size, r->align);
        for (int64_t next = k + live * own.length; next < all; next += live * own.length)
            r->join(element(r, own, 0, k), element(r, results, 0, next));
    }
    fold(r, own, live);
}

TEFF_INLINE void reduce_in(const teff_loop *loop, const teff_gpu_launch *launch, const void *args,
                           unsigned traits, values own) {
    const teff_reducer *const r = &loop->reducer;
    const int thread = teff_gpu_thread(), slots = launch->slots;
    ROLLED
    for (int64_t k = thread; k < slots * own.length; k += teff_gpu_threads())
        r->init(element(r, own, 0, k));
    teff_gpu_barrier();
    /* Threads that have a slot stand in for any that have iterations and no slot. */
    const int roles = teff_gpu_deals_to_slots(loop, traits) ? slots : block_threads(loop);
    ROLLED
    for (int role = thread; thread < slots && role < roles; role += slots)
        teff_gpu_iterate(loop, launch, args, traits, role, element(r, own, thread, 0));
    fold(r, own, slots);
    if (teff_gpu_blocks() > 1) {
        const values results = {launch->scratch, own.length};
        copy_first(r, element(r, results, teff_gpu_block(), 0), own, own.length);
        if (!teff_gpu_is_last_block(launch))
            return;
        collect(r, own, results, slots);
    }
    if (launch->to_mailbox)
        teff_gpu_post(launch, own.start, (uint32_t)((size_t)launch->length * r->size), traits);
    else
        copy_first(r, launch->result, own, launch->length);
}

/* The compiler keeps parts of a slot in registers only if it knows that it is in shared memory. */
TEFF_DEVICE_INLINE void teff_gpu_reduce_wide(const teff_loop *loop, const teff_gpu_launch *launch,
                                             const void *args, unsigned traits) {
    const teff_reducer *const r = &loop->reducer;
    const int64_t length = r->is_array ? launch->length : 1;
    if (teff_gpu_shared_slots(loop, traits, length)) {
        reduce_in(loop, launch, args, traits,
                  (values){teff_gpu_shared() + TEFF_SHARED_HEADER, teff_gpu_padded(length)});
        return;
    }
    const int64_t first = teff_gpu_blocks() + (int64_t)teff_gpu_block() * launch->slots;
    reduce_in(loop, launch, args, traits | TEFF_TRAIT_HEAVY,
              (values){element(r, (values){launch->scratch, length}, first, 0), length});
}
