/* Conversions between 128-bit integers and floating types, which teffcc calls in place of casts. */
#include <math.h>
#include <teff/detail/base.h>

/* The top 64 bits, with the lowest set if any dropped bit is, round as the whole number does. */
static uint64_t top_bits(teff_uint128 x, int *dropped) {
    const uint64_t high = (uint64_t)(x >> 64);
    *dropped = high ? 64 - __builtin_clzll(high) : 0;
    return (uint64_t)(x >> *dropped) | ((x & (((teff_uint128)1 << *dropped) - 1)) != 0);
}

static teff_uint128 truncated(double magnitude) {
    const double high = trunc(magnitude * 0x1p-64);
    return (teff_uint128)(uint64_t)high << 64 | (uint64_t)(magnitude - high * 0x1p64);
}

#define DEFINE_CONVERSIONS(T, f)                                                               \
    T teff_from_uint128##f(const teff_uint128 *x), teff_from_int128##f(const teff_int128 *x);  \
    void teff_to_uint128##f(teff_uint128 *to, T x), teff_to_int128##f(teff_int128 *to, T x);   \
    T teff_from_uint128##f(const teff_uint128 *x) {                                            \
        int dropped;                                                                           \
        const T top = (T)top_bits(*x, &dropped);                                               \
        return scalbn##f(top, dropped);                                                        \
    }                                                                                          \
    T teff_from_int128##f(const teff_int128 *x) {                                              \
        const T magnitude = teff_from_uint128##f(                                              \
            &(teff_uint128){*x < 0 ? -(teff_uint128) * x : (teff_uint128) * x});               \
        return *x < 0 ? -magnitude : magnitude;                                                \
    }                                                                                          \
    void teff_to_uint128##f(teff_uint128 *to, T x) { *to = x < 1 ? 0 : truncated((double)x); } \
    void teff_to_int128##f(teff_int128 *to, T x) {                                             \
        *to = (teff_int128)(x < 0 ? -truncated(-(double)x) : truncated((double)x));            \
    }

DEFINE_CONVERSIONS(double, )
DEFINE_CONVERSIONS(float, f)
