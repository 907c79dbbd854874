/* Large blocks that were freed lately. Using one again saves its page faults, which cost several
 * times what most algorithms do with a temporary. Thread safe. */
#pragma once

#include <stddef.h>

typedef struct teff_block {
    char *start;
    size_t bytes;
} teff_block;

typedef void teff_block_disposer(teff_block block);

/* A block of exactly this size, or else nullptr once all the others are disposed of, so that no
 * new block is mapped while spares are held. */
char *teff_spares_take(size_t bytes, teff_block_disposer *dispose);

/* Keeps the block, or disposes of it. */
void teff_spares_give(teff_block block, teff_block_disposer *dispose);
