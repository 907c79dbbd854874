/* The CPU loop skeletons. They make no promise of independence to the compiler, because a body may
 * update a scatter view's private copy; the compilers vectorise behind run-time alias checks. */
#pragma once

#include <teff/detail/host_lanes.h>

/* A larger value is accumulated where it is stored, not in a local copy. */
enum { TEFF_HOST_LOCAL_BYTES = 256 };

/* `rest` takes the iterations that do not fill the lanes, or all if one accumulator will do. Lanes
 * may stay in memory, where a vector that straddled two pages would be slow to load again. */
#define TEFF_DECLARE_LANES(lanes, rest, V)                                                    \
    __typeof__(__builtin_choose_expr(sizeof(V) <= TEFF_HOST_LOCAL_BYTES, *(V *)0,             \
                                     (char)0)) lanes[TEFF_HOST_LANES(sizeof(V), _Alignof(V))] \
        __attribute__((aligned(_Alignof(V) > 32 ? _Alignof(V) : 32))),                        \
        rest[1]

TEFF_INLINE bool teff_host_in_place(const teff_reducer *reducer) {
    return reducer->is_array || reducer->size > TEFF_HOST_LOCAL_BYTES;
}

TEFF_INLINE void teff_host_combine(const teff_loop *loop, teff_combination how, void *into,
                                   const void *next, int64_t count) {
    if (loop->pattern == TEFF_PATTERN_FOR)
        return;
    const size_t size = loop->reducer.size, bytes = (size_t)count * size;
    char *const left = (char *)into;
    const char *const right = (const char *)next;
    if (how == TEFF_COMBINE_INIT) {
        for (size_t at = 0; at < bytes; at += size)
            loop->reducer.init(left + at);
    } else if (loop->pattern == TEFF_PATTERN_REDUCE) {
        for (size_t at = 0; at < bytes; at += size)
            loop->reducer.join(left + at, right + at);
    } else {
        for (size_t at = 0; at < bytes; at += size) {
            __builtin_memcpy(left + at + size, left + at, size);
            loop->reducer.join(left + at + size, right + at);
        }
    }
}

/* Runs index[inner] from begin to end, round robin over `count` accumulators. */
TEFF_INLINE void teff_host_row(const teff_loop *loop, const void *args, int64_t *index, int inner,
                               int64_t begin, int64_t end, char *lanes, char *rest, int count) {
    int64_t i = begin;
#ifdef __clang__
    /* A box's rows are often short. What several vectors leave over would run one by one, and an
     * unrolled loop is slow to start. */
    if (loop->pattern == TEFF_PATTERN_FOR && loop->rank > 1) {
#pragma clang loop interleave_count(1) unroll(disable)
        for (; i < end; i++) {
            index[inner] = i;
            loop->step(args, index, NULL, false);
        }
        return;
    }
#endif
    if (count > 1)
        i = teff_host_lanes_run(loop, args, index, inner, begin, end, lanes);
    /* Summed by itself, what is left of a row need not wait for the row before. */
    if (count > 1 && loop->rank > 1 && loop->reducer.op == TEFF_OP_ADD && i < end) {
        TEFF_LANE_VALUE(tail);
        loop->reducer.init(tail);
#ifdef __clang__
#pragma clang loop unroll(disable)
#endif
        for (; i < end; i++) {
            index[inner] = i;
            loop->step(args, index, tail, false);
        }
        loop->reducer.join(rest, tail);
    }
    for (; i < end; i++) {
        index[inner] = i;
        loop->step(args, index, rest, false);
    }
}

/* gcc would keep a running total of 64 bits in a vector register, where adding can be slower. */
TEFF_INLINE void teff_host_keep_scalar(const teff_reducer *reducer TEFF_UNUSED,
                                       char *value TEFF_UNUSED) {
#ifndef __clang__
    uint64_t word;
    if (reducer->exact && reducer->size == sizeof word) {
        __builtin_memcpy(&word, value, sizeof word);
        __asm__("" : "+r"(word));
        __builtin_memcpy(value, &word, sizeof word);
    }
#endif
}

/* `spare` is room for another value, or NULL. */
TEFF_INLINE void teff_host_scan(const teff_loop *loop, const void *args, int64_t i, int64_t end,
                                char *spare, char *value, bool final) {
    /* Joining afterwards keeps a body's branches out of the chain from one total to the next. */
    const bool apart = loop->reducer.exact && !final && spare;
#ifndef __clang__
#pragma GCC unroll 4
#endif
    for (; i < end; i++) {
        if (apart)
            loop->reducer.init(spare);
        loop->step(args, &i, apart ? spare : value, final);
        if (apart)
            loop->reducer.join(value, spare);
        if (final)
            teff_host_keep_scalar(&loop->reducer, value);
    }
}

/* clang leaves short rows scalar unless it knows that many rows share its alias checks. */
#ifdef __clang__
#define TEFF_MANY_TURNS(condition) __builtin_expect_with_probability(condition, 1, 0.97)
#else
#define TEFF_MANY_TURNS(condition) (condition)
#endif

/* Walks a tile, from `first` to `stop` in its second fastest dimension. That and the fastest are
 * plain loops, and the others an odometer. */
TEFF_INLINE void teff_host_tile(const teff_loop *loop, const void *args, const teff_piece *piece,
                                int64_t first, int64_t stop, bool column_major, char *lanes,
                                char *rest, int count) {
    const int64_t *const begin = piece->begin, *const end = piece->end;
    const int inner = column_major ? 0 : loop->rank - 1, outward = column_major ? 1 : -1;
    const int middle = inner + outward;
    const int64_t row_begin = begin[inner], row_end = end[inner];
    int64_t index[TEFF_BOX_MAX_RANK];
#pragma GCC unroll 6
    for (int d = 0; d < loop->rank; d++)
        index[d] = begin[d];
    for (bool carry = false; !carry;) {
        for (int64_t j = first; TEFF_MANY_TURNS(j < stop); j++) {
            index[middle] = j;
            teff_host_row(loop, args, index, inner, row_begin, row_end, lanes, rest, count);
        }
        carry = true;
#pragma GCC unroll 4
        for (int level = 2; level < loop->rank; level++) {
            const int d = inner + level * outward;
            if (carry && (carry = ++index[d] == end[d]))
                index[d] = begin[d];
        }
    }
}

TEFF_INLINE void teff_host_walk(const teff_loop *loop, const void *args, const teff_piece *piece,
                                int64_t begin, int64_t end, bool column_major, char *lanes,
                                char *rest, int count, bool final) {
    teff_team team; /* any other loop of rank 1 uses just the index at its start */
    if (loop->teams)
        team = *piece->team;
    if (loop->pattern == TEFF_PATTERN_SCAN)
        teff_host_scan(loop, args, begin, end, lanes, rest, final);
    else if (loop->rank == 1)
        teff_host_row(loop, args, &team.league_rank, 0, begin, end, lanes, rest, count);
    else
        teff_host_tile(loop, args, piece, begin, end, column_major, lanes, rest, count);
}

/* Fills the value of one leaf. */
TEFF_INLINE void teff_host_leaf(const teff_loop *loop, const void *args, const teff_piece *piece,
                                int64_t begin, int64_t end, bool column_major, char *value,
                                char *lanes, char *rest, bool final) {
    const teff_reducer *const reducer = &loop->reducer;
    const bool resume = final || ((loop->rank > 1 || teff_host_in_place(reducer)) && piece->resume);
    if (teff_host_in_place(reducer)) {
        if (!resume)
            teff_host_combine(loop, TEFF_COMBINE_INIT, value, NULL, piece->length);
        teff_host_walk(loop, args, piece, begin, end, column_major, NULL, value, 1, final);
        return;
    }
    /* Compilers vectorise an integer reduction unaided, and a scan must keep its order. */
    const int count = reducer->exact || loop->teams || loop->pattern == TEFF_PATTERN_SCAN
                          ? 1
                          : teff_host_lanes_of(reducer);
    if (resume)
        loop->assign(rest, value);
    else
        reducer->init(rest);
    const int inner = column_major ? 0 : loop->rank - 1;
    const bool fills_lanes =
        count > 1 && (loop->rank == 1 || piece->end[inner] - piece->begin[inner] >= count);
    if (count > 1)
        teff_host_lanes_start(loop, lanes);
    teff_host_walk(loop, args, piece, begin, end, column_major, lanes, rest, count, final);
    if (fills_lanes)
        teff_host_lanes_finish(loop, lanes, rest);
    loop->assign(value, rest);
}

/* A short reduction has many leaves of a few iterations, which cannot pay for starting lanes or an
 * unrolled loop. */
TEFF_INLINE void teff_host_short_leaves(const teff_loop *loop, const void *args,
                                        const teff_piece *piece, char *value, char *rest) {
    const int64_t end = piece->end[0], leaf = piece->leaf;
    const size_t stride = piece->stride;
    for (int64_t i = piece->begin[0]; i < end; value += stride) {
        const int64_t stop = end - i > leaf ? i + leaf : end;
        loop->reducer.init(rest);
#pragma GCC unroll 1
        do
            loop->step(args, &i, rest, false);
        while (++i < stop);
        loop->assign(value, rest);
    }
}

TEFF_INLINE void teff_host_leaves(const teff_loop *loop, const void *args, const teff_piece *piece,
                                  bool column_major, char *values, char *lanes, char *rest) {
    const int cut = loop->rank == 1 ? 0 : column_major ? 1 : loop->rank - 2;
    const int64_t end = piece->end[cut], leaf = piece->leaf;
    int64_t begin = piece->begin[cut];
    if (loop->pattern == TEFF_PATTERN_FOR) {
        teff_host_walk(loop, args, piece, begin, end, column_major, NULL, NULL, 1, false);
        return;
    }
    if (loop->pattern == TEFF_PATTERN_REDUCE && loop->rank == 1 && !loop->teams &&
        !loop->reducer.exact && !teff_host_in_place(&loop->reducer) &&
        (leaf < 16 || leaf < teff_host_lanes_of(&loop->reducer))) {
        teff_host_short_leaves(loop, args, piece, values, rest);
        return;
    }
    for (char *value = values; begin < end; value += piece->stride) {
        const int64_t stop = end - begin > leaf ? begin + leaf : end;
        if (loop->pattern == TEFF_PATTERN_SCAN && piece->resume)
            teff_host_leaf(loop, args, piece, begin, stop, column_major, value, lanes, rest, true);
        else
            teff_host_leaf(loop, args, piece, begin, stop, column_major, value, lanes, rest, false);
        begin = stop;
    }
}

/* The two orders share no loop. If they did, gcc would vectorise over a view only where the strides
 * of both its first and its last dimension are 1. */
TEFF_INLINE void teff_host_run(const teff_loop *loop, const void *args, const teff_piece *piece,
                               char *values, void *lanes, void *rest) {
    if (loop->rank > 1 && piece->column_major)
        teff_host_leaves(loop, args, piece, true, values, (char *)lanes, (char *)rest);
    else
        teff_host_leaves(loop, args, piece, false, values, (char *)lanes, (char *)rest);
}
