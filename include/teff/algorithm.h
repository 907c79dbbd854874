/* Algorithms on views of rank 1, for host code. Each runs on the space of its first view, which
 * must reach the others. A position counts from 0, wherever the view's indices begin. Those that
 * return a number wait, and return -1 if they fail; the rest are submitted as kernels are.
 *
 * Routines that compare or add take integers and real floating-point numbers. They compare as
 * sorting does: -0 equals +0, and NaN equals NaN and comes last. */
#pragma once

#include <teff/detail/bounds.h>
#include <teff/detail/predicate.h>

/* to[i] is the sum of from[0] to from[i], or to from[i - 1]. They may be the same view. */
#define teff_inclusive_scan(to, from) \
    teff_array_scan(TEFF_WRITES_FROM_(to, from), TEFF_READS_(from), TEFF_REAL_TYPE_IN_(from), true)
#define teff_exclusive_scan(to, from) \
    teff_array_scan(TEFF_WRITES_FROM_(to, from), TEFF_READS_(from), TEFF_REAL_TYPE_IN_(from), false)

/*     TEFF_PREDICATE(above, double, x, (double, limit)) { return x > limit; }
 *
 * tests elements of any type. The routines below take it with its arguments, as above(0.5). */
#define TEFF_PREDICATE(name, T, ...) TEFF_DEFINE_PREDICATE_(name, T, __VA_ARGS__)

/* Each keeps the elements' order, and returns how many were copied, are left, or now come first.
 * remove_if and unique leave the rest of the view as it was. */
#define teff_copy_if(to, from, test)                                                         \
    TEFF_WITH_BOUND_(teff_array_copy_if, predicate, from, test, TEFF_WRITES_FROM_(to, from), \
                     TEFF_READS_(from))
#define teff_remove_if(view, test) \
    TEFF_WITH_BOUND_(teff_array_partition, predicate, view, test, TEFF_WRITES_(view), true)
#define teff_partition(view, test) \
    TEFF_WITH_BOUND_(teff_array_partition, predicate, view, test, TEFF_WRITES_(view), false)
/* Keeps the first of each run of equal elements. */
#define teff_unique(view) teff_array_unique(TEFF_WRITES_(view), TEFF_REAL_TYPE_IN_(view))

/* Writes the key of each run of equal keys, and the sum of its values. Returns the number of runs.
 */
#define teff_reduce_by_key(to_keys, to_sums, keys, values)                                         \
    teff_array_reduce_by_key(TEFF_WRITES_FROM_(to_keys, keys), TEFF_WRITES_FROM_(to_sums, values), \
                             TEFF_READS_(keys), TEFF_READS_(values), TEFF_REAL_TYPE_IN_(keys),     \
                             TEFF_REAL_TYPE_IN_(values))

/* Sets `counts`, of int or int64_t, to how many values are in each of that many equal parts of
 * low <= x < high. Other values are not counted. */
#define teff_histogram(counts, values, low, high)                                              \
    teff_array_histogram(TEFF_INTEGERS_IN_(counts, TEFF_WRITES_(counts)), TEFF_READS_(values), \
                         TEFF_REAL_TYPE_IN_(values), low, high)

/* The first position that matches, or -1; and the number that do. */
#define teff_find(view, value) TEFF_SEARCH_(TEFF_SEARCH_FIND, view, value)
#define teff_count(view, value) TEFF_SEARCH_(TEFF_SEARCH_COUNT, view, value)
#define teff_find_if(view, test)                                                    \
    TEFF_WITH_BOUND_(teff_array_search_if, predicate, view, test, TEFF_SEARCH_FIND, \
                     TEFF_READS_(view))
#define teff_count_if(view, test)                                                    \
    TEFF_WITH_BOUND_(teff_array_search_if, predicate, view, test, TEFF_SEARCH_COUNT, \
                     TEFF_READS_(view))
/* The first position of the least or greatest element that is not NaN, or -1. */
#define teff_min_element(view) TEFF_SEARCH_(TEFF_SEARCH_MIN, view, 0)
#define teff_max_element(view) TEFF_SEARCH_(TEFF_SEARCH_MAX, view, 0)

/* Both wait, and are false if they fail. Views of different lengths are not equal. */
#define teff_equal(a, b)                                                                 \
    teff_array_equal(                                                                    \
        ((void)TEFF_REQUIRE_SAME_ELEMENT_(TEFF_VALUE_TYPE_OF(a), TEFF_VALUE_TYPE_OF(b)), \
         TEFF_READS_(a)),                                                                \
        TEFF_READS_(b), TEFF_REAL_TYPE_IN_(a))
#define teff_is_sorted(view) teff_array_is_sorted(TEFF_READS_(view), TEFF_REAL_TYPE_IN_(view))

/* For any type. Rotating brings the element at the position `first` to the front. */
#define teff_reverse(view) teff_array_reverse(TEFF_WRITES_(view))
#define teff_rotate(view, first) teff_array_rotate(TEFF_WRITES_(view), first)
/* to[i] = from[positions[i]], where the positions are int or int64_t. It waits to check them. */
#define teff_gather(to, from, positions)                              \
    teff_array_gather(TEFF_WRITES_FROM_(to, from), TEFF_READS_(from), \
                      TEFF_INTEGERS_IN_(positions, TEFF_READS_(positions)))

/* For kernels, and wherever else the memory of a sorted view can be reached: the first position
 * whose element is not before the value, or is after it. The view's length if there is none. */
#define teff_lower_bound(view, value) \
    TEFF_BY_TYPE(TEFF_REAL_TYPES, teff_bound_, *(view).data)(TEFF_SEARCHES_(view), value, false)
#define teff_upper_bound(view, value) \
    TEFF_BY_TYPE(TEFF_REAL_TYPES, teff_bound_, *(view).data)(TEFF_SEARCHES_(view), value, true)

/* The functions behind the macros. */

TEFF_API teff_status teff_array_scan(teff_view to, teff_view from, teff_type type, bool inclusive);
TEFF_API int64_t teff_array_copy_if(teff_view to, teff_view from, teff_runner *run,
                                    const void *context);
TEFF_API int64_t teff_array_partition(teff_view view, bool remove, teff_runner *run,
                                      const void *context);
TEFF_API int64_t teff_array_unique(teff_view view, teff_type type);
TEFF_API int64_t teff_array_reduce_by_key(teff_view to_keys, teff_view to_sums, teff_view keys,
                                          teff_view values, teff_type key_type,
                                          teff_type value_type);
TEFF_API teff_status teff_array_histogram(teff_view counts, teff_view values, teff_type type,
                                          double low, double high);
TEFF_API int64_t teff_array_search(teff_search how, teff_view view, teff_type type,
                                   const void *value);
TEFF_API int64_t teff_array_search_if(teff_search how, teff_view view, teff_runner *run,
                                      const void *context);
TEFF_API bool teff_array_equal(teff_view a, teff_view b, teff_type type);
TEFF_API bool teff_array_is_sorted(teff_view view, teff_type type);
TEFF_API teff_status teff_array_reverse(teff_view view);
TEFF_API teff_status teff_array_rotate(teff_view view, int64_t first);
TEFF_API teff_status teff_array_gather(teff_view to, teff_view from, teff_view positions);

#define TEFF_SEARCH_(how, view, value)                                  \
    teff_array_search(how, TEFF_READS_(view), TEFF_REAL_TYPE_IN_(view), \
                      (const TEFF_VALUE_TYPE_OF(*(view).data)[]){value})
