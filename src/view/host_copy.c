/* Copies on the CPU that change the layout, or whose runs are short, as tiles of patches. */
#include "view/patch.h"
#include "view/stream.h"

#include <teff/kernel.h>

enum {
    FEWEST_RUNS = 8,
    BANDS_PER_THREAD = 2, /* of tiles across the destination */
    FEW_CELLS = 32,
    FLAT_TILE_BYTES = 8 << 10,
    LENGTH_STEP = 16,
    LARGE_BYTES = 8 << 20
};

typedef struct tiling {
    teff_patch plane;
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
    teff_patch p = teff_patch_part(&t->plane, a * t->width, b * t->height, t->width, t->height);
    for (int d = 0; d < t->outer_count; d++) {
        const int64_t place = take_place(&number, t->outer[d].extent);
        p.to += place * t->outer[d].to;
        p.from += place * t->outer[d].from;
    }
    for (int64_t k = 0; k < t->inner.extent; k++, p.to += t->inner.to, p.from += t->inner.from)
        (t->streams ? teff_patch_stream : teff_patch_move)(&p);
}

TEFF_FOR(TEFF_HOST_ONLY(move_tiles), number, (tiling, t)) { move_tile(&t, number); }

/* Where one side is short, a tile takes more of the other. */
static int64_t length_beside(int64_t usual, int64_t other_bytes) {
    return max64(usual, FLAT_TILE_BYTES / other_bytes & -LENGTH_STEP);
}

static void choose_tiles(tiling *t, bool transposes, bool is_large, int64_t planes, int threads) {
    const teff_patch *const p = &t->plane;
    const int64_t row = p->a.extent * p->cell, column = p->b.extent * p->cell;
    t->streams =
        is_large && teff_patch_turns(p) && row >= TEFF_PATCH_RUN_BYTES && column >= TEFF_LINE;
    const int64_t runs =
        t->streams || threads == 1
            ? TEFF_PATCH_RUNS
            : clamp64(p->b.extent * planes / threads / BANDS_PER_THREAD & -FEWEST_RUNS, FEWEST_RUNS,
                      TEFF_PATCH_RUNS);
    t->width = t->streams ? TEFF_PATCH_RUN_BYTES / p->cell
                          : length_beside(TEFF_PATCH_RUN_BYTES / p->cell,
                                          transposes ? min64(column, runs * p->cell) : p->cell);
    t->height = length_beside(transposes ? runs : 1, row * t->inner.extent);
    t->tiles_a = divide_up(p->a.extent, t->width);
    t->tiles_b = divide_up(p->b.extent, t->height);
}

static bool has_cells(const teff_copy_loops *l) {
    return l->count > 1 && l->axes[0].to == 1 && l->axes[0].from == 1 &&
           l->axes[0].extent * (int64_t)l->word <= TEFF_LONGEST_CELL;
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
    const bool is_large =
        t.plane.a.extent * t.plane.b.extent * t.inner.extent * planes * cell >= LARGE_BYTES;
    choose_tiles(&t, transposes, is_large, planes, space->concurrency);
    /* Threads keep to their shares of a small copy, since a stolen tile's cache lines must move. */
    const int64_t tiles = t.tiles_a * t.tiles_b * planes;
    return move_tiles(
        teff_range(space, 0, tiles, .chunk = is_large ? 0 : divide_up(tiles, space->concurrency)),
        t);
}
