/* Copies on the CPU that change the layout, or whose runs are short. A short run moves as one cell,
 * and a tile is a patch of cells along two axes. */
#include "core/targets.h"

#include "view/loops.h"
#include "view/stream.h"

#include <teff/kernel.h>

enum {
    LONGEST_CELL = 64, /* in bytes */
    SIDE = 4,          /* of a square of cells that is turned in vector registers */
    RUN_BYTES = 512,   /* of the destination, in a tile that changes the layout */
    RUNS = 64,
    FEWEST_RUNS = 8,
    BANDS_PER_THREAD = 2, /* of tiles across the destination */
    FEW_CELLS = 32,
    FLAT_TILE_BYTES = 8 << 10,
    STREAMED_BYTES = 8 << 20
};

/* Here an axis counts cells, and its strides are in bytes. */
typedef struct patch {
    char *to;
    const char *from;
    teff_axis a, b; /* the destination's faster axis is first */
    int64_t cell;
} patch;

/* A cell is one word, or two that overlap. */
TEFF_INLINE void move_cell(char *to, const char *from, int64_t cell, int64_t word) {
    memcpy(to, from, (size_t)word);
    if (cell > word)
        memcpy(to + cell - word, from + cell - word, (size_t)word);
}

/* All of `along`, and `breadth` cells of `across`. */
TEFF_INLINE void move_strip(char *to, const char *from, teff_axis along, teff_axis across,
                            int breadth, int64_t cell, int64_t word) {
#pragma GCC unroll 2
    for (int64_t k = 0; k < along.extent; k++, to += along.to, from += along.from) {
        __asm__("" : "+r"(to), "+r"(from)); /* gathering vectors would be slower */
        for (int j = 0; j < breadth; j++)
            move_cell(to + j * across.to, from + j * across.from, cell, word);
    }
}

TEFF_INLINE void move_cells(const patch *p, int64_t cell, int64_t word) {
    const bool is_narrow = p->a.extent < SIDE && p->a.extent < p->b.extent;
    const teff_axis along = is_narrow ? p->b : p->a, across = is_narrow ? p->a : p->b;
    if (across.extent == 2)
        move_strip(p->to, p->from, along, across, 2, cell, word);
    else if (across.extent == 3)
        move_strip(p->to, p->from, along, across, 3, cell, word);
    else
        for (int64_t k = 0; k < across.extent; k++)
            move_strip(p->to + k * across.to, p->from + k * across.from, along, across, 1, cell,
                       word);
}

TEFF_WIDEST_VECTORS static void move_singly(const patch *p) {
    switch (p->cell) {
    case 1: move_cells(p, 1, 1); break;
    case 2: move_cells(p, 2, 2); break;
    case 3: move_cells(p, 3, 2); break;
    case 4: move_cells(p, 4, 4); break;
    case 8: move_cells(p, 8, 8); break;
    case 16: move_cells(p, 16, 16); break;
    default:
        if (p->cell < 8)
            move_cells(p, p->cell, 4);
        else if (p->cell < 16)
            move_cells(p, p->cell, 8);
        else if (p->cell < 32)
            move_cells(p, p->cell, 16);
        else
            move_cells(p, p->cell, 32);
    }
}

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

/* The patch's extents are multiples of SIDE. */
TEFF_WIDEST_VECTORS static void move_squares(const patch *whole) {
    const patch p = *whole;
    for (int64_t b = 0; b < p.b.extent; b += SIDE) {
        char *const to = p.to + b * p.b.to;
        const char *const from = p.from + b * p.cell;
#pragma GCC unroll 1
        for (int64_t a = 0; a < p.a.extent; a += SIDE)
            if (p.cell == 4)
                turn4(to + a * 4, p.b.to, from + a * p.a.from, p.a.from);
            else
                turn8(to + a * 8, p.b.to, from + a * p.a.from, p.a.from);
    }
}

/* At most `width` by `height` cells, from (a, b) on. */
TEFF_INLINE patch part_of(const patch *p, int64_t a, int64_t b, int64_t width, int64_t height) {
    return (patch){p->to + a * p->a.to + b * p->b.to,
                   p->from + a * p->a.from + b * p->b.from,
                   {min64(width, p->a.extent - a), p->a.to, p->a.from},
                   {min64(height, p->b.extent - b), p->b.to, p->b.from},
                   p->cell};
}

static bool is_dense_transpose(const patch *p) {
    return p->a.to == p->cell && p->b.from == p->cell;
}

static void move(const patch *p) {
    const int64_t width = p->a.extent & -SIDE, height = p->b.extent & -SIDE;
    if (!width || !height || (p->cell != 4 && p->cell != 8) || !is_dense_transpose(p)) {
        move_singly(p);
        return;
    }
    move_squares((patch[]){part_of(p, 0, 0, width, height)});
    if (height < p->b.extent)
        move_singly((patch[]){part_of(p, 0, height, width, SIDE)});
    if (width < p->a.extent)
        move_singly((patch[]){part_of(p, width, 0, SIDE, p->b.extent)});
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

/* By way of a buffer in cache, so that each cache line of both arrays is touched once, whatever
 * their strides do to the cache's sets. */
static void stream(const patch *p) {
    alignas(TEFF_LINE) char buffer[RUNS][RUN_BYTES + TEFF_LINE];
    const int64_t run = p->b.extent * p->cell;
    patch in = *p;
    in.to = *buffer;
    in.b.to = sizeof *buffer;
    for (int64_t a = 0; a < p->a.extent; a += SIDE) {
        const patch part = part_of(&in, a, 0, SIDE, RUNS);
        for (int64_t k = 0; k < part.a.extent; k++) /* the same runs of the next tile */
            for (int64_t at = 0; at < run; at += TEFF_LINE)
                __builtin_prefetch(part.from + k * part.a.from + run + at, 0, 2);
        move(&part);
    }
    for (int64_t b = 0; b < p->b.extent; b++)
        write_run(p->to + b * p->b.to, buffer[b], (size_t)(p->a.extent * p->cell));
    teff_end_streams();
}

typedef struct tiling {
    patch plane;
    teff_axis inner; /* a tile has all of this axis too */
    int64_t width, height, tiles_a, tiles_b;
    bool streams;
    int outer_count;
    teff_axis outer[TEFF_COPY_MAX_AXES - 2];
} tiling;

static int64_t take_place(int64_t *number, int64_t places) {
    const int64_t whole = *number;
    *number = whole < places ? 0 : whole / places;
    return whole - *number * places;
}

/* A thread's tiles follow the destination's runs, so that it has their cache lines to itself. If
 * those are streamed, the tiles follow the source's. */
static void move_tile(const tiling *t, int64_t number) {
    const int64_t first = take_place(&number, t->streams ? t->tiles_b : t->tiles_a),
                  second = take_place(&number, t->streams ? t->tiles_a : t->tiles_b),
                  a = t->streams ? second : first, b = t->streams ? first : second;
    patch p = part_of(&t->plane, a * t->width, b * t->height, t->width, t->height);
    for (int d = 0; d < t->outer_count; d++) {
        const int64_t place = take_place(&number, t->outer[d].extent);
        p.to += place * t->outer[d].to;
        p.from += place * t->outer[d].from;
    }
    for (int64_t k = 0; k < t->inner.extent; k++, p.to += t->inner.to, p.from += t->inner.from)
        (t->streams ? stream : move)(&p);
}

TEFF_FOR(TEFF_HOST_ONLY(move_tiles), number, (tiling, t)) { move_tile(&t, number); }

/* Where one side is short, a tile takes more of the other. */
static int64_t length_beside(int64_t usual, int64_t other_bytes) {
    return max64(usual, FLAT_TILE_BYTES / other_bytes & -SIDE * SIDE);
}

static void choose_tiles(tiling *t, bool transposes, int64_t planes, int threads) {
    const patch *const p = &t->plane;
    const int64_t row = p->a.extent * p->cell, column = p->b.extent * p->cell;
    t->streams = is_dense_transpose(p) && row >= RUN_BYTES && column >= TEFF_LINE &&
                 row * p->b.extent * planes >= STREAMED_BYTES;
    const int64_t runs =
        t->streams || threads == 1
            ? RUNS
            : clamp64(p->b.extent * planes / threads / BANDS_PER_THREAD & -FEWEST_RUNS, FEWEST_RUNS,
                      RUNS);
    t->width = t->streams ? RUN_BYTES / p->cell
                          : length_beside(RUN_BYTES / p->cell,
                                          transposes ? min64(column, runs * p->cell) : p->cell);
    t->height = length_beside(transposes ? runs : 1, row * t->inner.extent);
    t->tiles_a = divide_up(p->a.extent, t->width);
    t->tiles_b = divide_up(p->b.extent, t->height);
}

static bool has_cells(const teff_copy_loops *l) {
    return l->count > 1 && l->axes[0].to == 1 && l->axes[0].from == 1 &&
           l->axes[0].extent * (int64_t)l->word <= LONGEST_CELL;
}

bool teff_host_copy_suits(const teff_copy_loops *l, bool transposes) {
    return transposes || has_cells(l);
}

teff_status teff_host_copy_tiles(teff_space space, teff_copy_loops *l) {
    const int64_t word = (int64_t)l->word;
    const int skipped = has_cells(l);
    const int64_t cell = skipped ? l->axes[0].extent * word : word;
    l->count -= skipped;
    for (int k = 0; k < l->count; k++) {
        const teff_axis axis = l->axes[k + skipped];
        l->axes[k] = (teff_axis){axis.extent, axis.to * word, axis.from * word};
    }
    const bool transposes = teff_copy_loops_pair(l);
    if (l->count == 1)
        l->axes[l->count++] = (teff_axis){1, 0, 0};
    /* A plane of few cells would not repay a tile's start, so the next axis takes its second's
     * place. */
    const int raised = l->count > 2 && l->axes[0].extent * l->axes[1].extent <= FEW_CELLS &&
                       l->axes[2].extent > l->axes[1].extent;
    tiling t = {.plane = {l->to, l->from, l->axes[0], l->axes[1 + raised], cell},
                .inner = raised ? l->axes[1] : (teff_axis){1, 0, 0}};
    int64_t planes = 1;
    for (int k = 2 + raised; k < l->count; k++) {
        t.outer[t.outer_count++] = l->axes[k];
        planes *= l->axes[k].extent;
    }
    choose_tiles(&t, transposes, planes, space->concurrency);
    return move_tiles(teff_range(space, 0, t.tiles_a * t.tiles_b * planes), t);
}
