/* What teff's rows share. */
#pragma once

#include "harness.h"
#include "work.h"

#include <teff/teff.h>

extern teff_space space;

/* Zeroed memory of the space that is freed at the end of its scope. */
#define ARRAY(T, name, count)                            \
    T *const name __attribute__((cleanup(free_array))) = \
        teff_alloc_array(space, #name, (size_t)(count), sizeof(T))
void free_array(const void *variable);

#define FETCH(pointer)                                                                       \
    (*(const __typeof__(*(pointer)) *)fetch((TEFF_VALUE_TYPE_OF(*(pointer))[1]){0}, pointer, \
                                            sizeof *(pointer)))
void *fetch(void *to, const void *from, size_t bytes);

static inline teff_range upto(int64_t n) { return teff_range(space, 0, n); }
