/* Integer helpers for sizes and counts. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline int64_t min64(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t max64(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t clamp64(int64_t x, int64_t low, int64_t high) {
    return max64(low, min64(x, high));
}

/* For a >= 0 and b > 0. Cannot overflow. */
static inline int64_t divide_up(int64_t a, int64_t b) { return a / b + (a % b != 0); }

/* A power of two within a factor of 1.5 of the square root. */
static inline int64_t rough_root(int64_t n) {
    return (int64_t)1 << (64 - __builtin_clzll((uint64_t)n | 1)) / 2;
}

static inline size_t round_up(size_t size, size_t multiple) {
    return (size + multiple - 1) / multiple * multiple;
}

static inline bool overlap(const void *a, const void *b, size_t bytes) {
    return (uintptr_t)a - (uintptr_t)b < bytes || (uintptr_t)b - (uintptr_t)a < bytes;
}
