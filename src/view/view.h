/* What the library's view routines share. */
#pragma once

#include "core/arithmetic.h"
#include "core/backend.h"

#include <teff/view_copy.h>

/* Refuses a null view, and one whose space is closed. */
teff_status teff_view_check(const teff_view *view, const char *caller);

/* For messages: the label, or else a description. */
const char *teff_view_name(const teff_view *view);

bool teff_view_is_reachable(const teff_view *view, const struct teff_instance *from);

/* The bytes that the elements of a view that is not empty lie in. */
typedef struct teff_footprint {
    char *start;
    size_t bytes;
} teff_footprint;

static inline teff_footprint teff_view_footprint(const teff_view *view) {
    int64_t lowest = 0, highest = 0;
    for (int d = 0; d < view->rank; d++) {
        const int64_t reach = (view->dim[d].extent - 1) * view->dim[d].stride;
        lowest += min64(reach, 0);
        highest += max64(reach, 0);
    }
    return (teff_footprint){view->data + lowest * (int64_t)view->element_size,
                            (size_t)(highest - lowest + 1) * view->element_size};
}

/* A new dense view with the label, begins and order of `model`; null on failure. `extents` may be
 * nullptr for the model's. */
teff_view teff_view_like(const teff_view *model, teff_space space, teff_alloc_options options,
                         const int64_t *extents);

/* Launches a copy between views of equal extents that do not overlap, and that `space` can reach.
 */
teff_status teff_view_launch_copy(teff_space space, const teff_view *to, const teff_view *from);

/* Launches a fill. */
teff_status teff_view_launch_fill(const teff_view *to, const void *value);

/* Whether one block copy would do: both are dense, with the same strides. */
bool teff_views_match(const teff_view *a, const teff_view *b);

/* Whether the footprints of two views that are not empty meet. */
bool teff_views_may_overlap(const teff_view *a, const teff_view *b);
