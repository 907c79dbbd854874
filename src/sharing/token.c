#include "core/backend.h"
#include "core/clock.h"
#include "core/owner.h"
#include "core/seat.h"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <teff/detail/misuse.h>
#include <teff/token.h>
#include <unistd.h>

enum { SPIN_NS = 20000 };

static bool has_membarrier(void) {
    const long commands = syscall(SYS_membarrier, MEMBARRIER_CMD_QUERY, 0, 0);
    return commands > 0 && commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED;
}

/* Registering is slow only the first time, which few programs ever reach. */
static bool fence_every_thread(void) {
    return !syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) &&
           !syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0);
}

teff_tokens teff_tokens_new(teff_space space, int size) {
    if (teff_space_check(space, __func__))
        return (teff_tokens){};
    if (size < 0) {
        teff_fail(TEFF_ERROR_ARGUMENT, "teff_tokens_new: the size, %d, is negative", size);
        return (teff_tokens){};
    }
    teff_tokens tokens = {.space = space, .size = size ? size : space->concurrency};
    const size_t each = space->backend->is_host ? sizeof(teff_token_slot)
                                                : sizeof(uint64_t) + sizeof(uint32_t),
                 align = alignof(teff_token_table);
    char *const memory = teff_alloc(space, "a token pool",
                                    align + sizeof(teff_token_table) + (size_t)tokens.size * each);
    if (!(tokens.owner = teff_owner_adopt(space, memory)))
        return (teff_tokens){};
    tokens.table = (void *)(memory + -(uintptr_t)memory % align);
    if (space->backend->is_host && tokens.size >= space->concurrency && has_membarrier())
        tokens.reserved = space->concurrency;
    return tokens;
}

void teff_tokens_free(teff_tokens *tokens) {
    teff_owner_release(tokens->owner);
    *tokens = (teff_tokens){};
}

/* Threads that ask at once each make a pool, and all but the first free theirs. */
teff_tokens teff_tokens_global(teff_space space) {
    if (teff_space_check(space, __func__))
        return (teff_tokens){};
    teff_tokens *global = __atomic_load_n(&space->tokens, __ATOMIC_ACQUIRE);
    if (!global) {
        teff_tokens *const fresh = malloc(sizeof *fresh);
        if (!fresh)
            teff_fail(TEFF_ERROR_MEMORY, "teff_tokens_global: out of host memory");
        else if ((*fresh = teff_tokens_new(space, 0)).table &&
                 __atomic_compare_exchange_n(&space->tokens, &global, fresh, false,
                                             __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
            global = fresh;
        if (fresh && global != fresh) {
            teff_tokens_free(fresh);
            free(fresh);
        }
    }
    teff_tokens borrowed = global ? *global : (teff_tokens){};
    borrowed.owner = 0;
    return borrowed;
}

int teff_token_rank(teff_space space) { return teff_rank_in(space); }

static uint64_t this_thread(void) { return (uint64_t)(uintptr_t)&teff_this_seat; }

static bool try_take(teff_token_slot *slot, bool is_anothers) {
    uint64_t none = 0;
    if (__atomic_load_n(&slot->holder, __ATOMIC_RELAXED) ||
        __atomic_load_n(&slot->in_use, __ATOMIC_RELAXED) ||
        !__atomic_compare_exchange_n(&slot->holder, &none, this_thread(), false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED))
        return false;
    if (!is_anothers || (fence_every_thread() && !__atomic_load_n(&slot->in_use, __ATOMIC_ACQUIRE)))
        return true;
    __atomic_store_n(&slot->holder, 0, __ATOMIC_RELEASE);
    return false;
}

static int count_held(const teff_token_slot *slots, int size, int own) {
    int held = own >= 0 && __atomic_load_n(&slots[own].in_use, __ATOMIC_RELAXED);
    for (int token = 0; token < size; token++)
        held += __atomic_load_n(&slots[token].holder, __ATOMIC_RELAXED) == this_thread();
    return held;
}

/* Tries the unreserved tokens first, each thread from a place of its own. */
static int sweep(teff_token_slot *slots, int size, int reserved, int own) {
    const int spare = size - reserved;
    for (int k = 0; k < size; k++) {
        const int token =
            k < spare ? reserved + (int)(((int64_t)teff_this_seat.rank + k) % spare) : k - spare;
        if (try_take(&slots[token], token < reserved && token != own))
            return token;
    }
    return -1;
}

int teff_token_take_any(teff_token_table *table, int size, int reserved, int own, const char *file,
                        int line) {
    teff_token_slot *const slots = table ? teff_token_slots(table) : nullptr;
    int token = sweep(slots, size, reserved, own);
    if (token >= 0)
        return token;
    const int held = count_held(slots, size, own);
    if (!table ||
        (held && __atomic_add_fetch(&table->held_by_waiters, held, __ATOMIC_RELAXED) == size)) {
        teff_report_misuse(
            &(teff_misuse){TEFF_MISUSE_TOKENS_EXHAUSTED, line, file, nullptr, {size, held}});
        abort(); /* there is no token to return */
    }
    for (teff_spin spin = {}; (token = sweep(slots, size, reserved, own)) < 0;)
        if (teff_spin_once(&spin) > SPIN_NS)
            sched_yield();
    if (held)
        __atomic_sub_fetch(&table->held_by_waiters, held, __ATOMIC_RELAXED);
    return token;
}

void teff_token_give_any(teff_token_table *table, int size, int token, const char *file, int line) {
    if (token >= 0 && token < size &&
        __atomic_load_n(&teff_token_slots(table)[token].holder, __ATOMIC_RELAXED) == this_thread())
        __atomic_store_n(&teff_token_slots(table)[token].holder, 0, __ATOMIC_RELEASE);
    else
        teff_report_misuse(
            &(teff_misuse){TEFF_MISUSE_TOKEN_NOT_HELD, line, file, nullptr, {size, token}});
}
