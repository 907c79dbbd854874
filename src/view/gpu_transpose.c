/* Transposes on a GPU. A team reads a tile along the source's fastest axis, into scratch memory,
 * and writes it along the destination's. Where one of those axes is short, as in an array of
 * vectors, the tile is that much longer along the other. */
#include "core/arithmetic.h"
#include "device/protocol.h"
#include "view/loops.h"

#include <stdlib.h>
#include <teff/team.h>

enum {
    THREADS = TEFF_BLOCK,
    ROUNDS = 8, /* words for each thread, all in flight together */
    TILE_TO = 64,
    TILE_FROM = THREADS * ROUNDS / TILE_TO,
    SHORTEST = 5, /* a shorter axis leaves a thread too little to pay for finding its place */
    MOST_AXES = 5
};

/* Dividing by multiplying takes a GPU a fifth of the instructions. */
typedef struct divisor {
    uint64_t inverse;
    uint32_t value;
} divisor;

static divisor divisor_of(int64_t value) { /* at least 2 */
    return (divisor){UINT64_MAX / (uint64_t)value + 1, (uint32_t)value};
}

/* Divides *number, and returns the remainder. */
TEFF_INLINE uint32_t take_digit(uint32_t *number, divisor base) {
    const uint32_t whole = *number;
    *number = (uint32_t)((teff_uint128)whole * base.inverse >> 64);
    return whole - *number * base.value;
}

/* One digit of a tile's number. */
typedef struct digit {
    int64_t to, from; /* its steps, in words */
    divisor base;
    int axis;
} digit;

/* The arrays are for the destination's fastest axis, and then the source's. */
typedef struct tiling {
    char *to;
    const char *from;
    teff_axis axes[2];
    divisor threads[2]; /* along the axis */
    int tile[2], layers[2], digits;
    digit digit[MOST_AXES];
} tiling;

/* The words of a tile that a thread moves. */
typedef struct share {
    int64_t offset, stride; /* in memory, in bytes */
    int place, step;        /* in the buffer, in bytes */
    int left;               /* from its first layer to the tile's end */
} share;

/* Neighbouring threads are neighbours along the axis `fast`, and take turns along the other. */
TEFF_INLINE share share_of(const tiling *t, int word, uint32_t thread, int fast,
                           const int *length) {
    const int own = (int)take_digit(&thread, t->threads[fast]), layer = (int)thread,
              layers = t->layers[fast], pitch[] = {(t->tile[1] | 1) * word, word};
    const int64_t along = (fast ? t->axes[1].from : t->axes[0].to) * word,
                  across = (fast ? t->axes[0].from : t->axes[1].to) * word;
    return (share){own * along + layer * across, layers * across,
                   own * pitch[fast] + layer * pitch[!fast], layers * pitch[!fast],
                   own < length[fast] && layer < layers ? length[!fast] - layer : 0};
}

/* With no conditions, the loads start together. A round too many repeats the first. */
TEFF_INLINE void read_share(char *buffer, const char *from, size_t word, share s, int layers) {
    alignas(16) char held[ROUNDS * 16];
    int round[ROUNDS];
#pragma GCC unroll 8
    for (int k = 0; k < ROUNDS; k++) {
        round[k] = k * layers < s.left ? k : 0;
        teff_copy_aligned(&held[(ptrdiff_t)16 * k], from + s.offset + round[k] * s.stride, word,
                          word);
    }
#pragma GCC unroll 8
    for (int k = 0; k < ROUNDS; k++)
        teff_copy_aligned(buffer + s.place + (ptrdiff_t)(round[k] * s.step),
                          &held[(ptrdiff_t)16 * k], word, word);
}

TEFF_INLINE size_t buffer_bytes(const tiling *t, size_t word) {
    return (size_t)(t->tile[0] * (t->tile[1] | 1)) * word;
}

TEFF_INLINE void move_tile(teff_team *team, const tiling *t, size_t word) {
    teff_keep_lean(); /* with no limit, the assembler would make the loads wait for each other */
    char *const buffer = teff_team_scratch(team, TEFF_FAST, char, buffer_bytes(t, word));
    int64_t to = 0, from = 0;
    int length[] = {t->tile[0], t->tile[1]};
    uint32_t rest = (uint32_t)team->league_rank;
#pragma GCC unroll 5
    for (int d = 0; d < MOST_AXES; d++) {
        if (d >= t->digits)
            break;
        const uint32_t place = take_digit(&rest, t->digit[d].base);
        to += place * t->digit[d].to;
        from += place * t->digit[d].from;
        for (int k = 0; k < 2; k++)
            if (t->digit[d].axis == k)
                length[k] = (int)min64(t->tile[k], t->axes[k].extent - (int64_t)place * t->tile[k]);
    }
    const share in = share_of(t, (int)word, (uint32_t)team->rank, 1, length);
    if (in.left > 0)
        read_share(buffer, t->from + from * (int64_t)word, word, in, t->layers[1]);
    teff_team_barrier(team);
    const share out = share_of(t, (int)word, (uint32_t)team->rank, 0, length);
    char *const first = t->to + to * (int64_t)word + out.offset;
#pragma GCC unroll 8
    for (int k = 0; k < ROUNDS; k++)
        if (k * t->layers[0] < out.left)
            teff_copy_aligned(first + k * out.stride,
                              buffer + out.place + (ptrdiff_t)(k * out.step), word, word);
}

#define DEFINE_KERNEL(word) \
    TEFF_TEAM_FOR(transpose_##word, team, (tiling, t)) { move_tile(team, &t, word); }
DEFINE_KERNEL(1)
DEFINE_KERNEL(2)
DEFINE_KERNEL(4)
DEFINE_KERNEL(8)
DEFINE_KERNEL(16)

/* A tile's length along one axis, when it is `other` along the other. */
static int longest(int64_t extent, int other) {
    int length = THREADS;
    while (length > ROUNDS * (THREADS / other) || other > ROUNDS * (THREADS / length))
        length /= 2;
    return (int)min64(length, extent);
}

static tiling tiling_of(const teff_copy_loops *l) {
    tiling t = {.to = l->to, .from = l->from, .axes = {l->axes[0], l->axes[1]}};
    const int first = l->axes[1].extent < TILE_FROM;
    t.tile[first] = (int)min64(l->axes[first].extent, TILE_TO);
    t.tile[!first] = longest(l->axes[!first].extent, t.tile[first]);
    return t;
}

bool teff_gpu_transpose_suits(const teff_copy_loops *l) {
    const tiling t = tiling_of(l);
    int64_t tiles = 1;
    for (int k = 0; k < l->count; k++)
        tiles *= divide_up(l->axes[k].extent, k < 2 ? t.tile[k] : 1);
    return l->count <= MOST_AXES && min64(t.tile[0], t.tile[1]) >= SHORTEST &&
           t.tile[0] * t.tile[1] >= 2 * THREADS && tiles <= INT32_MAX;
}

static int64_t shorter_step(digit d) { return min64(llabs(d.to), llabs(d.from)); }

/* Tiles that share cache lines get neighbouring numbers. */
teff_status teff_gpu_transpose(teff_space space, const teff_copy_loops *l) {
    tiling t = tiling_of(l);
    int64_t tiles = 1;
    for (int k = 0; k < 2; k++) {
        t.threads[k] = divisor_of(t.tile[k]);
        t.layers[k] = THREADS / t.tile[k];
    }
    for (int k = 0; k < l->count; k++) {
        const int64_t tile = k < 2 ? t.tile[k] : 1, count = divide_up(l->axes[k].extent, tile);
        if (count == 1)
            continue;
        const digit fresh = {l->axes[k].to * tile, l->axes[k].from * tile, divisor_of(count), k};
        int d = t.digits++;
        for (; d > 0 && shorter_step(t.digit[d - 1]) > shorter_step(fresh); d--)
            t.digit[d] = t.digit[d - 1];
        t.digit[d] = fresh;
        tiles *= count;
    }
    return (l->word == 1   ? transpose_1
            : l->word == 2 ? transpose_2
            : l->word == 4 ? transpose_4
            : l->word == 8
                ? transpose_8
                : transpose_16)(teff_league(space, tiles, .team_size = THREADS, .vector_length = 1,
                                            .team_scratch = {buffer_bytes(&t, l->word)}),
                                t);
}
