/* Stable sorts of views of rank 1, for host code. Each runs on the space of its first view, needs
 * temporary memory as large as its views, and is done on return.
 *
 * Keys are integers or real floating-point numbers. -0 equals +0, and NaN comes last. Positions
 * are int or int64_t, and count from 0. */
#pragma once

#include <teff/detail/merge_sort.h>

#define teff_sort(keys) teff_array_sort(TEFF_WRITES_(keys), TEFF_REAL_TYPE_IN_(keys), NULL)
/* Moves each value, of any type, with its key. */
#define teff_sort_by_key(keys, values)                            \
    teff_array_sort(TEFF_WRITES_(keys), TEFF_REAL_TYPE_IN_(keys), \
                    (const teff_view[]){TEFF_WRITES_(values)})
/* Sets `order` to the positions of the keys, from least to greatest. teff_gather applies it. */
#define teff_sort_permutation(order, keys)                                             \
    teff_array_order(TEFF_INTEGERS_IN_(order, TEFF_WRITES_(order)), TEFF_READS_(keys), \
                     TEFF_REAL_TYPE_IN_(keys), NULL)
/* The same for cell numbers. `start` has one element more than there are cells, and the items of
 * cell c are then order[start[c]] up to order[start[c + 1]]. A number that is no cell is an error.
 */
#define teff_bin(order, start, cells)                                                         \
    teff_array_order(TEFF_INTEGERS_IN_(order, TEFF_WRITES_(order)),                           \
                     TEFF_INTEGERS_IN_(cells, TEFF_READS_(cells)), TEFF_REAL_TYPE_IN_(cells), \
                     (const teff_view[]){TEFF_INTEGERS_IN_(start, TEFF_WRITES_(start))})

/*     TEFF_ORDER(by_axis, point, a, b, (int, axis)) { return a->at[axis] < b->at[axis]; }
 *     teff_sort_with(points, by_axis(2));
 *
 * The body says whether *a belongs strictly before *b. If its answers contradict each other, the
 * elements end in some order with none lost, and that may be reported as an error. */
#define TEFF_ORDER(name, T, a, ...) TEFF_DEFINE_ORDER_(name, T, a, __VA_ARGS__)
#define teff_sort_with(view, before) \
    TEFF_WITH_BOUND_(teff_array_merge_sort, order, view, before, TEFF_WRITES_(view))

/* The functions behind the macros. */

TEFF_API teff_status teff_array_sort(teff_view keys, teff_type type, const teff_view *values);
TEFF_API teff_status teff_array_order(teff_view order, teff_view keys, teff_type type,
                                      const teff_view *start);
TEFF_API teff_status teff_array_merge_sort(teff_view view, teff_runner *run, const void *context);
