/* Dual views: a view on a space, its mirror on the host, and which of the two has changed.
 * TEFF_VIEW_TYPE declares the type, with the members `host` and `device`. On a host space they
 * share their memory, and nothing is ever copied. Pass dual views by address. */
#pragma once

#include <teff/view_copy.h>

typedef enum teff_side { TEFF_HOST_SIDE = 1, TEFF_DEVICE_SIDE } teff_side;

/* teff_dual_new(teff_double_2d_dual, space, "u", (rows, columns)), then teff_view_new's options. */
#define teff_dual_new(Dual, space, label, ...) \
    (*(Dual *)teff_dual_pair(                  \
        TEFF_DUAL_(&(Dual){.modified = 0}),    \
        teff_view_erase(teff_view_new(__typeof__(((Dual *)0)->host), space, label, __VA_ARGS__))))

/* Says that a side has changed. It is an error if the other has changes that this one lacks. */
#define teff_dual_modify(dual, side) teff_dual_mark(TEFF_DUAL_(dual), side)

/* Brings a side up to date, if the other has changed. */
#define teff_dual_sync(dual, side) teff_dual_update(TEFF_DUAL_(dual), side)
#define teff_dual_needs_sync(dual, side) teff_dual_is_stale((dual)->modified, side)

#define teff_dual_release(dual) teff_dual_drop(TEFF_DUAL_(dual))

/* The functions behind the macros. */

typedef struct teff_dual {
    void *typed;
    int rank;
    size_t element_size;
} teff_dual;
#define TEFF_DUAL_(dual) \
    ((teff_dual){dual, teff_view_rank((dual)->host), sizeof *(dual)->host.data})

TEFF_API void *teff_dual_pair(teff_dual dual, teff_view device);
TEFF_API teff_status teff_dual_mark(teff_dual dual, teff_side side);
TEFF_API teff_status teff_dual_update(teff_dual dual, teff_side side);
TEFF_API void teff_dual_drop(teff_dual dual);

TEFF_INLINE bool teff_dual_is_stale(int modified, teff_side side) {
    return modified && modified != (int)side;
}
