/* The order of numbers, and binary search by it. */
#pragma once

#include <teff/detail/types.h>
#include <teff/detail/view_type.h>

/* The search has no branch to speculate on, so a CPU is told both elements that may come next. It
 * also gets a shorter loop for dense arrays. */
#ifdef TEFF_DEVICE_PASS
#define TEFF_FETCH_AHEAD_(left, lower, distance) (void)0
#define TEFF_SEARCHES_DENSELY_(stride) false
#define TEFF_KEEP_MASK_(mask) (void)0
#else
#define TEFF_FETCH_AHEAD_(left, lower, distance) \
    (left > 1024 ? __builtin_prefetch(lower), __builtin_prefetch(lower + distance) : (void)0)
#define TEFF_SEARCHES_DENSELY_(stride) (stride == 1)
#define TEFF_KEEP_MASK_(mask) __asm__("" : "+r"(mask)) /* or clang would branch after all */
#endif

#define TEFF_DEFINE_BOUND_(c, tag, T, ...)                                                     \
    TEFF_INLINE bool teff_before_##tag(T a, T b) { return !(a >= b) & (a == a); }              \
    TEFF_INLINE bool teff_same_##tag(T a, T b) { return (a == b) | ((a != a) & (b != b)); }    \
    TEFF_INLINE int64_t teff_bound_among_##tag(const T *items, int64_t length, int64_t stride, \
                                               T value, bool upper) {                          \
        int64_t first = 0, offset = 0;                                                         \
        for (int64_t left = length; left > 0; left >>= 1) {                                    \
            const int64_t half = left >> 1, skip = left - half;                                \
            const T x = items[offset + half * stride];                                         \
            TEFF_FETCH_AHEAD_(left, items + offset + (half >> 1) * stride, skip * stride);     \
            int64_t passed =                                                                   \
                -(upper ? !teff_before_##tag(value, x) : teff_before_##tag(x, value));         \
            TEFF_KEEP_MASK_(passed);                                                           \
            first += passed & skip;                                                            \
            offset += passed & skip * stride;                                                  \
        }                                                                                      \
        return stride == 1 ? offset : first;                                                   \
    }                                                                                          \
    TEFF_INLINE int64_t teff_bound_##tag(teff_view_parts view, T value, bool upper) {          \
        const T *const items = (const T *)view.data;                                           \
        const teff_dimension dim = view.dim[0];                                                \
        return TEFF_SEARCHES_DENSELY_(dim.stride)                                              \
                   ? teff_bound_among_##tag(items, dim.extent, 1, value, upper)                \
                   : teff_bound_among_##tag(items, dim.extent, dim.stride, value, upper);      \
    }

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wfloat-equal"
TEFF_REAL_TYPES(TEFF_DEFINE_BOUND_, ~)
#pragma GCC diagnostic pop
