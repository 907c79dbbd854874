/* How a launch is cut up on the CPU. Leaves and tiles depend on nothing but the bounds and the
 * value's size, which is why results have the same bits for every thread count. */
#pragma once

#include "core/backend.h"

/* Iterations in a leaf of a reduction or scan at rank 1. */
int64_t teff_partition_leaf(const teff_job *job);

/* Listed from the fastest dimension to the slowest, as in the job. */
typedef struct teff_tiling {
    int64_t size[TEFF_BOX_MAX_RANK], count[TEFF_BOX_MAX_RANK];
    int64_t total;
    bool keeps_order; /* tile after tile is the order of a plain loop nest */
} teff_tiling;

/* For a box that is not empty. */
void teff_partition_box(const teff_job *job, int threads, teff_tiling *tiling);

int64_t teff_partition_tiles_in_leaf(const teff_job *job, const teff_tiling *tiling);

/* The bounds, in the order of the kernel's indices, of the tile `first` and of as many after it as
 * can be walked with it as one box. Returns how many those are, which is `most` at most. */
int64_t teff_partition_tiles(const teff_job *job, const teff_tiling *tiling, int64_t first,
                             int64_t most, int64_t *begin, int64_t *end);
