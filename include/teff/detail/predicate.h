/* The kernels of a TEFF_PREDICATE. */
#pragma once

#include <teff/detail/array_macros.h>

typedef enum teff_search {
    TEFF_SEARCH_FIND,
    TEFF_SEARCH_COUNT,
    TEFF_SEARCH_MIN,
    TEFF_SEARCH_MAX,
    TEFF_SEARCH_SELECT
} teff_search;

/* Elements that are `stride` elements apart. */
typedef struct teff_strided {
    void *data;
    int64_t stride;
} teff_strided;
#define TEFF_ITEM(T, strided, i) (((__typeof__(T) *)(strided).data)[(i) * (strided).stride])

/* Selecting sends each element to the next place in `yes` or `no`, unless that is NULL. */
typedef struct teff_selection {
    teff_search how;
    teff_range range;
    int64_t *result; /* a position or INT64_MAX, or else how many match */
    teff_strided from, yes, no;
} teff_selection;

// clang-format off
#define TEFF_DEFINE_PREDICATE_(name, T, ...)                                                       \
    TEFF_DECLARE_CONTEXT_(name, __VA_ARGS__)                                                       \
    TEFF_CALLEE bool name##_teff_body(const __typeof__(T) TEFF_PP_FIRST(__VA_ARGS__)               \
                                      TEFF_PP_EACH(TEFF_PARAMETER_, __VA_ARGS__));                 \
    TEFF_CALLEE bool name##_teff_test(const name##_teff_context *teff_args TEFF_UNUSED,            \
                                      teff_strided teff_from, int64_t teff_i) {                    \
        return name##_teff_body(TEFF_ITEM(T, teff_from, teff_i)                                    \
                                TEFF_PP_EACH(TEFF_LOAD_, __VA_ARGS__));                            \
    }                                                                                              \
    TEFF_REDUCE(name##_in_find_if, teff_i, TEFF_MIN(int64_t), teff_first,                          \
                (name##_teff_context, arguments), (teff_strided, teff_from)) {                     \
        teff_min_update(teff_first,                                                                \
                        name##_teff_test(&arguments, teff_from, teff_i) ? teff_i : INT64_MAX);     \
    }                                                                                              \
    TEFF_REDUCE(name##_in_count_if, teff_i, TEFF_SUM(int64_t), teff_n,                             \
                (name##_teff_context, arguments), (teff_strided, teff_from)) {                     \
        *teff_n += name##_teff_test(&arguments, teff_from, teff_i);                                \
    }                                                                                              \
    TEFF_SCAN(name##_in_select, teff_i, TEFF_SUM(int64_t), teff_n, teff_last,                      \
              (name##_teff_context, arguments), (teff_strided, teff_from),                         \
              (teff_strided, teff_yes), (teff_strided, teff_no)) {                                 \
        const bool teff_is = name##_teff_test(&arguments, teff_from, teff_i);                      \
        __typeof__(T) teff_spare, *teff_to;                                                        \
        if (teff_last && (teff_to = teff_destination(teff_is, teff_i, *teff_n, teff_yes, teff_no,  \
                                                     sizeof teff_spare, &teff_spare)))             \
            *teff_to = TEFF_ITEM(T, teff_from, teff_i);                                            \
        *teff_n += teff_is;                                                                        \
    }                                                                                              \
    static teff_status name##_teff_launch(const void *teff_job, const void *teff_context) {        \
        const teff_selection *const teff_s = teff_job;                                             \
        const name##_teff_context *const teff_c = teff_context;                                    \
        return teff_s->how == TEFF_SEARCH_SELECT                                                   \
            ? name##_in_select(teff_s->range, teff_s->result, *teff_c, teff_s->from, teff_s->yes,  \
                               teff_s->no)                                                         \
            : (teff_s->how == TEFF_SEARCH_FIND ? name##_in_find_if : name##_in_count_if)(          \
                  teff_s->range, teff_s->result, *teff_c, teff_s->from);                           \
    }                                                                                              \
    TEFF_DEFINE_BINDER_(name, T, predicate, __VA_ARGS__)                                           \
    TEFF_CALLEE bool name##_teff_body(const __typeof__(T) TEFF_PP_FIRST(__VA_ARGS__)               \
                                      TEFF_PP_EACH(TEFF_PARAMETER_, __VA_ARGS__))
// clang-format on

/* Where element i goes, after `matches` that match. One that is dropped goes to NULL, or on a CPU
 * to `spare`, since a branch would be mispredicted. */
TEFF_INLINE void *teff_destination(bool is_match, int64_t i, int64_t matches, teff_strided yes,
                                   teff_strided no, size_t size, void *spare TEFF_UNUSED) {
    const uintptr_t if_so = (uintptr_t)yes.data + (size_t)(matches * yes.stride) * size,
                    if_not = (uintptr_t)no.data + (size_t)((i - matches) * no.stride) * size;
#ifdef TEFF_DEVICE_PASS
    const uintptr_t chosen = is_match ? if_so : if_not; /* an absent side has a stride of 0 */
#else
    const uintptr_t a = yes.data ? if_so : (uintptr_t)spare,
                    b = no.data ? if_not : (uintptr_t)spare;
    uintptr_t mask = -(uintptr_t)is_match;
    __asm__("" : "+r"(mask));
    const uintptr_t chosen = b ^ ((a ^ b) & mask);
    if (!chosen)
        __builtin_unreachable();
#endif
    return (void *)chosen; // NOLINT(performance-no-int-to-ptr)
}
