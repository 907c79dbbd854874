/* Sorting by the user's comparison: the passes of detail/merge_sort.h. */
#include "algorithms/array.h"
#include "core/arithmetic.h"
#include <teff/sort.h>

static teff_status sort_dense(const teff_view *view, int *broken_pass, teff_runner *run,
                              const void *context) {
    teff_space space = view->head.space;
    const size_t size = view->element_size;
    const int64_t length = teff_length(view), tile = teff_merge_tile(size),
                  tiles = divide_up(length, tile);
    TEFF_SCOPED const teff_view spare = teff_array_temporary(space, length, size);
    if (!spare.head.space)
        return teff_last_failure();
    TEFF_SCOPED const teff_view notes = teff_array_temporary(space, tiles + 1, sizeof(int64_t));
    if (!notes.head.space)
        return teff_last_failure();
    teff_merge_job job = {
        teff_league(space, tiles, .team_size = TEFF_MERGE_THREADS, .vector_length = 1),
        {.count = length, .splits = (int64_t *)notes.data + 1, .broken = (int *)notes.data}};
    job.tiles.team_scratch[teff_merge_level(size)] = teff_merge_scratch_bytes(size);
    TEFF_TRY(teff_view_spread(teff_array_part(&notes, 0, 1, 1), &(int64_t){0}));
    char *const sides[] = {view->data, spare.data};
    teff_status status = TEFF_OK;
    int done = 0;
    for (teff_merge *const m = &job.merge; !status && m->width < length;
         m->width = m->width ? 2 * m->width : tile) {
        m->from = sides[done % 2];
        m->to = sides[1 - done % 2];
        m->pass = done + 1;
        done += !(status = run(&job, context));
    }
    TEFF_TRY(teff_copy(space, broken_pass, job.merge.broken, sizeof *broken_pass));
    if ((*broken_pass ? *broken_pass - 1 : done) % 2)
        TEFF_TRY(teff_view_submit(space, *view, spare));
    return status;
}

teff_status teff_array_merge_sort(teff_view view, teff_runner *run, const void *context) {
    TEFF_TRY(TEFF_ARRAY_BEGIN("teff_sort_with", true, &view));
    teff_space space = view.head.space;
    int broken_pass = 0;
    if (teff_length(&view) > 1 && view.element_size) {
        TEFF_SCOPED const teff_view dense = teff_array_dense(space, &view, false);
        if (!dense.head.space)
            return teff_last_failure();
        TEFF_TRY(sort_dense(&dense, &broken_pass, run, context));
        TEFF_TRY(teff_view_submit(space, view, dense));
    }
    TEFF_TRY(teff_fence(space));
    if (!broken_pass)
        return TEFF_OK;
    return teff_fail(TEFF_ERROR_ARGUMENT,
                     "teff_sort_with: the order contradicts itself on '%s', as < does on NaN",
                     teff_view_name(&view));
}
