/* Scatter views: many iterations update elements of one view, by whichever means is fastest. */
#pragma once

#include <teff/detail/scatter_update.h>

/* Declares a type that updates a view of type V, whose elements are arithmetic, by SUM, PROD, MIN
 * or MAX: TEFF_SCATTER_TYPE(forces, teff_double_2d, SUM). Its member `target` is that view. */
#define TEFF_SCATTER_TYPE(name, V, how)                    \
    __extension__ typedef struct TEFF_SCATTER_MARK_ name { \
        teff_scatter_head head;                            \
        V target;                                          \
        char teff_operation[0][TEFF_SCATTER_##how];        \
    } name

/* teff_double_0d_sum to teff_double_3d_sum, and likewise for float, int and int64. */
#define TEFF_COMMON_SCATTERS_(name)                   \
    TEFF_SCATTER_TYPE(name##_0d_sum, name##_0d, SUM); \
    TEFF_SCATTER_TYPE(name##_1d_sum, name##_1d, SUM); \
    TEFF_SCATTER_TYPE(name##_2d_sum, name##_2d, SUM); \
    TEFF_SCATTER_TYPE(name##_3d_sum, name##_3d, SUM)
TEFF_COMMON_SCATTERS_(teff_double);
TEFF_COMMON_SCATTERS_(teff_float);
TEFF_COMMON_SCATTERS_(teff_int);
TEFF_COMMON_SCATTERS_(teff_int64);

typedef enum teff_scatter_strategy {
    TEFF_SCATTER_DEFAULT,
    TEFF_SCATTER_DUPLICATED, /* each thread, or each block of a GPU, has a private copy */
    TEFF_SCATTER_ATOMIC,
    TEFF_SCATTER_PLAIN /* straight into the target; only on a space of one thread */
} teff_scatter_strategy;

/* teff_scatter_new(teff_double_2d_sum, view), then optionally a strategy. It retains the view, and
 * is for kernels on the view's space, which take it by value. */
#define teff_scatter_new(S, ...)                                             \
    TEFF_SCATTER_NEW_(TEFF_PP_UNIQUE(teff_s), S, TEFF_PP_FIRST(__VA_ARGS__), \
                      TEFF_PP_SECOND(__VA_ARGS__, TEFF_SCATTER_DEFAULT))

/* teff_scatter_update(scatter, value, i, j) joins the value into an element. Updates add up over
 * any number of launches. Leave the target alone from the first until teff_scatter_contribute. */
#define teff_scatter_update(scatter, ...) \
    TEFF_SCATTER_UPDATE_(TEFF_PP_UNIQUE(teff_s), scatter, __VA_ARGS__)

/* Makes the target its old contents joined with every update so far, for all work submitted
 * afterwards. The scatter view is then ready for more. */
#define teff_scatter_contribute(scatter) teff_scatter_merge((scatter).head.state)

/* Contributes what is outstanding, frees the copies and releases the target. So does TEFF_SCOPED.
 */
#define teff_scatter_release(scatter) teff_scatter_drop(&(scatter)->head, sizeof *(scatter))

/* The strategy that was chosen, or TEFF_SCATTER_DEFAULT if each launch chooses. */
#define teff_scatter_strategy_of(scatter) ((teff_scatter_strategy)(scatter).head.strategy)

/* The functions behind the macros. */

TEFF_API teff_scatter_head teff_scatter_create(teff_view target, teff_type type, teff_operation op,
                                               teff_scatter_strategy strategy);
TEFF_API teff_status teff_scatter_merge(struct teff_scatter_state *state);
TEFF_API void teff_scatter_drop(teff_scatter_head *head, size_t bytes);
