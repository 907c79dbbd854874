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

/* A position's low bits, under a top bit that is set unless it matches. CPUs have no vector minimum
 * of 64 bits, and clang does not vectorise the minimum of a conditional. */
#define TEFF_MARKS ((int64_t)1 << 31)
TEFF_INLINE uint32_t teff_mark(bool matches, int64_t i) {
    return ((uint32_t)i & INT32_MAX) | (uint32_t)!matches << 31;
}

/* A GPU selects an element at a time. A CPU tests a strip with vectors and then visits the bits
 * that are set, so it mispredicts once for each strip. */
enum { TEFF_HOST_STRIP = 64 };

#ifdef TEFF_DEVICE_PASS
enum { TEFF_SELECT_STRIP = 1 };
#else
enum { TEFF_SELECT_STRIP = TEFF_HOST_STRIP };
#endif

/* Of larger elements a GPU writes the positions, as int64_t, for a gather to follow. */
enum { TEFF_SELECT_COPIED_BYTES = 32 };

/* Always a constant, so inlining specialises the code below. */
typedef struct teff_selector {
    size_t size;
    bool (*test)(const void *context, teff_strided from, int64_t i);
    void (*copy)(teff_strided to, int64_t place, teff_strided from, int64_t i);
} teff_selector;

typedef struct teff_selecting {
    teff_strided from, to;
    int64_t length;
    bool keeps; /* the matches, and not the others */
} teff_selecting;

/* A bit for each of a strip's bytes, which are 0 or 1. */
TEFF_INLINE uint64_t teff_bits_of_flags(const uint8_t *flags) {
    uint64_t bits = 0;
#if defined(__x86_64__) && !defined(TEFF_DEVICE_PASS)
    typedef char bytes __attribute__((vector_size(16)));
#pragma GCC unroll 4
    for (int k = 0; k < TEFF_HOST_STRIP; k += 16) {
        bytes sixteen;
        __builtin_memcpy(&sixteen, flags + k, sizeof sixteen);
        bits |= (uint64_t)(uint32_t)__builtin_ia32_pmovmskb128(-sixteen) << k;
    }
#else
    for (int k = 0; k < TEFF_HOST_STRIP; k += 8) {
        uint64_t eight;
        __builtin_memcpy(&eight, flags + k, sizeof eight);
        bits |= eight * 0x0102040810204080U >> 56 << k;
    }
#endif
    return bits;
}

TEFF_INLINE void teff_select(const teff_selector *s, const void *context, const teff_selecting *job,
                             int64_t strip, int64_t *kept, bool final) {
    const int64_t first = strip * TEFF_SELECT_STRIP;
    if (TEFF_SELECT_STRIP == 1) {
        const bool is_kept = s->test(context, job->from, first) == job->keeps;
        if (final && is_kept && s->size > TEFF_SELECT_COPIED_BYTES)
            TEFF_ITEM(int64_t, job->to, *kept) = first;
        else if (final && is_kept)
            s->copy(job->to, *kept, job->from, first);
        *kept += is_kept;
        return;
    }
    const int64_t count =
        job->length - first < TEFF_HOST_STRIP ? job->length - first : TEFF_HOST_STRIP;
    uint8_t flags[TEFF_HOST_STRIP] = {0};
    int found = 0;
    const uint8_t drops = !job->keeps; /* gcc does not vectorise a comparison of bools */
    if (job->from.stride == 1)
        for (int64_t k = 0; k < count; k++)
            found += flags[k] =
                (uint8_t)(s->test(context, (teff_strided){job->from.data, 1}, first + k) ^ drops);
    else
        for (int64_t k = 0; k < count; k++)
            found += flags[k] = (uint8_t)(s->test(context, job->from, first + k) ^ drops);
    int64_t place = *kept;
    const uint64_t bits = final ? teff_bits_of_flags(flags) : 0;
    /* If most are kept, all up to the last of them are copied, and the others written over. */
    if (__builtin_popcountll(bits) > TEFF_HOST_STRIP * 3 / 4 && job->from.stride == 1 &&
        job->to.stride == 1)
#pragma GCC unroll 4
        for (int64_t k = 0; k < TEFF_HOST_STRIP - __builtin_clzll(bits); place += flags[k++])
            s->copy((teff_strided){job->to.data, 1}, place, (teff_strided){job->from.data, 1},
                    first + k);
    else
        for (uint64_t rest = bits; rest; rest &= rest - 1)
            s->copy(job->to, place++, job->from, first + __builtin_ctzll(rest));
    *kept = final ? place : *kept + found;
}

TEFF_INLINE teff_range teff_strips_to_select(teff_range all) {
    if (teff_space_is_host(all.space))
        all.end = (all.end + TEFF_HOST_STRIP - 1) / TEFF_HOST_STRIP;
    return all;
}

// clang-format off
#define TEFF_DEFINE_PREDICATE_(name, T, ...) \
    TEFF_DECLARE_CONTEXT_(name, __VA_ARGS__) \
    TEFF_CALLEE bool name##_teff_body(const __typeof__(T) TEFF_PP_FIRST(__VA_ARGS__) \
                                      TEFF_PP_EACH(TEFF_PARAMETER_, __VA_ARGS__)); \
    TEFF_CALLEE bool name##_teff_test(const void *teff_context, teff_strided teff_from,            \
                                      int64_t teff_i) {                                            \
        const name##_teff_context *const teff_args TEFF_UNUSED = teff_context;                     \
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
    TEFF_CALLEE void name##_teff_copy(teff_strided teff_to, int64_t teff_at,                       \
                                      teff_strided teff_from, int64_t teff_i) {                    \
        TEFF_ITEM(T, teff_to, teff_at) = TEFF_ITEM(T, teff_from, teff_i);                          \
    }                                                                                              \
    static const teff_selector name##_teff_selector = {sizeof(T), name##_teff_test,                \
                                                       name##_teff_copy};                          \
    TEFF_SCAN(name##_in_select, teff_i, TEFF_SUM(int64_t), teff_n, teff_last,                      \
              (name##_teff_context, arguments), (teff_selecting, teff_job)) {                      \
        teff_select(&name##_teff_selector, &arguments, &teff_job, teff_i, teff_n, teff_last);      \
    }                                                                                              \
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
        return name##_in_select(teff_strips_to_select(teff_s.range), teff_s.result, *teff_c,       \
                                (teff_selecting){teff_s.from, teff_s.to, teff_s.range.end,         \
                                                 teff_s.how == TEFF_SEARCH_KEEP});                 \
    } \
    TEFF_DEFINE_BINDER_(name, T, predicate, __VA_ARGS__) \
    TEFF_CALLEE bool name##_teff_body(const __typeof__(T) TEFF_PP_FIRST(__VA_ARGS__) \
                                      TEFF_PP_EACH(TEFF_PARAMETER_, __VA_ARGS__))
// clang-format on
