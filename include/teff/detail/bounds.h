/* The order of numbers, and binary search by it. */
#pragma once

#include <teff/detail/types.h>
#include <teff/detail/view_type.h>

/* The search has no branch to speculate on, so a CPU is told both elements that may come next. */
#ifdef TEFF_DEVICE_PASS
#define TEFF_FETCH_AHEAD_(left, lower, distance) (void)0
#else
#define TEFF_FETCH_AHEAD_(left, lower, distance) \
    (left > 1024 ? __builtin_prefetch(lower), __builtin_prefetch(lower + distance) : (void)0)
#endif

#define TEFF_DEFINE_BOUND_(c, tag, T, ...)                                                  \
    TEFF_INLINE bool teff_before_##tag(T a, T b) { return !(a >= b) & (a == a); }           \
    TEFF_INLINE bool teff_same_##tag(T a, T b) { return (a == b) | ((a != a) & (b != b)); } \
    TEFF_INLINE int64_t teff_bound_##tag(teff_view_parts view, T value, bool upper) {       \
        const T *const items = (const T *)view.data;                                        \
        int64_t first = 0, offset = 0;                                                      \
        for (int64_t left = view.dim[0].extent; left > 0; left >>= 1) {                     \
            const int64_t half = left >> 1, skip = left - half;                             \
            const T x = items[offset + half * view.dim[0].stride];                          \
            TEFF_FETCH_AHEAD_(left, items + offset + (half >> 1) * view.dim[0].stride,      \
                              skip * view.dim[0].stride);                                   \
            const bool passed =                                                             \
                upper ? !teff_before_##tag(value, x) : teff_before_##tag(x, value);         \
            first += passed ? skip : 0;                                                     \
            offset += passed ? skip * view.dim[0].stride : 0;                               \
        }                                                                                   \
        return first;                                                                       \
    }

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wfloat-equal"
TEFF_REAL_TYPES(TEFF_DEFINE_BOUND_, ~)
#pragma GCC diagnostic pop
