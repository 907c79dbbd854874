/* For tests of the routines on views of rank 1. */
#pragma once

#include "support.h"
#include <teff/algorithm.h>

/* A view in the space of a copy of these items, `step` elements apart. */
#define VIEW_OF(V, items, count, step) \
    teff_view_as(V, spread_out(items, sizeof *(items), count, step))

static inline teff_view spread_out(const void *items, size_t size, int64_t count, int64_t step) {
    char *const start = zeroed(size * (size_t)((count + 1) * llabs(step)));
    const teff_view view =
        teff_view_enclose(space, start + (step < 0 ? -step * count * (int64_t)size : 0), 1, size,
                          &count, &(teff_view_options){.stride = {step}, .begin = {-3}});
    teff_view_transfer(
        view, teff_view_enclose(teff_host_space(), items, 1, size, &count, &(teff_view_options){}));
    return view;
}

/* A dense copy on the host. */
#define ITEMS_OF(view) ((TEFF_VALUE_TYPE_OF(*(view).data) *)gathered(teff_view_erase(view)))

static inline void *gathered(teff_view view) {
    void *const items = scratch(view.element_size * (size_t)view.dim[0].extent);
    teff_view_transfer(teff_view_enclose(teff_host_space(), items, 1, view.element_size,
                                         &view.dim[0].extent, &(teff_view_options){}),
                       view);
    return items;
}

#define assert_items(view, expected, count) \
    assert_memory_equal(ITEMS_OF(view), expected, (size_t)(count) * sizeof *(view).data)

static inline int64_t step_for(uint64_t seed) { return seed % 4 == 1 ? 3 : seed % 4 == 3 ? -2 : 1; }
