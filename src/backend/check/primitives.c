/* The device library's primitives on the simulated GPU. One fiber runs at a time, so every access
 * is atomic and every fence is empty. */
#include "backend/check/fibers.h"

#include <string.h>

int teff_gpu_thread(void) { return teff_this_fiber->thread; }
int teff_gpu_threads(void) { return (int)teff_this_launch->plan.threads; }
int teff_gpu_block(void) { return teff_this_fiber->block->number; }
int teff_gpu_blocks(void) { return (int)teff_this_launch->plan.blocks; }
char *teff_gpu_shared(void) { return teff_this_fiber->block->shared; }
bool teff_gpu_is_private(const void *address TEFF_UNUSED) { return false; } /* stacks are apart */
const teff_gpu_globals *teff_gpu_globals_address(void) { return &teff_this_launch->globals; }

/* Odd seeds take the paths for sm_90, and even ones those for older GPUs. */
int teff_gpu_architecture(void) { return teff_check_seed % 2 ? 90 : 75; }

uint64_t teff_gpu_identity(void) {
    return teff_check_launches << 40 | (uint64_t)teff_gpu_block() << 8 |
           (uint64_t)teff_gpu_thread();
}
uint32_t teff_gpu_place(void) {
    return (uint32_t)(teff_gpu_block() % TEFF_CHECK_BLOCKS * TEFF_BLOCK + teff_gpu_thread());
}

void teff_gpu_fence(void) {}
void teff_gpu_fence_system(void) {}
void teff_gpu_fence_sequential(void) {}
void teff_gpu_compiler_barrier(void) {}
void teff_gpu_iteration(void) {}
void teff_gpu_favour_loads(void) {}

void teff_gpu_yield(uint32_t nanoseconds TEFF_UNUSED) { teff_fiber_yield(); }

void teff_gpu_barrier(void) {
    teff_fiber *const self = teff_this_fiber;
    teff_check_block *const b = self->block;
    self->meeting = TEFF_MEET_BARRIER;
    if (++b->at_barrier == teff_gpu_threads()) {
        for (teff_fiber *f = b->fibers; f < b->fibers + b->at_barrier; f++) {
            if (f->site != self->site)
                teff_fiber_fail(
                    self, "not every thread reaches this barrier: others are at the one in %s",
                    f->site ? f->site : "teff's own code");
            f->meeting = TEFF_MEET_NONE;
            teff_fiber_wake(f);
        }
        b->at_barrier = 0;
    }
    teff_fiber_wait();
}

static teff_fiber *own_warp(void) { return teff_this_fiber - teff_this_fiber->thread % TEFF_WARP; }

static uint32_t answer_for(const teff_fiber *f, const teff_fiber *warp) {
    if (f->meeting == TEFF_MEET_SHUFFLE)
        return f->lanes >> f->source & 1 ? (uint32_t)warp[f->source].offer : UINT32_MAX;
    uint32_t answer = 0;
    for (uint32_t rest = f->meeting == TEFF_MEET_SYNC ? 0 : f->lanes; rest; rest &= rest - 1) {
        const uint64_t offer = warp[__builtin_ctz(rest)].offer;
        answer |=
            (f->meeting == TEFF_MEET_BALLOT ? offer != 0 : offer == f->offer) ? rest & -rest : 0;
    }
    return answer;
}

/* The last of the lanes to arrive answers for all. */
static uint32_t meet(teff_meeting meeting, uint32_t lanes, uint64_t offer, int source) {
    teff_fiber *const self = teff_this_fiber, *const warp = own_warp();
    self->meeting = meeting;
    self->lanes = lanes;
    self->offer = offer;
    self->source = source % TEFF_WARP;
    uint32_t absent = lanes;
    while (absent && warp[__builtin_ctz(absent)].meeting == meeting &&
           warp[__builtin_ctz(absent)].lanes == lanes)
        absent &= absent - 1;
    for (uint32_t rest = absent ? 0 : lanes; rest; rest &= rest - 1) {
        teff_fiber *const f = &warp[__builtin_ctz(rest)];
        f->answer = answer_for(f, warp);
        f->meeting = TEFF_MEET_NONE;
        teff_fiber_wake(f);
    }
    teff_fiber_wait();
    return self->answer;
}

void teff_gpu_sync_lanes(uint32_t lanes) { meet(TEFF_MEET_SYNC, lanes, 0, 0); }
uint32_t teff_gpu_shuffle(uint32_t lanes, uint32_t word, int from) {
    return meet(TEFF_MEET_SHUFFLE, lanes, word, from);
}
uint32_t teff_gpu_ballot(uint32_t lanes, bool vote) {
    return meet(TEFF_MEET_BALLOT, lanes, vote, 0);
}
uint32_t teff_gpu_match(uint32_t lanes, uint64_t key) {
    return meet(TEFF_MEET_MATCH, lanes, key, 0);
}

/* Lanes count as together if they come to the same call while the first of them is yielding. */
uint32_t teff_gpu_active(void) {
    teff_fiber *const self = teff_this_fiber, *const warp = own_warp();
    self->meeting = TEFF_MEET_ACTIVE;
    self->offer = (uintptr_t)__builtin_return_address(0);
    teff_fiber_yield();
    if (self->meeting != TEFF_MEET_ACTIVE)
        return self->answer;
    uint32_t together = 0;
    for (int k = 0; k < TEFF_WARP; k++)
        together |= (uint32_t)(warp[k].meeting == TEFF_MEET_ACTIVE && warp[k].offer == self->offer)
                    << k;
    for (uint32_t rest = together; rest; rest &= rest - 1) {
        warp[__builtin_ctz(rest)].meeting = TEFF_MEET_NONE;
        warp[__builtin_ctz(rest)].answer = together;
    }
    return together;
}

static uint64_t *words(const void *address, uint32_t bytes, bool writes) {
    return teff_check_access(
        address, bytes, bytes | TEFF_ACCESS_ATOMIC | (writes ? TEFF_ACCESS_WRITES : 0), nullptr);
}

uint64_t teff_gpu_load(const uint64_t *from) { return *words(from, 8, false); }
void teff_gpu_store(uint64_t *to, uint64_t word) { *words(to, 8, true) = word; }
void teff_gpu_store_system(uint64_t *to, uint64_t word) { teff_gpu_store(to, word); }
void teff_gpu_release_system(uint64_t *to, uint64_t word) { teff_gpu_store(to, word); }
void teff_gpu_unclaim(uint32_t *word) { *(uint32_t *)words(word, 4, true) = 0; }

bool teff_gpu_claim(uint32_t *word, uint32_t holder) {
    uint32_t *const at = (uint32_t *)words(word, 4, true);
    return !*at && (*at = holder);
}

void teff_gpu_load16(const void *from, uint64_t *low, uint64_t *high) {
    const uint64_t *const at = words(from, 16, false);
    *low = at[0];
    *high = at[1];
}

void teff_gpu_swap16_if(void *object, uint64_t *low, uint64_t *high, uint64_t new_low,
                        uint64_t new_high) {
    uint64_t *const at = words(object, 16, true);
    const uint64_t found[] = {at[0], at[1]};
    if (found[0] == *low && found[1] == *high)
        memcpy(at, (uint64_t[]){new_low, new_high}, sizeof found);
    *low = found[0];
    *high = found[1];
}

void teff_gpu_abort(const char *message, const char *file, unsigned line,
                    const char *function TEFF_UNUSED) {
    teff_this_fiber->site = nullptr;
    teff_fiber_fail(teff_this_fiber, line ? "%s:%u: assertion `%s' failed" : "%s%.0u%s", file, line,
                    message);
}

uint32_t teff_gpu_match_byte(uint32_t word) {
    return teff_gpu_match(TEFF_ALL_LANES, (uint8_t)word);
}
