/* The lanes of a floating-point reduction on the CPU: independent accumulators, which let it fill
 * vectors with no reordering by the compiler. */
#pragma once

#include <teff/detail/launch.h>

/* A struct of two or three words is taken apart, and each word of all lanes is kept side by side,
 * so that each member has vectors of its own. More words are often bins that the body picks from at
 * run time, which is slow in a copy. */
#define TEFF_LANE_WORD(size, align) ((size) <= 3 * (align) && (align) <= 8 ? (align) : (size))

/* A word's lanes fill four 256-bit vectors. */
#define TEFF_WORD_LANES(word) ((word) <= 4 ? 32 : 16)
#define TEFF_HOST_LANES(size, align)                                                 \
    (TEFF_LANE_WORD(size, align) <= 8 ? TEFF_WORD_LANES(TEFF_LANE_WORD(size, align)) \
     : (size) <= 16                   ? 8                                            \
                                      : 1)

/* Room for any value that has lanes, and a byte more. */
#define TEFF_LANE_VALUE(name) _Alignas(16) char name[32]

TEFF_INLINE int teff_host_lanes_of(const teff_reducer *reducer) {
    return (int)TEFF_HOST_LANES(reducer->size, reducer->align);
}

/* The loop across the lanes must be vectorised, and only then unrolled, which puts the lanes in
 * registers. Left alone, both compilers unroll it first and then find a poor way to vectorise the
 * loop around it. clang settles __builtin_constant_p between those two steps, so it is given the
 * loop's length through that. So are the loops that start and join the lanes: with a hundred
 * accesses to them, it would no longer know that no other pointer reaches them. */
#if !defined(__clang__)
#define TEFF_ACROSS_LANES _Pragma("GCC unroll 8")
#elif defined(__AVX__)
#define TEFF_ACROSS_LANES _Pragma("clang loop interleave_count(4)")
#else
#define TEFF_ACROSS_LANES _Pragma("clang loop interleave_count(8)")
#endif

TEFF_INLINE int teff_known_late(int count) {
#ifdef __clang__
    int unknown;
    __asm__("" : "=r"(unknown));
    count += __builtin_constant_p(unknown);
#endif
    return count;
}

/* Keeps clang from maintaining an address for each lane. */
TEFF_INLINE int64_t teff_unrelated(int64_t i) {
#ifdef __clang__
    __asm__("" : "+r"(i));
#endif
    return i;
}

/* Copies lane k into `value`, or `value` into it. */
TEFF_INLINE void teff_host_lane_copy(const teff_loop *loop, char *lanes, int k, char *value,
                                     bool stores) {
    const size_t word = TEFF_LANE_WORD(loop->reducer.size, loop->reducer.align),
                 count = (size_t)teff_host_lanes_of(&loop->reducer);
    char *const lane = lanes + (size_t)k * word;
    if (word == loop->reducer.size) {
        loop->assign(stores ? lane : value, stores ? value : lane);
        return;
    }
#pragma GCC unroll 3
    for (size_t at = 0; at < loop->reducer.size; at += word)
        __builtin_memcpy(stores ? lane + at * count : value + at,
                         stores ? value + at : lane + at * count, word);
}

TEFF_INLINE void teff_host_lanes_start(const teff_loop *loop, char *lanes) {
    TEFF_LANE_VALUE(identity);
    loop->reducer.init(identity);
#ifndef __clang__
#pragma GCC unroll 32 /* or gcc would use a string instruction, which is slow to start */
#endif
    for (int k = 0; k < teff_known_late(teff_host_lanes_of(&loop->reducer)); k++)
        teff_host_lane_copy(loop, lanes, k, identity, true);
}

/* Whether the body is better given a copy of a lane than the lane, in which an update under a
 * condition is a masked store. That is several times slower. */
TEFF_INLINE bool teff_host_lane_wants_copy(const teff_reducer *r) {
    if (TEFF_LANE_WORD(r->size, r->align) != r->size)
        return true;
#ifdef __clang__
    return r->op != TEFF_OP_JOIN;
#else /* gcc keeps the branch around an addition, which may trap */
    return r->op == TEFF_OP_MIN || r->op == TEFF_OP_MAX;
#endif
}

/* clang makes a masked store again if it sees that a word can stay as it was. `zero` is one that it
 * cannot see. Sums do without, since this lengthens their chain. */
TEFF_INLINE void teff_host_lane_disguise(const teff_reducer *r, char *value, uint64_t zero) {
    const size_t word = TEFF_LANE_WORD(r->size, r->align);
#ifdef __clang__
    const bool is_needed = r->op != TEFF_OP_ADD && r->op != TEFF_OP_MUL && word <= sizeof zero;
#else
    const bool is_needed = false;
#endif
    if (!is_needed)
        return;
#pragma GCC unroll 3
    for (size_t at = 0; at < r->size; at += word) {
        uint64_t bits = 0;
        __builtin_memcpy(&bits, value + at, word);
        bits ^= zero;
        __builtin_memcpy(value + at, &bits, word);
    }
}

/* Returns false if the copy is not in registers, as when the body indexes it at run time. Lanes are
 * then slower than a plain loop. It shows in that the compiler no longer knows the byte after the
 * value. */
TEFF_INLINE bool teff_host_lane_step(const teff_loop *loop, const void *args, const int64_t *index,
                                     char *lanes, int k, uint64_t zero) {
    if (!teff_host_lane_wants_copy(&loop->reducer)) {
        loop->step(args, index, lanes + (size_t)k * loop->reducer.size, false);
        return true;
    }
    TEFF_LANE_VALUE(copy);
    teff_host_lane_copy(loop, lanes, k, copy, false);
    teff_host_lane_disguise(&loop->reducer, copy, zero);
    char *const after = copy + loop->reducer.size % sizeof copy;
    *after = 0;
    loop->step(args, index, copy, false);
    const char seen = *after;
    teff_host_lane_copy(loop, lanes, k, copy, true);
    return __builtin_constant_p(seen);
}

/* Runs index[inner] from i toward `end`, while lanes pay and there are iterations for all of them.
 * Returns the first that is left. */
TEFF_INLINE int64_t teff_host_lanes_run(const teff_loop *loop, const void *args, int64_t *index,
                                        int inner, int64_t i, int64_t end, char *lanes) {
    const int count = teff_host_lanes_of(&loop->reducer);
    const uint64_t zero = (uint64_t)teff_unrelated(0);
    for (; end - i >= count; i += count) {
        const int64_t first = teff_unrelated(i);
        TEFF_ACROSS_LANES
        for (int k = 0; k < teff_known_late(count); k++) {
            index[inner] = first + k;
            if (!teff_host_lane_step(loop, args, index, lanes, k, zero))
                return i + k + 1;
        }
    }
    return i;
}

TEFF_INLINE void teff_host_lane_join(const teff_loop *loop, char *lanes, int into, int next) {
    const teff_reducer *const r = &loop->reducer;
    if (!teff_host_lane_wants_copy(r)) {
        r->join(lanes + (size_t)into * r->size, lanes + (size_t)next * r->size);
        return;
    }
    TEFF_LANE_VALUE(left);
    TEFF_LANE_VALUE(right);
    teff_host_lane_copy(loop, lanes, into, left, false);
    teff_host_lane_copy(loop, lanes, next, right, false);
    r->join(left, right);
    teff_host_lane_copy(loop, lanes, into, left, true);
}

TEFF_INLINE void teff_host_lanes_halve(const teff_loop *loop, char *lanes, int half) {
    const int count = half > 2 ? teff_known_late(half) : half;
#ifndef __clang__
#pragma GCC unroll 4 /* a longer loop is vectorised first */
#endif
    for (int k = 0; k < count; k++)
        teff_host_lane_join(loop, lanes, k, k + half);
}

/* Joins all lanes into `total`. */
TEFF_INLINE void teff_host_lanes_finish(const teff_loop *loop, char *lanes, char *total) {
    const int count = teff_host_lanes_of(&loop->reducer);
    teff_host_lanes_halve(loop, lanes, count / 2);
    teff_host_lanes_halve(loop, lanes, count / 4);
    teff_host_lanes_halve(loop, lanes, count / 8);
    teff_host_lanes_halve(loop, lanes, count / 16);
    teff_host_lanes_halve(loop, lanes, count / 32);
    TEFF_LANE_VALUE(first);
    teff_host_lane_copy(loop, lanes, 0, first, false);
    loop->reducer.join(total, first);
}
