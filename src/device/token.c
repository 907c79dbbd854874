/* Unique tokens on the GPU. A thread first tries the token of its place in the hardware, which in a
 * pool of the default size nobody else wants. */
#include "device/cell.h"

#include <teff/detail/token_table.h>

enum { FIRST_WAIT_NS = 128, LONGEST_WAIT_NS = 65536 };

/* A token's lock holds a hash of its holder, since narrow atomics are faster. That is enough to
 * tell that a large pool is deadlocked: each of its tokens would need a collision. A small pool
 * also records each holder in full. */
enum { SMALL_POOL = 1024 };

TEFF_INLINE uint64_t *holders_of(teff_token_table *table) { return (uint64_t *)(table + 1); }
TEFF_INLINE uint32_t *locks_of(teff_token_table *table, int size) {
    return (uint32_t *)(holders_of(table) + (size < SMALL_POOL ? size : 0));
}
TEFF_INLINE uint32_t own_hash(void) {
    return (uint32_t)(teff_gpu_identity() * 0x9e3779b97f4a7c15U >> 32) | 1;
}

TEFF_INLINE bool try_take(teff_token_table *table, int size, int token) {
    if (!teff_gpu_claim(locks_of(table, size) + token, own_hash()))
        return false;
    if (size < SMALL_POOL)
        teff_gpu_store(holders_of(table) + token, teff_gpu_identity());
    return true;
}

static __attribute__((noinline)) int search(teff_token_table *table, int size, int token,
                                            const char *file, int line) {
    int counted = 0;
    for (uint32_t wait = FIRST_WAIT_NS;; wait = wait < LONGEST_WAIT_NS ? 2 * wait : wait) {
        int held = 0;
        for (int k = 0; k < size; k++) {
            token = token + 1 < size ? token + 1 : 0;
            const uint32_t hash = __atomic_load_n(locks_of(table, size) + token, __ATOMIC_RELAXED);
            held += hash == own_hash() &&
                    (size >= SMALL_POOL ||
                     teff_gpu_load(holders_of(table) + token) == teff_gpu_identity());
            if (hash || !try_take(table, size, token))
                continue;
            if (counted)
                __atomic_fetch_sub(&table->held_by_waiters, counted, __ATOMIC_RELAXED);
            return token;
        }
        if (!size || (held > counted &&
                      __atomic_add_fetch(&table->held_by_waiters, held, __ATOMIC_RELAXED) == size))
            teff_report_misuse(
                &(teff_misuse){TEFF_MISUSE_TOKENS_EXHAUSTED, line, file, nullptr, {size, held}});
        counted = held;
        teff_gpu_yield(wait);
    }
}

TEFF_DEVICE_INLINE int teff_gpu_token_take(teff_token_table *table, int size, const char *file,
                                           int line) {
    const uint32_t place = teff_gpu_place();
    const int token = (int)(place < (uint32_t)size || !size ? place : place % (uint32_t)size);
    return size && try_take(table, size, token) ? token : search(table, size, token, file, line);
}

TEFF_DEVICE_INLINE void teff_gpu_token_give(teff_token_table *table, int size, int token,
                                            const char *file, int line) {
    if ((uint32_t)token >= (uint32_t)size)
        teff_report_misuse(
            &(teff_misuse){TEFF_MISUSE_TOKEN_NOT_HELD, line, file, nullptr, {size, token}});
    if (size < SMALL_POOL)
        teff_gpu_store(holders_of(table) + token, 0);
    teff_gpu_unclaim(locks_of(table, size) + token);
}
