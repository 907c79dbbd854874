/* Sorting by the user's comparison: the passes of detail/merge_sort.h. */
#include "algorithms/array.h"
#include "core/arithmetic.h"
#include <string.h>
#include <teff/sort.h>

/* More ways shorten a search, but read more in all, which shows once there are many searches. */
static int ways_log2_for(const struct teff_instance *space, int64_t tiles) {
    enum { MOST_LOG2 = 4, THREADS_PER_READ = 8 };
    int log2 = 1;
    while (!space->backend->is_host && log2 < MOST_LOG2 &&
           (tiles << (log2 + 1)) * THREADS_PER_READ <= space->concurrency)
        log2++;
    return log2;
}

/* A CPU's search waits for memory at each step, so its tiles grow with the runs, while each thread
 * still has several. */
static void plan_merges(teff_space space, teff_merge_job *job) {
    enum { TILES_PER_THREAD = 16, LONGEST = 1 << 16 };
    teff_merge *const m = &job->merge;
    if (space->backend->is_host && m->span < LONGEST &&
        job->tiles.size >= (int64_t)2 * TILES_PER_THREAD * space->concurrency)
        m->span *= 2;
    job->tiles.size = divide_up(m->count, m->span);
    job->searches =
        teff_league(space, divide_up(job->tiles.size, TEFF_MERGE_SEARCHES),
                    .team_size = TEFF_MERGE_SEARCHES, .vector_length = 1 << m->ways_log2);
}

/* The first pass starts on whichever side lets the last one end in the view. */
static teff_status run_passes(const teff_view *view, teff_merge_job job, int *broken_pass,
                              teff_runner *run, const void *context) {
    teff_space space = view->head.space;
    const int64_t tiles = job.tiles.size;
    TEFF_SCOPED const teff_view spare =
        teff_array_temporary(space, teff_length(view), view->element_size);
    if (!spare.head.space)
        return teff_last_failure();
    TEFF_SCOPED const teff_view notes = teff_array_temporary(space, tiles + 1, sizeof(int64_t));
    if (!notes.head.space)
        return teff_last_failure();
    teff_merge *const m = &job.merge;
    m->broken = (int *)notes.data;
    m->splits = (int64_t *)notes.data + 1;
    m->ways_log2 = ways_log2_for(space, tiles);
    job.tiles.result_in_space = true;
    m->span = teff_merge_tile(view->element_size);
    const int passes = 65 - __builtin_clzll((uint64_t)tiles - 1);
    teff_status status = TEFF_OK;
    int done = 0;
    for (; !status && done < passes;
         m->width = m->width ? 2 * m->width : teff_merge_tile(view->element_size)) {
        if (m->width)
            plan_merges(space, &job);
        m->pass = done + 1;
        m->from = m->to;
        m->to = (passes - m->pass) % 2 ? spare.data : view->data;
        done += !(status = run(&job, context));
    }
    if (!done)
        return status;
    int64_t broken;
    TEFF_TRY(teff_array_read(space, m->broken, sizeof *m->broken, &broken));
    *broken_pass = (int)broken;
    if ((passes - (broken ? max64(1, broken - 1) : done)) % 2)
        TEFF_TRY(teff_view_transfer(*view, spare));
    return status;
}

/* On a CPU, so few elements are sorted sooner than a kernel is launched. */
enum { FEW = 24 };
static_assert(FEW <= sizeof(teff_small_room) / TEFF_ALIGNMENT);

static teff_status sort_few(const teff_view *view, teff_runner *run, const void *context) {
    TEFF_TRY(teff_fence(view->head.space));
    teff_small_room from;
    memcpy(from.bytes, view->data, (size_t)teff_length(view) * view->element_size);
    teff_merge_job job; /* not zeroed as a whole, which takes as long as the sort */
    job.tiles.space = nullptr;
    job.merge = (teff_merge){.from = from.bytes, .to = view->data, .count = teff_length(view)};
    return run(&job, context);
}

static teff_status sort_dense(const teff_view *view, int *broken_pass, teff_runner *run,
                              const void *context) {
    const size_t size = view->element_size;
    if (view->head.space->backend->is_host && teff_length(view) <= FEW && size <= TEFF_ALIGNMENT)
        return sort_few(view, run, context);
    teff_merge_job job = {
        .tiles = teff_league(view->head.space, divide_up(teff_length(view), teff_merge_tile(size)),
                             .team_size = TEFF_MERGE_THREADS, .vector_length = 1),
        .merge = {view->data, view->data, teff_length(view), .broken = broken_pass, .pass = 1}};
    job.tiles.team_scratch[teff_merge_level(size)] = teff_merge_scratch_bytes(size);
    return job.tiles.size == 1 ? run(&job, context)
                               : run_passes(view, job, broken_pass, run, context);
}

teff_status teff_array_merge_sort(teff_view view, teff_runner *run, const void *context) {
    TEFF_TRY(TEFF_ARRAY_BEGIN("teff_sort_with", true, &view));
    teff_space space = view.head.space;
    int broken_pass = 0;
    if (teff_length(&view) < 2 || !view.element_size)
        return teff_fence(space);
    TEFF_SCOPED const teff_view dense = teff_array_dense(space, &view, false);
    if (!dense.head.space)
        return teff_last_failure();
    TEFF_TRY(sort_dense(&dense, &broken_pass, run, context));
    if (dense.data != view.data)
        TEFF_TRY(teff_view_transfer(view, dense));
    if (!broken_pass)
        return TEFF_OK;
    return teff_fail(TEFF_ERROR_ARGUMENT,
                     "teff_sort_with: the order contradicts itself on '%s', as < does on NaN",
                     teff_view_name(&view));
}
