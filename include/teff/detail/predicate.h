/* The kernels of a TEFF_PREDICATE. */
#pragma once

#include <teff/detail/array_macros.h>

typedef enum teff_search {
    TEFF_SEARCH_FIND,
    TEFF_SEARCH_COUNT,
    TEFF_SEARCH_MIN,
    TEFF_SEARCH_MAX,
    TEFF_SEARCH_KEEP,
    TEFF_SEARCH_DROP,
    TEFF_SEARCH_PARTITION
} teff_search;

/* Elements that are `stride` elements apart. */
typedef struct teff_strided {
    void *data;
    int64_t stride;
} teff_strided;

#define TEFF_ITEM(T, strided, i) (((__typeof__(T) *)(strided).data)[(i) * (strided).stride])

/* A partition fills a dense `to` with the matches from its start, and the others from its end. */
typedef struct teff_selection {
    teff_search how;
    teff_range range;
    void *result; /* the least teff_mark, or else a count as int64_t */
    teff_strided from, to;
} teff_selection;

/* A position's low bits, or else more than any: CPUs have no vector minimum of 64 bits. */
#define TEFF_MARKS ((int64_t)1 << 31)
TEFF_INLINE uint32_t teff_mark(bool matches, int64_t i) {
    return matches ? (uint32_t)i & INT32_MAX : UINT32_MAX;
}

/* Where a kept element goes. One that is dropped goes to NULL, or on a CPU to `spare`, since a
 * branch would be mispredicted. */
TEFF_INLINE void *teff_destination(bool is_kept, void *place, void *spare TEFF_UNUSED) {
#ifdef TEFF_DEVICE_PASS
    return is_kept ? place : NULL;
#else
    __asm__("" : "+r"(place), "+r"(spare)); /* or working out the place would justify a branch */
    void *const chosen = __builtin_expect_with_probability(is_kept, 1, 0.5) ? place : spare;
    if (!chosen)
        __builtin_unreachable();
    return chosen;
#endif
}

// clang-format off
#define TEFF_DEFINE_PREDICATE_(name, T, ...) \
    TEFF_DECLARE_CONTEXT_(name, __VA_ARGS__) \
    TEFF_CALLEE bool name##_teff_body(const __typeof__(T) TEFF_PP_FIRST(__VA_ARGS__) \
                                      TEFF_PP_EACH(TEFF_PARAMETER_, __VA_ARGS__)); \
    TEFF_CALLEE bool name##_teff_test(const name##_teff_context *teff_args TEFF_UNUSED, \
                                      teff_strided teff_from, int64_t teff_i) { \
        return name##_teff_body(TEFF_ITEM(T, teff_from, teff_i) \
                                TEFF_PP_EACH(TEFF_LOAD_, __VA_ARGS__)); \
    } \
    TEFF_REDUCE(name##_in_find_if, teff_i, TEFF_MIN(uint32_t), teff_first, \
                (name##_teff_context, arguments), (teff_strided, teff_from)) { \
        teff_min_update(teff_first, \
                        teff_mark(name##_teff_test(&arguments, teff_from, teff_i), teff_i)); \
    } \
    TEFF_REDUCE(name##_in_count_if, teff_i, TEFF_SUM(int64_t), teff_n, \
                (name##_teff_context, arguments), (teff_strided, teff_from)) { \
        *teff_n += name##_teff_test(&arguments, teff_from, teff_i); \
    } \
    TEFF_SCAN(name##_in_select, teff_i, TEFF_SUM(int64_t), teff_n, teff_last, \
              (name##_teff_context, arguments), (teff_strided, teff_from), \
              (teff_strided, teff_to), (bool, teff_keep)) { \
        const bool teff_is = name##_teff_test(&arguments, teff_from, teff_i) == teff_keep; \
        __typeof__(T) teff_spare, *teff_place; \
        if (teff_last && (teff_place = teff_destination(teff_is, &TEFF_ITEM(T, teff_to, *teff_n), \
                                                        &teff_spare))) \
            *teff_place = TEFF_ITEM(T, teff_from, teff_i); \
        *teff_n += teff_is; \
    } \
    TEFF_SCAN(name##_in_partition, teff_i, TEFF_SUM(int64_t), teff_n, teff_last, \
              (name##_teff_context, arguments), (teff_strided, teff_from), \
              (__typeof__(T) *, teff_to), (int64_t, teff_length)) { \
        const int64_t teff_is = name##_teff_test(&arguments, teff_from, teff_i); \
        if (teff_last) \
            teff_to[*teff_n + ((teff_is - 1) & (teff_length - 1 - teff_i))] = \
                TEFF_ITEM(T, teff_from, teff_i); \
        *teff_n += teff_is; \
    } \
    static teff_status name##_teff_launch(const void *teff_job, const void *teff_context) { \
        const teff_selection teff_s = *(const teff_selection *)teff_job; \
        const name##_teff_context *const teff_c = teff_context; \
        if (teff_s.how == TEFF_SEARCH_FIND) \
            return name##_in_find_if(teff_s.range, teff_s.result, *teff_c, teff_s.from); \
        if (teff_s.how == TEFF_SEARCH_COUNT) \
            return name##_in_count_if(teff_s.range, teff_s.result, *teff_c, teff_s.from); \
        if (teff_s.how == TEFF_SEARCH_PARTITION) \
            return name##_in_partition(teff_s.range, teff_s.result, *teff_c, teff_s.from, \
                                       teff_s.to.data, teff_s.range.end); \
        return name##_in_select(teff_s.range, teff_s.result, *teff_c, teff_s.from, teff_s.to, \
                                teff_s.how == TEFF_SEARCH_KEEP); \
    } \
    TEFF_DEFINE_BINDER_(name, T, predicate, __VA_ARGS__) \
    TEFF_CALLEE bool name##_teff_body(const __typeof__(T) TEFF_PP_FIRST(__VA_ARGS__) \
                                      TEFF_PP_EACH(TEFF_PARAMETER_, __VA_ARGS__))
// clang-format on
