/* Checks a kernel's head and takes it apart for TEFF_DEFINE_KERNEL_. */
#pragma once

#include <teff/detail/kernel_definition.h>
#include <teff/reducer.h>

/* A name travels as (name, linkage, has GPU code). */
#define TEFF_NAME_TUPLE_(n) TEFF_PP_IF(TEFF_PP_IS_TUPLE(n))(n, (n, static TEFF_UNUSED, 1))
#define TEFF_NAME_WITH_(change, tuple) change tuple
#define TEFF_NAME_EXTERN_(name, linkage, gpu) (name, extern, gpu)
#define TEFF_NAME_HOST_ONLY_(name, linkage, gpu) (name, linkage, 0)

// clang-format off
#define TEFF_PAIR_2 ~, 1,
#define TEFF_REDUCER_6 ~, 1,
#define TEFF_RANK_2 ~, 1,
#define TEFF_RANK_3 ~, 1,
#define TEFF_RANK_4 ~, 1,
#define TEFF_RANK_5 ~, 1,
#define TEFF_RANK_6 ~, 1,

/* (double, a) in the index's place is a forgotten index, not two indices. */
#define TEFF_TYPE_WORD_const ~, 1,
#define TEFF_TYPE_WORD_struct ~, 1,
#define TEFF_TYPE_WORD_void ~, 1,
#define TEFF_TYPE_WORD_char ~, 1,
#define TEFF_TYPE_WORD_short ~, 1,
#define TEFF_TYPE_WORD_int ~, 1,
#define TEFF_TYPE_WORD_long ~, 1,
#define TEFF_TYPE_WORD_unsigned ~, 1,
#define TEFF_TYPE_WORD_float ~, 1,
#define TEFF_TYPE_WORD_double ~, 1,
#define TEFF_TYPE_WORD_size_t ~, 1,
#define TEFF_TYPE_WORD_int32_t ~, 1,
#define TEFF_TYPE_WORD_int64_t ~, 1,
#define TEFF_TYPE_WORD_uint32_t ~, 1,
#define TEFF_TYPE_WORD_uint64_t ~, 1,
// clang-format on

/* A word that is missing from a head arrives as (~). */
#define TEFF_IS_WORD_(x) TEFF_PP_NOT(TEFF_PP_IS_TUPLE(x))
#define TEFF_IS_INDEX_(x) \
    TEFF_PP_IF(TEFF_PP_IS_TUPLE_OF(TEFF_RANK_, x))(TEFF_IS_INDEX_LIST_, TEFF_IS_WORD_)(x)
#define TEFF_IS_INDEX_LIST_(x) TEFF_PP_NOT(TEFF_PP_IS_LISTED(TEFF_TYPE_WORD_, TEFF_PP_FIRST x))
#define TEFF_IS_REDUCER_(x) \
    TEFF_PP_IF(TEFF_PP_IS_TUPLE(x))(TEFF_PP_IS_TUPLE_OF(TEFF_REDUCER_, x), 1)
#define TEFF_MALFORMED_(message) \
    _Static_assert(0, message);  \
    static void teff_malformed_kernel(void)

/* What a kernel is launched over, as (type, is a league, rank, parameters, arguments). */
#define TEFF_OVER_(teams, index)                                              \
    TEFF_PP_IF(teams)(TEFF_OVER_LEAGUE_, TEFF_PP_IF(TEFF_PP_IS_TUPLE(index))( \
                                             TEFF_OVER_BOX_, TEFF_OVER_RANGE_))(index)
#define TEFF_OVER_RANGE_(i) (teff_range, 0, 1, (TEFF_INDEX_PARAMETERS_(i)), (TEFF_INDICES_1))
#define TEFF_OVER_BOX_(list) \
    (teff_box, 0, TEFF_PP_COUNT list, (TEFF_INDEX_PARAMETERS_ list), (TEFF_INDICES_ list))
#define TEFF_OVER_LEAGUE_(team)                              \
    (teff_league, 1, 1, (teff_team *const team TEFF_UNUSED), \
     ((teff_team[]){*(const teff_team *)teff_index}))

#define TEFF_FOR_HEAD_(name, teams, ...)                                                          \
    TEFF_PP_IF(TEFF_IS_INDEX_(TEFF_PP_FIRST(__VA_ARGS__)))(TEFF_FOR_PARTS_, TEFF_FOR_MALFORMED_)( \
        name, teams, TEFF_PP_FIRST(__VA_ARGS__), __VA_ARGS__)
#define TEFF_FOR_MALFORMED_(...)                                                                  \
    TEFF_MALFORMED_("write TEFF_FOR(name, index, (type, name), ...), where index is one name or " \
                    "a list of 2 to 6, like (i, j)")
#define TEFF_FOR_PARTS_(name, teams, index, ...)                                                  \
    TEFF_ARGUMENTS_((name, TEFF_OVER_(teams, index), TEFF_PATTERN_FOR, (char, 0, 0, 0, 0, 0), (), \
                     (), (), (0, 0)),                                                             \
                    __VA_ARGS__)

#define TEFF_REDUCE_HEAD_(name, teams, ...) \
    TEFF_REDUCE_CHOOSE_(__VA_ARGS__, (~), (~), ~)(name, teams, __VA_ARGS__)
#define TEFF_REDUCE_CHOOSE_(index, reducer, value, ...)                                    \
    TEFF_PP_IF(TEFF_PP_AND(TEFF_IS_INDEX_(index),                                          \
                           TEFF_PP_AND(TEFF_IS_REDUCER_(reducer), TEFF_IS_WORD_(value))))( \
        TEFF_REDUCE_PARTS_, TEFF_REDUCE_MALFORMED_)
#define TEFF_REDUCE_MALFORMED_(...)                                                             \
    TEFF_MALFORMED_("write TEFF_REDUCE(name, index, reducer, accumulator, (type, name), ...), " \
                    "with a reducer like TEFF_SUM(double)")
#define TEFF_REDUCE_PARTS_(name, teams, index, reducer, ...)                                 \
    TEFF_ARGUMENTS_(                                                                         \
        (name, TEFF_OVER_(teams, index), TEFF_PATTERN_REDUCE, TEFF_REDUCER_TUPLE_(reducer),  \
         (, TEFF_VALUE_OF_(name) *const TEFF_PP_FIRST(__VA_ARGS__) TEFF_UNUSED),             \
         (, (TEFF_VALUE_OF_(name) *)teff_value),                                             \
         (, TEFF_VALUE_OF_(name) *                                                           \
                teff_result TEFF_PP_IF(TEFF_REDUCER_PART_(TEFF_REDUCER_IS_ARRAY_, reducer))( \
                    TEFF_PP_OPEN, TEFF_PP_DROP)(, int64_t teff_length)),                     \
         (teff_result,                                                                       \
          TEFF_PP_IF(TEFF_REDUCER_PART_(TEFF_REDUCER_IS_ARRAY_, reducer))(teff_length, 1))), \
        __VA_ARGS__)

#define TEFF_SCAN_HEAD_(name, ...) \
    TEFF_SCAN_CHOOSE_(__VA_ARGS__, (~), (~), (~), ~)(name, __VA_ARGS__)
#define TEFF_SCAN_CHOOSE_(index, reducer, value, final, ...)                             \
    TEFF_PP_IF(TEFF_PP_AND(TEFF_PP_AND(TEFF_IS_WORD_(index), TEFF_IS_REDUCER_(reducer)), \
                           TEFF_PP_AND(TEFF_IS_WORD_(value), TEFF_IS_WORD_(final))))(    \
        TEFF_SCAN_PARTS_, TEFF_SCAN_MALFORMED_)
#define TEFF_SCAN_MALFORMED_(...)                                                              \
    TEFF_MALFORMED_("write TEFF_SCAN(name, index, reducer, accumulator, final, (type, name), " \
                    "...), with one index and a reducer like TEFF_SUM(int)")
#define TEFF_SCAN_PARTS_(name, index, reducer, value, ...)                                       \
    _Static_assert(                                                                              \
        !TEFF_REDUCER_PART_(TEFF_REDUCER_IS_ARRAY_, reducer),                                    \
        "a scan cannot use TEFF_ARRAY: write a TEFF_REDUCER for a struct that holds the array"); \
    TEFF_ARGUMENTS_((name, TEFF_OVER_RANGE_(index), TEFF_PATTERN_SCAN,                           \
                     TEFF_REDUCER_TUPLE_(reducer),                                               \
                     (, TEFF_VALUE_OF_(name) *const value TEFF_UNUSED,                           \
                      const bool TEFF_PP_FIRST(__VA_ARGS__) TEFF_UNUSED),                        \
                     (, (TEFF_VALUE_OF_(name) *)teff_value, teff_final),                         \
                     (, TEFF_VALUE_OF_(name) * teff_result), (teff_result, 1)),                  \
                    __VA_ARGS__)

#define TEFF_VALUE_OF_(name) TEFF_PP_CAT(TEFF_PP_FIRST name, _teff_value)
#define TEFF_ARGS_OF_(name) TEFF_PP_CAT(TEFF_PP_FIRST name, _teff_args)

/* The first of `...` is the head's last word. Malformed arguments are reported, then left out, so
 * that they cause no preprocessor errors ahead of the report. */
#define TEFF_ARGUMENTS_(parts, ...)                           \
    TEFF_PP_IF(TEFF_PP_IS_TUPLE(TEFF_PP_COUNT(__VA_ARGS__)))( \
        TEFF_TOO_MANY_, TEFF_CHECK_ARGUMENTS_)(parts, __VA_ARGS__)
#define TEFF_TOO_MANY_(...) \
    TEFF_MALFORMED_("a kernel takes at most 32 arguments: gather some into a struct")
#define TEFF_CHECK_ARGUMENTS_(parts, ...)                               \
    TEFF_PP_EACH(TEFF_REPORT_ARGUMENT_, __VA_ARGS__)                    \
    TEFF_SPREAD_(TEFF_PP_OPEN parts, TEFF_ARGS_OF_(TEFF_PP_FIRST parts) \
                                         TEFF_PP_EACH(TEFF_KEEP_ARGUMENT_, __VA_ARGS__))
#define TEFF_REPORT_ARGUMENT_(c, x) \
    TEFF_PP_IF(TEFF_PP_IS_TUPLE_OF(TEFF_PAIR_, x))(TEFF_PP_DROP, TEFF_BAD_ARGUMENT_)(x)
#define TEFF_BAD_ARGUMENT_(x) \
    _Static_assert(0, "write each kernel argument as (type, name), with the comma, not as " #x);
#define TEFF_KEEP_ARGUMENT_(c, x) \
    TEFF_PP_IF(TEFF_PP_IS_TUPLE_OF(TEFF_PAIR_, x))(TEFF_PP_OPEN, TEFF_PP_DROP)(, x)

#define TEFF_SPREAD_(...) TEFF_SPREAD_TUPLES_(__VA_ARGS__)
#define TEFF_SPREAD_TUPLES_(name, over, ...) \
    TEFF_SPREAD_ALL_(TEFF_PP_OPEN name, TEFF_PP_OPEN over, __VA_ARGS__)
#define TEFF_SPREAD_ALL_(...) TEFF_DEFINE_KERNEL_(__VA_ARGS__)
