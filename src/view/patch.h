/* A patch is part of a copy on the CPU: cells along two axes, each a word or a short run. */
#pragma once

#include "core/arithmetic.h"
#include "view/loops.h"

enum {
    TEFF_LONGEST_CELL = 64, /* in bytes */
    /* The destination's runs in a patch that changes the layout. A streamed one has no more. */
    TEFF_PATCH_RUNS = 64,
    TEFF_PATCH_RUN_BYTES = 512
};

/* Here an axis counts cells, and its strides are in bytes. */
typedef struct teff_patch {
    char *to;
    const char *from;
    teff_axis a, b; /* the destination's faster axis is first */
    int64_t cell;
} teff_patch;

/* At most `width` by `height` cells, from (a, b) on. */
static inline teff_patch teff_patch_part(const teff_patch *p, int64_t a, int64_t b, int64_t width,
                                         int64_t height) {
    return (teff_patch){p->to + a * p->a.to + b * p->b.to,
                        p->from + a * p->a.from + b * p->b.from,
                        {min64(width, p->a.extent - a), p->a.to, p->a.from},
                        {min64(height, p->b.extent - b), p->b.to, p->b.from},
                        p->cell};
}

/* Whether the destination is dense along `a`, and the source along `b`. */
static inline bool teff_patch_turns(const teff_patch *p) {
    return p->a.to == p->cell && p->b.from == p->cell;
}

void teff_patch_move(const teff_patch *p);

/* For one that turns. It goes by way of a buffer in cache, so that each cache line of both arrays
 * is touched once, whatever their strides do to the cache's sets. */
void teff_patch_stream(const teff_patch *p);
