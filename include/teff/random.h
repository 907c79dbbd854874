/* Random numbers, by Random123's Philox4x32-10. A stream is named by a seed and an index, so there
 * is no pool and no lock: each iteration makes its own. Integer and uniform draws are the same on
 * every space; normal ones differ by the rounding of log, sin and cos. */
#pragma once

/* Random123's vector and AES code is not used, and would slow every build. */
#ifndef R123_USE_SSE
#define R123_USE_SSE 0
#define R123_USE_SSE4_1 0
#define R123_USE_SSE4_2 0
#define R123_USE_AES_NI 0
#endif
#include <Random123/philox.h>
#include <teff/detail/operations.h>
#include <teff/view_copy.h>

/* The members are private. A stream has 2^65 draws of 64 bits. */
typedef struct teff_random {
    uint64_t seed, index, block, word;
    double normal;
    bool has_word, has_normal;
} teff_random;

TEFF_INLINE teff_random teff_random_stream(uint64_t seed, uint64_t index) {
    return (teff_random){seed, index, 0, 0, 0, false, false};
}

/* Philox has the seed as its key, and the block and the index as its counter, low halves first. */
TEFF_INLINE uint64_t teff_random_bits(teff_random *r) {
    r->has_word = !r->has_word;
    if (!r->has_word)
        return r->word;
    const philox4x32_ctr_t counter = {{(uint32_t)r->block, (uint32_t)(r->block >> 32),
                                       (uint32_t)r->index, (uint32_t)(r->index >> 32)}};
    const philox4x32_key_t key = {{(uint32_t)r->seed, (uint32_t)(r->seed >> 32)}};
    const philox4x32_ctr_t drawn = philox4x32_R(10, counter, key);
    r->block++;
    r->word = (uint64_t)drawn.v[3] << 32 | drawn.v[2];
    return (uint64_t)drawn.v[1] << 32 | drawn.v[0];
}

/* In [0, 1), from a draw's top 52 or 24 bits. */
TEFF_INLINE double teff_random_uniform(teff_random *r) {
    const uint64_t bits = teff_random_bits(r) >> 12 | (uint64_t)0x3ff << 52;
    double one_to_two;
    __builtin_memcpy(&one_to_two, &bits, sizeof bits);
    return one_to_two - 1;
}

TEFF_INLINE float teff_random_uniform_float(teff_random *r) {
    return (float)(int32_t)(teff_random_bits(r) >> 40) / 16777216.0F;
}

/* In [low, high). It is fused, so that every space rounds alike. */
TEFF_INLINE double teff_random_between(teff_random *r, double low, double high) {
    const double x = __builtin_fma(high - low, teff_random_uniform(r), low);
    return x < high ? x : low;
}

TEFF_INLINE float teff_random_between_float(teff_random *r, float low, float high) {
    const float x = __builtin_fmaf(high - low, teff_random_uniform_float(r), low);
    return x < high ? x : low;
}

/* In [0, bound), with no bias, by Lemire's method. A bound of 0 gives 0. */
TEFF_INLINE uint64_t teff_random_below(teff_random *r, uint64_t bound) {
    teff_uint128 scaled;
    do
        scaled = (teff_uint128)teff_random_bits(r) * bound;
    while ((uint64_t)scaled < bound && (uint64_t)scaled < -bound % bound);
    return (uint64_t)(scaled >> 64);
}

/* Of mean 0 and deviation 1. Two draws give two of these, by the method of Box and Muller. */
TEFF_INLINE double teff_random_normal(teff_random *r) {
    r->has_normal = !r->has_normal;
    if (!r->has_normal)
        return r->normal;
    const double radius = __builtin_sqrt(-2 * __builtin_log(1 - teff_random_uniform(r)));
    const double angle = 6.283185307179586 * teff_random_uniform(r);
    r->normal = radius * __builtin_sin(angle);
    return radius * __builtin_cos(angle);
}

/* Fill a view of float or double, of any rank, with the successive draws of
 * teff_random_stream(seed, 0): teff_random_between or its float form, and mean + deviation *
 * teff_random_normal. Elements are taken in row-major order, whatever the layout. They are
 * submitted as kernels are. */
#define teff_fill_uniform(view, seed, low, high)                                               \
    teff_random_fill(                                                                          \
        TEFF_FILLED_(view, TEFF_IS_REAL_(view), "this takes a view of float or double"), seed, \
        false, low, high)
#define teff_fill_normal(view, seed, mean, deviation)                                          \
    teff_random_fill(                                                                          \
        TEFF_FILLED_(view, TEFF_IS_REAL_(view), "this takes a view of float or double"), seed, \
        true, mean, deviation)

/* Likewise for integers of up to 64 bits. Element p is low + teff_random_below(high - low) from the
 * stream (seed, p). */
#define teff_fill_integers(view, seed, low, high)                                     \
    teff_random_fill_integers(                                                        \
        TEFF_FILLED_(view, TEFF_IS_INTEGER(*(view).data) && sizeof *(view).data <= 8, \
                     "this takes a view of integers of up to 64 bits"),               \
        TEFF_TYPE_OF_(*(view).data), seed, low, high)

/* The functions behind the macros. */
TEFF_API teff_status teff_random_fill(teff_view view, uint64_t seed, bool normal, double a,
                                      double b);
TEFF_API teff_status teff_random_fill_integers(teff_view view, teff_type type, uint64_t seed,
                                               teff_int128 low, teff_int128 high);

#define TEFF_IS_REAL_(view) _Generic(*(view).data, float: 1, double: 1, default: 0)
#define TEFF_FILLED_(view, suits, message)                                                     \
    ((void)(TEFF_REQUIRE_(suits, message) + TEFF_REQUIRE_WRITABLE_(TEFF_VALUE_TYPE_OF(view))), \
     teff_view_erase(view))
