/* Copies between views: which space does the work, and what must be staged on the way. */
#include "core/graph.h"
#include "tools/tools.h"
#include "view/view.h"

#include <inttypes.h>
#include <string.h>
#include <teff/instance.h>

static teff_status check_extents(const teff_view *to, const teff_view *from) {
    if (to->rank != from->rank || to->element_size != from->element_size)
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "teff_view_copy: '%s' has rank %d and elements of %zu bytes, but '%s' has "
                         "rank %d and %zu",
                         teff_view_name(to), to->rank, to->element_size, teff_view_name(from),
                         from->rank, from->element_size);
    for (int d = 0; d < to->rank; d++)
        if (to->dim[d].extent != from->dim[d].extent)
            return teff_fail(TEFF_ERROR_ARGUMENT,
                             "teff_view_copy: dimension %d has extent %" PRId64
                             " in '%s', but %" PRId64 " in '%s'",
                             d, to->dim[d].extent, teff_view_name(to), from->dim[d].extent,
                             teff_view_name(from));
    return TEFF_OK;
}

static bool is_same(const teff_view *a, const teff_view *b) {
    for (int d = 0; d < a->rank; d++)
        if (a->dim[d].stride != b->dim[d].stride)
            return false;
    return a->data == b->data;
}

bool teff_views_may_overlap(const teff_view *a, const teff_view *b) {
    const teff_footprint x = teff_view_footprint(a), y = teff_view_footprint(b);
    return (uintptr_t)x.start - (uintptr_t)y.start < y.bytes ||
           (uintptr_t)y.start - (uintptr_t)x.start < x.bytes;
}

/* A space that reaches both views, or nullptr. */
static teff_space common_space(const teff_view *to, const teff_view *from) {
    if (teff_view_is_reachable(from, to->head.space))
        return to->head.space;
    return teff_view_is_reachable(to, from->head.space) ? from->head.space : nullptr;
}

static teff_status copy(const teff_view *to, const teff_view *from);

/* Copies by way of a dense view on `space`, laid out as `model` is if that is dense. */
static teff_status copy_through(teff_space space, const teff_view *model, const teff_view *to,
                                const teff_view *from) {
    teff_view stage =
        teff_view_like(model, space, (teff_alloc_options){.uninitialized = true}, nullptr);
    if (!stage.head.space)
        return teff_last_failure();
    if (teff_views_match(model, model))
        memcpy(stage.dim, model->dim, sizeof stage.dim);
    teff_status status = copy(&stage, from);
    if (!status)
        status = copy(to, &stage);
    teff_owner_release(stage.head.owner);
    return status;
}

/* The view that is on a GPU, if either is. Its space copies a block. */
static const teff_view *device_side(const teff_view *to, const teff_view *from) {
    return to->head.space->backend->is_host ? from : to;
}

static bool owns_host_memory(const teff_view *view) {
    return view->head.owner && view->head.memory == TEFF_MEMORY_HOST;
}

/* teff_copy looks up where the memory is and how long, which an owner has settled already. */
static teff_status copy_block(teff_space space, const teff_view *to, const teff_view *from) {
    const size_t bytes = teff_view_footprint(to).bytes;
    if (bytes && space->backend->is_host && owns_host_memory(to) && owns_host_memory(from))
        return space->backend->copy(space, to->data, from->data, bytes, true);
    return teff_copy(space, to->data, from->data, bytes);
}

static teff_status copy(const teff_view *to, const teff_view *from) {
    const teff_view *const device = device_side(to, from);
    const teff_view *const other = device == to ? from : to;
    if (teff_views_match(to, from))
        return copy_block(device->head.space, to, from);
    teff_space space = common_space(to, from);
    if (space && teff_views_may_overlap(to, from))
        return copy_through(space, to, to, from);
    if (space) {
        TEFF_TRY(teff_view_launch_copy(space, to, from));
        return teff_fence(space);
    }
    /* Only a dense block can cross. The host packs if it must, and the GPU does any reordering. */
    if (teff_views_match(other, other))
        return copy_through(device->head.space, other, to, from);
    return copy_through(other->head.space, other, to, from);
}

teff_status teff_view_transfer(teff_view to, teff_view from) {
    TEFF_TRY(teff_view_check(&to, "teff_view_copy"));
    TEFF_TRY(teff_view_check(&from, "teff_view_copy"));
    TEFF_TRY(check_extents(&to, &from));
    TEFF_TRY(teff_graph_refuse_wait(to.head.space, "teff_view_copy"));
    TEFF_TRY(teff_graph_refuse_wait(from.head.space, "teff_view_copy"));
    const bool idle = !teff_view_elements(to) || is_same(&to, &from);
    if (to.head.space != from.head.space || idle) {
        const teff_view *const in_order =
            !idle && teff_views_match(&to, &from) ? device_side(&to, &from) : nullptr;
        TEFF_TRY(in_order == &to ? TEFF_OK : teff_fence(to.head.space));
        TEFF_TRY(in_order == &from ? TEFF_OK : teff_fence(from.head.space));
    }
    return idle ? TEFF_OK
                : TEFF_OBSERVED(copy(&to, &from), TEFF_EVENT_COPY, "teff_view_copy", to.head.space,
                                to.data, from.data,
                                .bytes = (size_t)teff_view_elements(to) * to.element_size);
}

teff_status teff_view_submit(teff_space space, teff_view to, teff_view from) {
    TEFF_TRY(teff_space_check(space, "teff_view_copy_async"));
    TEFF_TRY(teff_view_check(&to, "teff_view_copy_async"));
    TEFF_TRY(teff_view_check(&from, "teff_view_copy_async"));
    TEFF_TRY(check_extents(&to, &from));
    if (!teff_view_elements(to) || is_same(&to, &from))
        return TEFF_OK;
    if (!teff_views_may_overlap(&to, &from) && teff_views_match(&to, &from))
        return teff_copy_async(space, to.data, from.data, teff_view_footprint(&to).bytes);
    if (!teff_views_may_overlap(&to, &from) && teff_view_is_reachable(&to, space) &&
        teff_view_is_reachable(&from, space))
        return teff_view_launch_copy(space, &to, &from);
    TEFF_TRY(teff_fence(space));
    return teff_view_transfer(to, from);
}

teff_status teff_view_spread(teff_view view, const void *value) {
    TEFF_TRY(teff_view_check(&view, "teff_view_fill"));
    return teff_view_elements(view) && view.element_size ? teff_view_launch_fill(&view, value)
                                                         : TEFF_OK;
}

static teff_status locate(const teff_view *view, const int64_t *index, const char *caller,
                          char **element) {
    TEFF_TRY(teff_view_check(view, caller));
    int64_t offset = 0;
    for (int d = 0; d < view->rank; d++) {
        const teff_dimension dim = view->dim[d];
        if (index[d] < dim.begin || index[d] >= dim.begin + dim.extent) {
            teff_report_misuse(&(teff_misuse){TEFF_MISUSE_INDEX,
                                              0,
                                              caller,
                                              view->data,
                                              {d, index[d], dim.begin, dim.begin + dim.extent}});
            return TEFF_ERROR_ARGUMENT;
        }
        offset += (index[d] - dim.begin) * dim.stride;
    }
    *element = view->data + offset * (int64_t)view->element_size;
    return TEFF_OK;
}

void *teff_view_read(teff_view view, const int64_t *index, void *value) {
    char *element;
    if (!locate(&view, index, "teff_view_get", &element))
        teff_copy(view.head.space, value, element, view.element_size);
    return value;
}

teff_status teff_view_write(teff_view view, const int64_t *index, const void *value) {
    char *element;
    TEFF_TRY(locate(&view, index, "teff_view_set", &element));
    return teff_copy(view.head.space, element, value, view.element_size);
}
