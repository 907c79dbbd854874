/* The order of numbers, and binary search by it. */
#pragma once

#include <teff/detail/types.h>
#include <teff/detail/view_type.h>

#define TEFF_DEFINE_BOUND_(c, tag, T, ...)                                                     \
    TEFF_INLINE bool teff_before_##tag(T a, T b) { return !(a >= b) & (a == a); }              \
    TEFF_INLINE bool teff_same_##tag(T a, T b) { return (a == b) | ((a != a) & (b != b)); }    \
    TEFF_INLINE int64_t teff_bound_##tag(teff_view view, T value, bool upper) {                \
        int64_t first = 0;                                                                     \
        for (int64_t left = view.dim[0].extent; left > 0; left /= 2) {                         \
            const T x =                                                                        \
                ((const T *)(const void *)view.data)[(first + left / 2) * view.dim[0].stride]; \
            first += (upper ? !teff_before_##tag(value, x) : teff_before_##tag(x, value))      \
                         ? left - left / 2                                                     \
                         : 0;                                                                  \
        }                                                                                      \
        return first;                                                                          \
    }

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wfloat-equal"
TEFF_REAL_TYPES(TEFF_DEFINE_BOUND_, ~)
#pragma GCC diagnostic pop
