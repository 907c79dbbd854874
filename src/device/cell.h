/* A reducer's value in registers. The reducer is a constant once these are inlined, so the loops
 * unroll and the words past the value's end disappear. */
#pragma once

#include "device/primitives.h"
#include "device/protocol.h"

#define TEFF_DEVICE_INLINE __attribute__((always_inline))
#define UNROLLED _Pragma("clang loop unroll(full)")
#define ROLLED _Pragma("clang loop unroll(disable)")

typedef struct cell {
    alignas(16) uint32_t word[TEFF_CELL_BYTES / 4];
} cell;

TEFF_INLINE int lane(void) { return (int)((unsigned)teff_gpu_thread() % TEFF_WARP); }
TEFF_INLINE int warp(void) { return (int)((unsigned)teff_gpu_thread() / TEFF_WARP); }

/* The same lanes, which came from teff_gpu_active(), as a mask that the assembler cannot take to be
 * uniform. After a loop of atomics they must be named so; docs/internals.md says why. */
TEFF_INLINE uint32_t after_loop(uint32_t lanes) { return lanes | 1U << lane(); }

TEFF_INLINE size_t cell_bytes(const teff_reducer *r) { return (size_t)teff_gpu_words(r) * 4; }

/* Each side is a cell, or an element of a packed array of cells. */
TEFF_INLINE void cell_copy(const teff_reducer *r, void *to, const void *from) {
    teff_copy_aligned(to, from, cell_bytes(r), 8);
}

TEFF_INLINE void cell_init(const teff_reducer *r, cell *c) {
    __builtin_memset(c, 0, cell_bytes(r));
    r->init(c);
}

/* Joins a stored value on the right. */
TEFF_INLINE void cell_join(const teff_reducer *r, cell *into, const void *next) {
    cell right;
    cell_copy(r, &right, next);
    r->join(into, &right);
}

/* For a value of any size. */
TEFF_INLINE void shuffle_bytes(uint32_t lanes, void *to, const void *from, size_t size,
                               int source) {
    for (size_t w = 0; w < (size + 3) / 4; w++) {
        const size_t at = 4 * w;
        uint32_t word = 0;
        __builtin_memcpy(&word, (const char *)from + at, size - at < 4 ? size - at : 4);
        word = teff_gpu_shuffle(lanes, word, source);
        __builtin_memcpy((char *)to + at, &word, size - at < 4 ? size - at : 4);
    }
}

TEFF_INLINE void cell_shuffle(const teff_reducer *r, cell *to, const cell *from, int source) {
    shuffle_bytes(TEFF_ALL_LANES, to, from, cell_bytes(r), source);
}

/* The cell of warp k in shared memory; k = TEFF_WARPS is the block's. */
TEFF_INLINE char *shared_cell(const teff_reducer *r, int k) {
    const uint32_t offset = TEFF_SHARED_HEADER + (uint32_t)k * (uint32_t)cell_bytes(r);
    return teff_gpu_shared() + offset;
}

TEFF_INLINE uint64_t tagged(uint32_t tag, uint32_t word) { return (uint64_t)tag << 32 | word; }

TEFF_INLINE void cell_send(const teff_reducer *r, uint64_t *to, uint32_t tag, const cell *value) {
    UNROLLED
    for (int w = 0; w < teff_gpu_words(r); w++)
        teff_gpu_store(to + w, tagged(tag, value->word[w]));
}

/* Returns the tag, or 0 if the words have different ones because they are being written. */
TEFF_INLINE uint32_t cell_receive(const teff_reducer *r, cell *value, const uint64_t *from) {
    uint32_t tag = 0;
    UNROLLED
    for (int w = 0; w < teff_gpu_words(r); w++) {
        const uint64_t word = teff_gpu_load(from + w);
        value->word[w] = (uint32_t)word;
        tag = w == 0 || tag == word >> 32 ? (uint32_t)(word >> 32) : 0;
    }
    return tag;
}
