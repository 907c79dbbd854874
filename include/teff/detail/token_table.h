/* Token pools, and the path that needs no locked instruction. */
#pragma once

#include <teff/detail/owner.h>
#include <teff/space.h>

typedef struct teff_tokens {
    struct teff_token_table *table;
    teff_owner owner;
    teff_space space;
    int size;
    int reserved; /* on the host, the first token of thread k < reserved is k */
} teff_tokens;

typedef struct teff_token_table {
    _Alignas(128) int held_by_waiters;
} teff_token_table;

/* On the host the table is followed by one of these for each token, and on a GPU by the holders and
 * the locks. */
typedef struct teff_token_slot {
    _Alignas(128) uint64_t holder; /* who took it by compare-exchange, or 0 */
    bool in_use;                   /* by the thread that it is reserved for */
} teff_token_slot;

#ifdef TEFF_DEVICE_PASS

int teff_gpu_token_take(teff_token_table *table, int size, const char *file, int line);
void teff_gpu_token_give(teff_token_table *table, int size, int token, const char *file, int line);

TEFF_INLINE int teff_token_take(teff_tokens tokens, const char *file, int line) {
    return teff_gpu_token_take(tokens.table, tokens.size, file, line);
}
TEFF_INLINE void teff_token_give(teff_tokens tokens, int token, const char *file, int line) {
    teff_gpu_token_give(tokens.table, tokens.size, token, file, line);
}

#else

TEFF_API int teff_token_take_any(teff_token_table *table, int size, int reserved, int own,
                                 const char *file, int line);
TEFF_API void teff_token_give_any(teff_token_table *table, int size, int token, const char *file,
                                  int line);

/* This thread's rank in the space, or -1. That cannot change while a function runs, and `const`
 * lets the compiler ask once for a whole loop. */
TEFF_API __attribute__((const)) int teff_token_rank(teff_space space);

TEFF_INLINE teff_token_slot *teff_token_slots(teff_token_table *table) {
    return (teff_token_slot *)(table + 1);
}

/* The token that is reserved for this thread, or -1. */
TEFF_INLINE int teff_token_own(teff_tokens tokens) {
    return teff_token_rank(tokens.space) | -!tokens.reserved; /* no branch, so it leaves loops */
}

/* The owner sets in_use and then reads holder; anyone else sets holder and then reads in_use. Only
 * the other pays for the fence between, which membarrier(2) puts into every running thread. */
TEFF_INLINE int teff_token_take(teff_tokens tokens, const char *file, int line) {
    const int own = teff_token_own(tokens);
    if (__builtin_expect(own >= 0, 1)) {
        teff_token_slot *const slot = teff_token_slots(tokens.table) + own;
        if (__builtin_expect(!__atomic_load_n(&slot->in_use, __ATOMIC_RELAXED), 1)) {
            __atomic_store_n(&slot->in_use, true, __ATOMIC_RELAXED);
            __atomic_signal_fence(__ATOMIC_SEQ_CST);
            if (__builtin_expect(!__atomic_load_n(&slot->holder, __ATOMIC_ACQUIRE), 1))
                return own;
            __atomic_store_n(&slot->in_use, false, __ATOMIC_RELEASE);
        }
    }
    return teff_token_take_any(tokens.table, tokens.size, tokens.reserved, own, file, line);
}

TEFF_INLINE void teff_token_give(teff_tokens tokens, int token, const char *file, int line) {
    if (__builtin_expect(
            token >= 0 && token == teff_token_own(tokens) &&
                __atomic_load_n(&teff_token_slots(tokens.table)[token].in_use, __ATOMIC_RELAXED),
            1))
        __atomic_store_n(&teff_token_slots(tokens.table)[token].in_use, false, __ATOMIC_RELEASE);
    else
        teff_token_give_any(tokens.table, tokens.size, token, file, line);
}

#endif
