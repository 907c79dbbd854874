/* Streaming stores on the CPU, which save reading lines that are about to be overwritten. */
#pragma once

#include "core/arithmetic.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { TEFF_LINE = 64 };

/* `to` is the start of a line. */
static inline void teff_stream_line(char *to, const char *from) {
#ifdef __SSE2__
    for (size_t k = 0; k < TEFF_LINE; k += sizeof(__m128i))
        _mm_stream_si128((void *)(to + k), _mm_loadu_si128((const void *)(from + k)));
#else
    memcpy(to, from, TEFF_LINE);
#endif
}

/* Orders them before later stores, as plain ones are. */
static inline void teff_end_streams(void) {
#ifdef __SSE2__
    _mm_sfence();
#endif
}
