/* Unique tokens on the GPU. A thread first tries the token of its place in the hardware, which in a
 * pool of the default size nobody else wants. */
#include "device/cell.h"

#include <teff/detail/token_table.h>

enum { FIRST_WAIT_NS = 128, LONGEST_WAIT_NS = 65536 };

TEFF_INLINE uint64_t *holders_of(teff_token_table *table) { return (uint64_t *)(table + 1); }

static __attribute__((noinline)) int search(teff_token_table *table, int size, int token,
                                            const char *file, int line) {
    uint64_t *const holders = holders_of(table);
    const uint64_t self = teff_gpu_identity();
    int counted = 0;
    for (uint32_t wait = FIRST_WAIT_NS;; wait = wait < LONGEST_WAIT_NS ? 2 * wait : wait) {
        int held = 0;
        for (int k = 0; k < size; k++) {
            token = token + 1 < size ? token + 1 : 0;
            const uint64_t holder = teff_gpu_load(&holders[token]);
            held += holder == self;
            if (holder || !teff_gpu_claim(&holders[token], self))
                continue;
            if (counted)
                __atomic_fetch_sub(&table->held_by_waiters, counted, __ATOMIC_RELAXED);
            return token;
        }
        if (!size || (held > counted &&
                      __atomic_add_fetch(&table->held_by_waiters, held, __ATOMIC_RELAXED) == size))
            teff_report_misuse(
                &(teff_misuse){TEFF_MISUSE_TOKENS_EXHAUSTED, line, file, NULL, {size, held}});
        counted = held;
        teff_gpu_yield(wait);
    }
}

TEFF_DEVICE_INLINE int teff_gpu_token_take(teff_token_table *table, int size, const char *file,
                                           int line) {
    const uint32_t place = teff_gpu_place();
    const int token = (int)(place < (uint32_t)size || !size ? place : place % (uint32_t)size);
    return size && teff_gpu_claim(&holders_of(table)[token], teff_gpu_identity())
               ? token
               : search(table, size, token, file, line);
}

TEFF_DEVICE_INLINE void teff_gpu_token_give(teff_token_table *table, int size, int token,
                                            const char *file, int line) {
    if ((uint32_t)token >= (uint32_t)size)
        teff_report_misuse(
            &(teff_misuse){TEFF_MISUSE_TOKEN_NOT_HELD, line, file, NULL, {size, token}});
    teff_gpu_unclaim(&holders_of(table)[token]);
}
