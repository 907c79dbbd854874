/* The built-in reducers' functions, and how macros pass a reducer around: as the tuple
 * (value type, init, join, op, exact, is array). `op` is the teff_operation that the join is, and
 * `exact` says that no grouping changes the result. */
#pragma once

#include <teff/detail/operations.h>
#include <teff/detail/preprocessor.h>
#include <teff/detail/types.h>

#define TEFF_TUPLE_FOR_(list, T, V, init, join, op, exact) \
    (__typeof__(V), TEFF_BY_TYPE(list, init, (T)0), TEFF_BY_TYPE(list, join, (T)0), op, exact, 0)
#define TEFF_BUILT_IN_(list, T, init, join, op) \
    TEFF_TUPLE_FOR_(list, T, T, init, join, op, TEFF_IS_INTEGER((T)0))
#define TEFF_BUILT_IN_STRUCT_(T, value, init, join, exact)                                         \
    TEFF_TUPLE_FOR_(TEFF_REAL_TYPES, T, *TEFF_POINTER_BY_TYPE(TEFF_REAL_TYPES, value, (T)0), init, \
                    join, TEFF_OP_JOIN, exact)

#define TEFF_REDUCER_TUPLE_(r) TEFF_PP_IF(TEFF_PP_IS_TUPLE(r))(TEFF_PP_OPEN, TEFF_REDUCER_NAMED_)(r)
#define TEFF_REDUCER_NAMED_(name) \
    (name##_teff_type, name##_teff_init, name##_teff_join, TEFF_OP_JOIN, 0, 0)
#define TEFF_REDUCER_PART_(part, r) TEFF_REDUCER_APPLY_(part, TEFF_REDUCER_TUPLE_(r))
#define TEFF_REDUCER_APPLY_(part, tuple) part tuple
#define TEFF_REDUCER_TYPE_(V, init, join, op, exact, array) V
#define TEFF_REDUCER_IS_ARRAY_(V, init, join, op, exact, array) array
#define TEFF_REDUCER_FIELDS_(V, init, join, op, exact, array) \
    {sizeof(V), _Alignof(V), init, join, exact, array, op}
#define TEFF_ARRAY_(tuple) TEFF_ARRAY_OF_ tuple
#define TEFF_ARRAY_OF_(V, init, join, op, exact, array) (V, init, join, op, exact, 1)

typedef struct teff_reducer {
    size_t size, align;
    void (*init)(void *value);
    void (*join)(void *into, const void *next);
    bool exact, is_array;
    teff_operation op;
} teff_reducer;

#define TEFF_DEFINE_INIT_(name, T, identity) \
    TEFF_CALLEE void name(void *value) { *(T *)value = (T)(identity); }

/* `joined` is an expression in a and b. */
#define TEFF_DEFINE_JOIN_(name, T, joined)                \
    TEFF_CALLEE void name(void *into, const void *next) { \
        const T a = *(T *)into, b = *(const T *)next;     \
        *(T *)into = (T)(joined);                         \
    }

/* Integer joins wrap, since a partial result may overflow where the serial loop would not. */
#define TEFF_DEFINE_ARITHMETIC_(c, tag, T, W, lowest, highest)            \
    TEFF_DEFINE_INIT_(teff_zero_##tag, T, 0)                              \
    TEFF_DEFINE_INIT_(teff_one_##tag, T, 1)                               \
    TEFF_CALLEE void teff_sum_join_##tag(void *into, const void *next) {  \
        const W sum = (W)(*(T *)into) + (W)(*(const T *)next);            \
        *(T *)into = (T)sum;                                              \
    }                                                                     \
    TEFF_CALLEE void teff_prod_join_##tag(void *into, const void *next) { \
        const W product = (W)(*(T *)into) * (W)(*(const T *)next);        \
        *(T *)into = (T)product;                                          \
    }

#define TEFF_DEFINE_BITWISE_(c, tag, T, W, lowest, highest) \
    TEFF_DEFINE_INIT_(teff_all_bits_##tag, T, -1)           \
    TEFF_DEFINE_JOIN_(teff_band_join_##tag, T, a &b)        \
    TEFF_DEFINE_JOIN_(teff_bor_join_##tag, T, a | b)        \
    TEFF_DEFINE_JOIN_(teff_bxor_join_##tag, T, a ^ b)

/* One of min and max. A located value is empty while it is the identity; teff_real tells that
 * from a true candidate that has the identity's value at index -1. */
#define TEFF_DEFINE_EXTREME_(name, tag, T, beats, identity)                                        \
    TEFF_INLINE void teff_##name##_update_##tag(T *into, T x) {                                    \
        *into = x beats * into ? x : *into;                                                        \
    }                                                                                              \
    TEFF_DEFINE_JOIN_(teff_##name##_join_##tag, T, ((b beats a) | (a != a)) ? b : a)               \
    TEFF_CALLEE void teff_##name##loc_init_##tag(void *value) {                                    \
        *(teff_located_##tag *)value = (teff_located_##tag){identity, -1, false};                  \
    }                                                                                              \
    TEFF_INLINE bool teff_##name##loc_is_empty_##tag(const teff_located_##tag *v) {                \
        return v->index == -1 && v->value == (identity) && !v->teff_real;                          \
    }                                                                                              \
    TEFF_INLINE void teff_##name##loc_update_##tag(teff_located_##tag *into, T x, int64_t index) { \
        if (__builtin_expect(x beats## = into->value, 0) &&                                        \
            (x beats into->value || index < into->index || teff_##name##loc_is_empty_##tag(into))) \
            *into = (teff_located_##tag){x, index, true};                                          \
    }                                                                                              \
    TEFF_CALLEE void teff_##name##loc_join_##tag(void *into, const void *next) {                   \
        teff_located_##tag *a = (teff_located_##tag *)into;                                        \
        const teff_located_##tag *b = (const teff_located_##tag *)next;                            \
        if (a->value != a->value)                                                                  \
            teff_##name##loc_init_##tag(a);                                                        \
        if (!teff_##name##loc_is_empty_##tag(b))                                                   \
            teff_##name##loc_update_##tag(a, b->value, b->index);                                  \
    }

/* A struct V that holds both extremes. */
#define TEFF_DEFINE_BOTH_(name, tag, V, min_init, max_init, min_join, max_join) \
    TEFF_CALLEE void teff_##name##_init_##tag(void *value) {                    \
        min_init##tag(&((V *)value)->min);                                      \
        max_init##tag(&((V *)value)->max);                                      \
    }                                                                           \
    TEFF_CALLEE void teff_##name##_join_##tag(void *into, const void *next) {   \
        min_join##tag(&((V *)into)->min, &((const V *)next)->min);              \
        max_join##tag(&((V *)into)->max, &((const V *)next)->max);              \
    }

#define TEFF_DEFINE_ORDERED_(c, tag, T, W, lowest, highest)                                        \
    typedef struct {                                                                               \
        T min, max;                                                                                \
    } teff_minmax_##tag;                                                                           \
    typedef struct {                                                                               \
        T value;                                                                                   \
        int64_t index;                                                                             \
        bool teff_real;                                                                            \
    } teff_located_##tag;                                                                          \
    typedef struct {                                                                               \
        teff_located_##tag min, max;                                                               \
    } teff_minmaxloc_##tag;                                                                        \
    TEFF_DEFINE_INIT_(teff_lowest_##tag, T, lowest)                                                \
    TEFF_DEFINE_INIT_(teff_highest_##tag, T, highest)                                              \
    TEFF_DEFINE_JOIN_(teff_land_join_##tag, T, a != 0 && b != 0)                                   \
    TEFF_DEFINE_JOIN_(teff_lor_join_##tag, T, a != 0 || b != 0)                                    \
    TEFF_DEFINE_EXTREME_(min, tag, T, <, highest)                                                  \
    TEFF_DEFINE_EXTREME_(max, tag, T, >, lowest)                                                   \
    TEFF_DEFINE_BOTH_(minmax, tag, teff_minmax_##tag, teff_highest_, teff_lowest_, teff_min_join_, \
                      teff_max_join_)                                                              \
    TEFF_DEFINE_BOTH_(minmaxloc, tag, teff_minmaxloc_##tag, teff_minloc_init_, teff_maxloc_init_,  \
                      teff_minloc_join_, teff_maxloc_join_)                                        \
    TEFF_INLINE void teff_minmax_update_##tag(teff_minmax_##tag *into, T x) {                      \
        teff_min_update_##tag(&into->min, x);                                                      \
        teff_max_update_##tag(&into->max, x);                                                      \
    }                                                                                              \
    TEFF_INLINE void teff_minmaxloc_update_##tag(teff_minmaxloc_##tag *into, T x, int64_t index) { \
        teff_minloc_update_##tag(&into->min, x, index);                                            \
        teff_maxloc_update_##tag(&into->max, x, index);                                            \
    }

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wfloat-equal"
TEFF_ARITHMETIC_TYPES(TEFF_DEFINE_ARITHMETIC_, ~)
TEFF_INTEGER_TYPES(TEFF_DEFINE_BITWISE_, ~)
TEFF_REAL_TYPES(TEFF_DEFINE_ORDERED_, ~)
#pragma GCC diagnostic pop
