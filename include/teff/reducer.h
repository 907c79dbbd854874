/* Reducers: a value type, its identity and a join. A reduction needs the join to be associative
 * and commutative, a scan only associative. */
#pragma once

#include <teff/detail/preprocessor.h>
#include <teff/detail/reducers.h>

/* For any arithmetic type. */
#define TEFF_SUM(T) \
    TEFF_BUILT_IN_(TEFF_ARITHMETIC_TYPES, T, teff_zero_, teff_sum_join_, TEFF_OP_ADD)
#define TEFF_PROD(T) \
    TEFF_BUILT_IN_(TEFF_ARITHMETIC_TYPES, T, teff_one_, teff_prod_join_, TEFF_OP_MUL)

/* For any type but the complex ones. Min and max start from infinity or the integer limit. */
#define TEFF_MIN(T) TEFF_BUILT_IN_(TEFF_REAL_TYPES, T, teff_highest_, teff_min_join_, TEFF_OP_MIN)
#define TEFF_MAX(T) TEFF_BUILT_IN_(TEFF_REAL_TYPES, T, teff_lowest_, teff_max_join_, TEFF_OP_MAX)
#define TEFF_LAND(T) TEFF_BUILT_IN_(TEFF_REAL_TYPES, T, teff_one_, teff_land_join_, TEFF_OP_JOIN)
#define TEFF_LOR(T) TEFF_BUILT_IN_(TEFF_REAL_TYPES, T, teff_zero_, teff_lor_join_, TEFF_OP_JOIN)

/* For integers. */
#define TEFF_BAND(T) \
    TEFF_BUILT_IN_(TEFF_INTEGER_TYPES, T, teff_all_bits_, teff_band_join_, TEFF_OP_AND)
#define TEFF_BOR(T) TEFF_BUILT_IN_(TEFF_INTEGER_TYPES, T, teff_zero_, teff_bor_join_, TEFF_OP_OR)
#define TEFF_BXOR(T) TEFF_BUILT_IN_(TEFF_INTEGER_TYPES, T, teff_zero_, teff_bxor_join_, TEFF_OP_XOR)

/* The value is { T min, max; }. */
#define TEFF_MINMAX(T)                                                           \
    TEFF_BUILT_IN_STRUCT_(T, teff_minmax_, teff_minmax_init_, teff_minmax_join_, \
                          TEFF_IS_INTEGER((T)0))

/* The value is { T value; int64_t index; }. The index is -1 when there was no candidate. */
#define TEFF_MINLOC(T) \
    TEFF_BUILT_IN_STRUCT_(T, teff_located_, teff_minloc_init_, teff_minloc_join_, 1)
#define TEFF_MAXLOC(T) \
    TEFF_BUILT_IN_STRUCT_(T, teff_located_, teff_maxloc_init_, teff_maxloc_join_, 1)

/* The value is { min, max; }, each as above. */
#define TEFF_MINMAXLOC(T) \
    TEFF_BUILT_IN_STRUCT_(T, teff_minmaxloc_, teff_minmaxloc_init_, teff_minmaxloc_join_, 1)

/* An array of another reducer's values, for TEFF_REDUCE. The launch takes the length after the
 * result pointer, and the body's accumulator points to the first element. */
#define TEFF_ARRAY(reducer) TEFF_ARRAY_(TEFF_REDUCER_TUPLE_(reducer))

/* The value type of any reducer: TEFF_VALUE(TEFF_MINLOC(double)) best; */
#define TEFF_VALUE(reducer) TEFF_REDUCER_PART_(TEFF_REDUCER_TYPE_, reducer)

/* Offer x, found at `index`, to an accumulator. They pass over NaN, break ties toward the lowest
 * index, and vectorise where fmin and fmax do not. */
#define teff_min_update(into, x) TEFF_BY_TYPE(TEFF_REAL_TYPES, teff_min_update_, *(into))(into, x)
#define teff_max_update(into, x) TEFF_BY_TYPE(TEFF_REAL_TYPES, teff_max_update_, *(into))(into, x)
#define teff_minmax_update(into, x) \
    TEFF_BY_TYPE(TEFF_REAL_TYPES, teff_minmax_update_, (into)->min)(into, x)
#define teff_minloc_update(into, x, index) \
    TEFF_BY_TYPE(TEFF_REAL_TYPES, teff_minloc_update_, (into)->value)(into, x, index)
#define teff_maxloc_update(into, x, index) \
    TEFF_BY_TYPE(TEFF_REAL_TYPES, teff_maxloc_update_, (into)->value)(into, x, index)
#define teff_minmaxloc_update(into, x, index) \
    TEFF_BY_TYPE(TEFF_REAL_TYPES, teff_minmaxloc_update_, (into)->min.value)(into, x, index)

/* Defines a reducer for a type of any size. The last argument, a constant initialiser, is the
 * identity. The body that follows makes *into the join of *into, then *next:
 *
 *     TEFF_REDUCER(sum_and_max, stats, into, next, {0, -INFINITY}) { ... }
 */
#define TEFF_REDUCER(name, T, into, next, ...)                                                  \
    typedef __typeof__(T) name##_teff_type;                                                     \
    TEFF_CALLEE void name##_teff_typed_join(name##_teff_type *, const name##_teff_type *);      \
    TEFF_CALLEE void name##_teff_init(void *teff_value) {                                       \
        __extension__ static const name##_teff_type teff_identity = __VA_ARGS__;                \
        __builtin_memcpy((name##_teff_type *)teff_value, &teff_identity, sizeof teff_identity); \
    }                                                                                           \
    TEFF_CALLEE void name##_teff_join(void *teff_into, const void *teff_next) {                 \
        name##_teff_typed_join((name##_teff_type *)teff_into,                                   \
                               (const name##_teff_type *)teff_next);                            \
    }                                                                                           \
    TEFF_CALLEE void name##_teff_typed_join(name##_teff_type *const into,                       \
                                            const name##_teff_type *const next)
