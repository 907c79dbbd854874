#include "core/targets.h"

#include "view/patch.h"
#include "view/stream.h"

enum { SIDE = 4 }; /* of a square of cells that is turned in vector registers */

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

TEFF_INLINE void move_cells(const teff_patch *p, int64_t cell, int64_t word) {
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

TEFF_WIDEST_VECTORS static void move_singly(const teff_patch *p) {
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
TEFF_WIDEST_VECTORS static void move_squares(const teff_patch *whole) {
    const teff_patch p = *whole;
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

static void move_by_squares(const teff_patch *p) {
    const int64_t width = p->a.extent & -SIDE, height = p->b.extent & -SIDE;
    if (!width || !height || (p->cell != 4 && p->cell != 8) || !teff_patch_turns(p)) {
        move_singly(p);
        return;
    }
    move_squares((teff_patch[]){teff_patch_part(p, 0, 0, width, height)});
    if (height < p->b.extent)
        move_singly((teff_patch[]){teff_patch_part(p, 0, height, width, SIDE)});
    if (width < p->a.extent)
        move_singly((teff_patch[]){teff_patch_part(p, width, 0, SIDE, p->b.extent)});
}

/* Squares store to several runs in turn, which on Intel's processors is slow outside the cache. */
void teff_patch_move(const teff_patch *p) {
#ifdef __x86_64__
    if (__builtin_cpu_is("intel")) {
        move_singly(p);
        return;
    }
#endif
    move_by_squares(p);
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

void teff_patch_stream(const teff_patch *p) {
    alignas(TEFF_LINE) char buffer[TEFF_PATCH_RUNS][TEFF_PATCH_RUN_BYTES + TEFF_LINE];
    const int64_t run = p->b.extent * p->cell;
    teff_patch in = *p;
    in.to = *buffer;
    in.b.to = sizeof *buffer;
    for (int64_t a = 0; a < p->a.extent; a += SIDE) {
        const teff_patch part = teff_patch_part(&in, a, 0, SIDE, TEFF_PATCH_RUNS);
        for (int64_t k = 0; k < part.a.extent; k++) /* the same runs of the next tile */
            for (int64_t at = 0; at < run; at += TEFF_LINE)
                __builtin_prefetch(part.from + k * part.a.from + run + at, 0, 2);
        move_by_squares(&part);
    }
    for (int64_t b = 0; b < p->b.extent; b++)
        write_run(p->to + b * p->b.to, buffer[b], (size_t)(p->a.extent * p->cell));
    teff_end_streams();
}
