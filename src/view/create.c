/* Making views: new, wrapped, mirrored and resized. */
#include "core/arithmetic.h"
#include "core/ledger.h"
#include "core/owner.h"
#include "view/view.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

static const teff_view null_view;

teff_status teff_view_check(const teff_view *view, const char *caller) {
    if (!view->head.space)
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "%s: a view is null: it was never made, or has been released", caller);
    return teff_space_check(view->head.space, caller);
}

const char *teff_view_name(const teff_view *view) {
    const char *const label = teff_label_of(view->data);
    return *label ? label : "(wrapped)";
}

bool teff_view_is_reachable(const teff_view *view, const struct teff_instance *from) {
    if (from->backend->is_host)
        return view->head.memory != TEFF_MEMORY_SPACE;
    return view->head.memory != TEFF_MEMORY_HOST &&
           (view->head.space->backend == from->backend || view->head.space->backend->is_host);
}

/* Returns false if a stride would overflow. */
static bool set_strides(teff_view *view, const teff_view_options *options) {
    const int rank = view->rank;
    bool given = false, overflow = false;
    for (int d = 0; d < rank; d++)
        given |= (view->dim[d].stride = options->stride[d]) != 0;
    if (given) {
        view->head.column_major =
            llabs(view->dim[0].stride | 1) < llabs(view->dim[rank - 1].stride | 1) ||
            view->dim[0].stride == 1;
        return true;
    }
    view->head.column_major = options->layout == TEFF_LAYOUT_SPACE
                                  ? !view->head.space->backend->is_host
                                  : options->layout == TEFF_COLUMN_MAJOR;
    int64_t stride = 1;
    for (int level = 0; level < rank; level++) {
        teff_dimension *const dim = &view->dim[view->head.column_major ? level : rank - 1 - level];
        dim->stride = stride;
        overflow |= ckd_mul(&stride, stride, max64(1, dim->extent));
    }
    return !overflow;
}

/* Whether the element count, the size in bytes and every index's offset are safely in range. */
static bool is_addressable(const teff_view *view) {
    double count = 1, reach = 1;
    for (int d = 0; d < view->rank; d++) {
        const teff_dimension dim = view->dim[d];
        const double farthest = __builtin_fabs((double)dim.begin) + (double)dim.extent + 1;
        reach += farthest * __builtin_fmax(1, __builtin_fabs((double)dim.stride));
        count *= (double)dim.extent;
    }
    return count < 0x1p62 && reach * (double)view->element_size < 0x1p62;
}

static teff_status shape(teff_view *view, const char *label, const int64_t *extents,
                         const teff_view_options *options) {
    if ((unsigned)view->rank > TEFF_VIEW_MAX_RANK ||
        (unsigned)options->layout > TEFF_COLUMN_MAJOR ||
        (unsigned)options->memory > TEFF_MEMORY_MANAGED)
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "the view '%s' has no valid rank, layout or kind of memory (%d, %d, %d)",
                         label, view->rank, (int)options->layout, (int)options->memory);
    for (int d = 0; d < view->rank; d++) {
        if (extents[d] < 0)
            return teff_fail(TEFF_ERROR_ARGUMENT,
                             "the view '%s' has a negative extent, %" PRId64 ", in dimension %d",
                             label, extents[d], d);
        view->dim[d] = (teff_dimension){options->begin[d], extents[d], 0};
    }
    if (!set_strides(view, options) || !is_addressable(view))
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "the view '%s' has extents, strides or begins that overflow a size",
                         label);
    for (int d = 0; d < view->rank; d++)
        view->head.origin -= view->dim[d].begin * view->dim[d].stride;
    return TEFF_OK;
}

/* Ordinary host memory belongs to a host space, whichever space was named. */
static teff_view headed(teff_space space, teff_memory memory, int rank, size_t element_size) {
    if (memory == TEFF_MEMORY_HOST && !space->backend->is_host)
        space = teff_host_space();
    return (teff_view){
        .head = {.space = space,
                 .memory = space && space->backend->is_host ? TEFF_MEMORY_HOST : memory},
        .rank = rank,
        .element_size = element_size};
}

teff_view teff_view_create(teff_space space, int rank, size_t element_size, const int64_t *extents,
                           const teff_view_options *options) {
    if (teff_space_check(space, "teff_view_new"))
        return null_view;
    const char *const label = teff_label_or_default(options->label);
    teff_view view = headed(space, options->memory, rank, element_size);
    if (!view.head.space || shape(&view, label, extents, options))
        return null_view;
    for (int d = 0; d < rank; d++)
        if (view.dim[d].stride <= 0) {
            teff_fail(TEFF_ERROR_ARGUMENT,
                      "the new view '%s' needs a positive stride in dimension %d, not %" PRId64,
                      label, d, view.dim[d].stride);
            return null_view;
        }
    size_t elements = teff_view_elements(view) != 0;
    for (int d = 0; elements && d < rank; d++)
        elements += (size_t)((view.dim[d].extent - 1) * view.dim[d].stride);
    view.data = teff_alloc_with(
        view.head.space, label, elements * element_size,
        (teff_alloc_options){view.head.memory, options->uninitialized, options->unpooled});
    view.head.owner = teff_owner_adopt(view.head.space, view.data);
    return view.head.owner ? view : null_view;
}

static teff_status check_enclosed(const teff_view *view, const teff_allocation *in) {
    if (!teff_view_elements(*view))
        return TEFF_OK;
    if (!view->data)
        return teff_fail(TEFF_ERROR_ARGUMENT, "teff_view_wrap: the pointer is NULL");
    const teff_footprint used = teff_view_footprint(view);
    if (in && (used.start < in->start || used.bytes > in->bytes - (size_t)(used.start - in->start)))
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "teff_view_wrap: %zu bytes from offset %td overrun '%s', which has %zu",
                         used.bytes, used.start - in->start, in->label, in->bytes);
    return TEFF_OK;
}

teff_view teff_view_enclose(teff_space space, const void *data, int rank, size_t element_size,
                            const int64_t *extents, const teff_view_options *options) {
    if (teff_space_check(space, "teff_view_wrap"))
        return null_view;
    teff_ledger_entry known;
    const teff_allocation *const in = teff_ledger_find(data, &known) ? &known.allocation : nullptr;
    teff_view view = headed(space, options->memory, rank, element_size);
    if (in)
        view = in->space->backend->is_host ? headed(space, TEFF_MEMORY_HOST, rank, element_size)
                                           : headed(space->root == in->space ? space : in->space,
                                                    in->memory, rank, element_size);
    memcpy((void *)&view.data, (const void *)&data, sizeof data);
    /* The default layout is that of the space that was named, wherever the memory is. */
    teff_view_options laid_out = *options;
    if (options->layout == TEFF_LAYOUT_SPACE)
        laid_out.layout = space->backend->is_host ? TEFF_ROW_MAJOR : TEFF_COLUMN_MAJOR;
    return !view.head.space || shape(&view, teff_view_name(&view), extents, &laid_out) ||
                   check_enclosed(&view, in)
               ? null_view
               : view;
}

teff_view teff_view_expect(teff_view view, int rank, size_t element_size) {
    if (view.rank == rank && view.element_size == element_size)
        return view;
    teff_fail(TEFF_ERROR_ARGUMENT,
              "teff_view_as: '%s' has rank %d and elements of %zu bytes, not rank %d and %zu",
              teff_view_name(&view), view.rank, view.element_size, rank, element_size);
    return null_view;
}

teff_view teff_view_like(const teff_view *model, teff_space space, teff_alloc_options options,
                         const int64_t *extents) {
    teff_view_options like = {.label = teff_view_name(model),
                              .layout =
                                  model->head.column_major ? TEFF_COLUMN_MAJOR : TEFF_ROW_MAJOR,
                              .memory = options.memory,
                              .uninitialized = options.uninitialized};
    int64_t own[TEFF_VIEW_MAX_RANK] = {};
    for (int d = 0; d < model->rank; d++) {
        like.begin[d] = model->dim[d].begin;
        own[d] = model->dim[d].extent;
    }
    return teff_view_create(space, model->rank, model->element_size, extents ? extents : own,
                            &like);
}

teff_view teff_view_reflect(teff_space space, teff_view view, bool copy) {
    if (teff_space_check(space, "teff_view_mirror") || teff_view_check(&view, "teff_view_mirror"))
        return null_view;
    teff_view mirror;
    if (teff_view_is_reachable(&view, space)) {
        mirror = teff_view_retained(view);
        mirror.head.space = space;
    } else {
        mirror = teff_view_like(&view, space, (teff_alloc_options){.uninitialized = copy}, nullptr);
    }
    if (!mirror.head.space || !copy || !teff_view_transfer(mirror, view))
        return mirror;
    teff_owner_release(mirror.head.owner);
    return null_view;
}

teff_status teff_view_replace(void *typed, int rank, size_t element_size, const int64_t *extents) {
    teff_view old = teff_view_erase_(typed, rank, element_size);
    TEFF_TRY(teff_view_check(&old, "teff_view_resize"));
    bool same = true;
    for (int d = 0; d < rank; d++)
        same &= extents[d] == old.dim[d].extent;
    if (same)
        return TEFF_OK;
    /* A host mirror of pinned or managed memory is resized where that memory came from. */
    teff_ledger_entry known;
    const bool borrowed_space = old.head.space->backend->is_host &&
                                old.head.memory != TEFF_MEMORY_HOST &&
                                teff_ledger_find(old.data, &known);
    const teff_view fresh =
        teff_view_like(&old, borrowed_space ? known.allocation.space : old.head.space,
                       (teff_alloc_options){.memory = old.head.memory}, extents);
    if (!fresh.head.space)
        return teff_last_failure();
    teff_view kept = fresh;
    for (int d = 0; d < rank; d++)
        kept.dim[d].extent = old.dim[d].extent = min64(extents[d], old.dim[d].extent);
    const teff_status status = teff_view_transfer(kept, old);
    if (!status)
        teff_view_restore_(typed, rank, fresh);
    teff_owner_release(status ? fresh.head.owner : old.head.owner);
    return status;
}
