/* Transposes on the CPU, by squares that turn in vector registers. A tile of a large one goes
 * through a buffer in cache, so each cache line of both arrays is touched once, whatever their
 * strides do to the cache's sets. */
#include "core/targets.h"

#include "view/loops.h"
#include "view/stream.h"

#include <teff/kernel.h>

enum {
    SIDE = 4, /* of a square, in words */
    RUN_BYTES = 512,
    RUNS = 64, /* of the destination, in a tile */
    FLAT_TILE_BYTES = 8 << 10,
    STREAMED_BYTES = 8 << 20
};

/* `width` words of each of `height` runs of the destination. The steps between runs are in bytes.
 */
typedef struct patch {
    char *to;
    const char *from;
    int64_t to_step, from_step, width, height;
} patch;

#define DEFINE_TURN(name, T)                                                                 \
    TEFF_INLINE void name(char *to, int64_t to_step, const char *from, int64_t from_step) {  \
        typedef T row __attribute__((vector_size(SIDE * sizeof(T)), aligned(1), may_alias)); \
        const row a = *(const row *)from, b = *(const row *)(from + from_step),              \
                  c = *(const row *)(from + 2 * from_step),                                  \
                  d = *(const row *)(from + 3 * from_step);                                  \
        const row low_ac = __builtin_shufflevector(a, c, 0, 1, 4, 5),                        \
                  low_bd = __builtin_shufflevector(b, d, 0, 1, 4, 5),                        \
                  high_ac = __builtin_shufflevector(a, c, 2, 3, 6, 7),                       \
                  high_bd = __builtin_shufflevector(b, d, 2, 3, 6, 7);                       \
        *(row *)to = __builtin_shufflevector(low_ac, low_bd, 0, 4, 2, 6);                    \
        *(row *)(to + to_step) = __builtin_shufflevector(low_ac, low_bd, 1, 5, 3, 7);        \
        *(row *)(to + 2 * to_step) = __builtin_shufflevector(high_ac, high_bd, 0, 4, 2, 6);  \
        *(row *)(to + 3 * to_step) = __builtin_shufflevector(high_ac, high_bd, 1, 5, 3, 7);  \
    }
DEFINE_TURN(turn4, uint32_t)
DEFINE_TURN(turn8, uint64_t)

/* The steps, in bytes, of a walk through both arrays. */
typedef struct steps {
    int64_t to, from;
} steps;

/* Moves `length` words along, and `breadth` across. */
TEFF_INLINE void move_strip(char *to, const char *from, int64_t length, steps along, int breadth,
                            steps across, int64_t word) {
#pragma GCC unroll 2
    for (; length; length--, to += along.to, from += along.from) {
        __asm__("" : "+r"(to), "+r"(from)); /* gathering vectors would be slower */
        for (int k = 0; k < breadth; k++)
            memcpy(to + k * across.to, from + k * across.from, (size_t)word);
    }
}

/* The same for a breadth of less than a square's. */
TEFF_INLINE void move_edge(char *to, const char *from, int64_t length, steps along, int64_t breadth,
                           steps across, int64_t word) {
    if (breadth == 1)
        move_strip(to, from, length, along, 1, across, word);
    else if (breadth == 2)
        move_strip(to, from, length, along, 2, across, word);
    else if (breadth == 3)
        move_strip(to, from, length, along, 3, across, word);
}

TEFF_INLINE void move_patch(patch p, int64_t word) {
    const int64_t width = p.width & -SIDE, height = p.height & -SIDE;
    const steps along_a = {word, p.from_step}, along_b = {p.to_step, word};
    for (int64_t b = 0; b < height; b += SIDE) {
        char *to = p.to + b * p.to_step;
        const char *from = p.from + b * word;
        if (word == 16)
            move_strip(to, from, width, along_a, SIDE, along_b, word);
#pragma GCC unroll 1
        for (int64_t a = 0; word < 16 && a < width; a += SIDE)
            (word == 4 ? turn4 : turn8)(to + a * word, p.to_step, from + a * p.from_step,
                                        p.from_step);
    }
    move_edge(p.to + height * p.to_step, p.from + height * word, width, along_a, p.height - height,
              along_b, word);
    move_edge(p.to + width * word, p.from + width * p.from_step, p.height, along_b, p.width - width,
              along_a, word);
}

TEFF_WIDEST_VECTORS static void move(const patch *p, int64_t word) {
    if (word == 4)
        move_patch(*p, 4);
    else if (word == 8)
        move_patch(*p, 8);
    else
        move_patch(*p, 16);
}

static void write_run(char *to, const char *from, size_t bytes) {
    size_t done = (size_t)min64((int64_t)(-(uintptr_t)to % TEFF_LINE), (int64_t)bytes);
    if (done)
        memcpy(to, from, done);
    for (; done + TEFF_LINE <= bytes; done += TEFF_LINE)
        teff_stream_line(to + done, from + done);
    if (done < bytes)
        memcpy(to + done, from + done, bytes - done);
}

static void stream(patch p, int64_t word) {
    alignas(TEFF_LINE) char buffer[RUNS][RUN_BYTES + TEFF_LINE];
    for (int64_t a = 0; a < p.width; a += SIDE) {
        const patch part = {&buffer[0][a * word], p.from + a * p.from_step, sizeof *buffer,
                            p.from_step,          min64(SIDE, p.width - a), p.height};
        for (int64_t k = 0; k < part.width; k++) /* the same runs of the next tile */
            for (int64_t b = 0; b < p.height * word; b += TEFF_LINE)
                __builtin_prefetch(part.from + k * p.from_step + p.height * word + b, 0, 2);
        move(&part, word);
    }
    for (int64_t b = 0; b < p.height; b++)
        write_run(p.to + b * p.to_step, buffer[b], (size_t)(p.width * word));
    teff_end_streams();
}

typedef struct tiling {
    char *to;
    const char *from;
    teff_axis a, b,
        planes; /* `a` counts along the destination's runs, and `b` along the source's */
    int64_t word, width, height;
    bool streams;
} tiling;

TEFF_FOR(TEFF_HOST_ONLY(transpose), (tile_b, tile_a, plane), (tiling, tiles)) {
    const tiling *const t = &tiles;
    const int64_t word = t->word, a = tile_a * t->width, b = tile_b * t->height;
    const patch p = {t->to + (a + b * t->b.to + plane * t->planes.to) * word,
                     t->from + (a * t->a.from + b + plane * t->planes.from) * word,
                     t->b.to * word,
                     t->a.from * word,
                     min64(t->width, t->a.extent - a),
                     min64(t->height, t->b.extent - b)};
    if (t->streams)
        stream(p, word);
    else
        move(&p, word);
}

bool teff_transpose_suits(const teff_copy_loops *l) {
    return l->count <= 3 && l->word >= 4 && l->axes[0].to == 1 && l->axes[1].from == 1;
}

/* Where one side is short, a tile takes more of the other. */
static int64_t length_beside(int64_t usual, int64_t other_bytes) {
    return max64(usual, FLAT_TILE_BYTES / other_bytes & -TEFF_LINE);
}

teff_status teff_transpose(teff_space space, const teff_copy_loops *l) {
    const teff_axis a = l->axes[0], b = l->axes[1],
                    planes = l->count == 3 ? l->axes[2] : (teff_axis){1, 0, 0};
    const int64_t word = (int64_t)l->word;
    const bool streams = a.extent * word >= RUN_BYTES && b.extent * word >= TEFF_LINE &&
                         a.extent * b.extent * planes.extent * word >= STREAMED_BYTES;
    const int64_t width =
                      streams ? RUN_BYTES / word : length_beside(RUN_BYTES / word, b.extent * word),
                  height = length_beside(RUNS, a.extent * word);
    return transpose(
        teff_box(space, (0, 0, 0),
                 (divide_up(b.extent, height), divide_up(a.extent, width), planes.extent),
                 .order = TEFF_COLUMN_MAJOR),
        (tiling){l->to, l->from, a, b, planes, word, width, height, streams});
}
