#include "algorithms/array.h"
#include "core/arithmetic.h"
#include "core/graph.h"
#include <inttypes.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <teff/instance.h>

teff_status teff_array_begin(const char *caller, bool waits, const teff_view *const *views) {
    TEFF_TRY(teff_view_check(views[0], caller));
    teff_space space = views[0]->head.space;
    if (waits)
        TEFF_TRY(teff_graph_refuse_wait(space, caller));
    for (const teff_view *const *view = views + 1; *view; view++) {
        TEFF_TRY(teff_view_check(*view, caller));
        if (!teff_view_is_reachable(*view, space))
            return teff_fail(TEFF_ERROR_ARGUMENT,
                             "%s: '%s' is on the space '%s', which cannot reach '%s'", caller,
                             teff_view_name(views[0]), space->backend->name, teff_view_name(*view));
        if ((*view)->head.space != space)
            TEFF_TRY(teff_space_wait(space, (*view)->head.space));
    }
    return TEFF_OK;
}

teff_status teff_array_check_lengths(const char *caller, const teff_view *a, const teff_view *b) {
    if (teff_length(a) == teff_length(b))
        return TEFF_OK;
    return teff_fail(TEFF_ERROR_ARGUMENT,
                     "%s: '%s' has %" PRId64 " elements, but '%s' has %" PRId64, caller,
                     teff_view_name(a), teff_length(a), teff_view_name(b), teff_length(b));
}

teff_status teff_array_check_room(const char *caller, const teff_view *to, int64_t needed) {
    if (teff_length(to) >= needed)
        return TEFF_OK;
    return teff_fail(TEFF_ERROR_ARGUMENT,
                     "%s: '%s' has room for %" PRId64 " elements, but %" PRId64 " are needed",
                     caller, teff_view_name(to), teff_length(to), needed);
}

static bool are_interleaved(const teff_view *a, const teff_view *b) {
    const int64_t a_size = (int64_t)a->element_size, b_size = (int64_t)b->element_size,
                  period = llabs(a->dim[0].stride) * a_size;
    if (!period || period != llabs(b->dim[0].stride) * b_size)
        return false;
    const int64_t offset = (((intptr_t)b->data - (intptr_t)a->data) % period + period) % period;
    return offset >= a_size && offset + b_size <= period;
}

teff_status teff_array_check_apart(const char *caller, const teff_view *a, const teff_view *b) {
    if (!teff_length(a) || !teff_length(b) || !teff_views_may_overlap(a, b) ||
        are_interleaved(a, b))
        return TEFF_OK;
    return teff_fail(TEFF_ERROR_ARGUMENT, "%s: the views of '%s' and '%s' overlap", caller,
                     teff_view_name(a), teff_view_name(b));
}

teff_view teff_array_temporary(teff_space space, int64_t length, size_t element_size) {
    return teff_view_create(
        space, 1, element_size, &length,
        &(teff_view_options){.label = "an algorithm's temporary", .uninitialized = true});
}

teff_view teff_array_room(teff_space space, int64_t length, size_t element_size,
                          teff_small_room *small) {
    size_t bytes;
    if (!space->backend->is_host || ckd_mul(&bytes, length, element_size) || bytes > sizeof *small)
        return teff_array_temporary(space, length, element_size);
    return (teff_view){.data = small->bytes,
                       .head = {.space = space, .memory = TEFF_MEMORY_HOST},
                       .dim = {{0, length, 1}},
                       .rank = 1,
                       .element_size = element_size};
}

teff_view teff_array_dense(teff_space space, const teff_view *view, bool separate) {
    if (view->dim[0].stride == 1 && !separate)
        return teff_array_part(view, 0, teff_length(view), 1);
    TEFF_SCOPED const teff_view copy =
        teff_array_temporary(space, teff_length(view), view->element_size);
    return !copy.head.space || teff_view_submit(space, copy, *view) ? (teff_view){.data = nullptr}
                                                                    : teff_view_retained(copy);
}

teff_view teff_array_part(const teff_view *view, int64_t first, int64_t length, int step) {
    teff_view part = *view;
    part.head.owner = teff_owner_borrow(part.head.owner);
    part.head.origin = 0;
    part.dim[0] = (teff_dimension){0, length, view->dim[0].stride * step};
    if (length)
        part.data += first * view->dim[0].stride * (int64_t)view->element_size;
    return part;
}

teff_status teff_array_find(teff_range range, teff_finder *finder, const void *context,
                            int64_t *first) {
    /* The first window takes about as long as a few launches do. What a window would leave is not
     * worth a launch if it is short. */
    enum { FOR_EACH_THREAD = 1 << 15, MOST_THREADS = 256, GROWTH = 16 };
    const int64_t end = range.end;
    int64_t window = FOR_EACH_THREAD * min64(range.space->concurrency, MOST_THREADS);
    for (*first = -1; range.begin < end && *first < 0; range.begin = range.end) {
        const int64_t base = range.begin / TEFF_MARKS * TEFF_MARKS;
        const bool takes_rest = end - range.begin <= window + window / 2;
        range.end = min64(takes_rest ? end : range.begin + window, base + TEFF_MARKS);
        uint32_t mark;
        TEFF_TRY(finder(range, &mark, context));
        *first = mark < TEFF_MARKS ? base + mark : -1;
        window = min64(window * GROWTH, TEFF_MARKS);
    }
    return TEFF_OK;
}
