/* The steps that the GPU loop skeletons share. */
#pragma once

#include "device/cell.h"

/* Runs the iterations of a for or a reduce that fall to `thread` of this block. */
void teff_gpu_iterate(const teff_loop *loop, const teff_gpu_launch *launch, const void *args,
                      unsigned traits, int thread, void *value);

void teff_gpu_iterate_teams(const teff_loop *loop, const teff_gpu_launch *launch, const void *args,
                            void *value);

TEFF_INLINE int block_threads(const teff_loop *loop) {
    return loop->teams ? teff_gpu_threads() : TEFF_BLOCK;
}

/* *right = *left, then *right. Spoils *left. */
TEFF_INLINE void prepend(const teff_reducer *r, void *left, void *right) {
    r->join(left, right);
    __builtin_memcpy(right, left, r->size);
}

/* For the whole block. True in the block that gets here last, which then sees all that the others
 * wrote. */
bool teff_gpu_is_last_block(const teff_gpu_launch *launch);

/* For one thread, once it has seen all of the kernel's writes. */
void teff_gpu_deliver(const teff_reducer *reducer, const teff_gpu_launch *launch, unsigned traits,
                      const cell *result);

/* The same for the whole block, from memory to the mailbox. */
void teff_gpu_post(const teff_gpu_launch *launch, const void *value, uint32_t bytes,
                   unsigned traits);
