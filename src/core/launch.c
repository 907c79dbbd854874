/* Checks a launch and hands it to its back end. */
#include "core/arithmetic.h"
#include "core/graph.h"

#include "tools/tools.h"
#include <inttypes.h>
#include <stdckdint.h>

static teff_status set_bounds(teff_job *job, int level, int dimension, int64_t begin, int64_t end) {
    job->begin[level] = begin;
    if (end >= begin && !ckd_sub(&job->extent[level], end, begin))
        return TEFF_OK;
    const char *const fault =
        end < begin ? "ends before it begins" : "has more than 2^63 - 1 indices";
    if (job->kernel->loop->rank == 1)
        return teff_fail(TEFF_ERROR_ARGUMENT, "%s: the range [%" PRId64 ", %" PRId64 ") %s",
                         job->kernel->name, begin, end, fault);
    return teff_fail(TEFF_ERROR_ARGUMENT,
                     "%s: dimension %d of the box, [%" PRId64 ", %" PRId64 "), %s",
                     job->kernel->name, dimension, begin, end, fault);
}

static teff_status submit(teff_space space, teff_job *job, void *result, int64_t length) {
    const teff_loop *const loop = job->kernel->loop;
    job->result = result;
    job->length = length;
    ptrdiff_t bytes;
    if (length < 0 || ckd_mul(&bytes, length, loop->reducer.size))
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "%s: the result's length, %" PRId64 ", is negative or overflows a size",
                         job->kernel->name, length);
    job->value_bytes = (size_t)bytes;
    if (loop->pattern == TEFF_PATTERN_REDUCE && !result && length)
        return teff_fail(TEFF_ERROR_ARGUMENT, "%s: the result pointer is NULL", job->kernel->name);
    if (!length)
        job->result = nullptr;
    if (!teff_is_recording(space))
        return TEFF_OBSERVED(space->backend->launch(space, job),
                             .kind = (teff_event_kind)loop->pattern, .name = job->kernel->name,
                             .space = space);
    if (job->result && !job->result_in_space)
        return teff_graph_refuse_wait(space, job->kernel->name);
    return teff_graph_record(teff_task_of_launch(job));
}

teff_status teff_range_launch(const teff_kernel *kernel, const teff_range *range, const void *args,
                              void *result, int64_t length) {
    TEFF_TRY(teff_space_check(range->space, kernel->name));
    teff_job job; /* not zeroed as a whole, which would be a third of a small launch */
    job.kernel = kernel;
    job.args = args;
    job.chunk = range->chunk;
    job.result_in_space = range->result_in_space;
    job.column_major = false;
    TEFF_TRY(set_bounds(&job, 0, 0, range->begin, range->end));
    job.count = job.extent[0];
    if (range->chunk < 0)
        return teff_fail(TEFF_ERROR_ARGUMENT, "%s: the chunk size, %" PRId64 ", is negative",
                         kernel->name, range->chunk);
    return submit(range->space, &job, result, length);
}

teff_status teff_box_launch(const teff_kernel *kernel, const teff_box *box, const void *args,
                            void *result, int64_t length) {
    TEFF_TRY(teff_space_check(box->space, kernel->name));
    const int rank = kernel->loop->rank;
    if (box->rank != rank)
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "%s: the kernel has %d indices, but the box has rank %d", kernel->name,
                         rank, box->rank);
    if ((unsigned)box->order > TEFF_COLUMN_MAJOR)
        return teff_fail(TEFF_ERROR_ARGUMENT, "%s: the order, %d, is no teff_layout", kernel->name,
                         (int)box->order);
    teff_job job = {
        .kernel = kernel, .args = args, .count = 1, .result_in_space = box->result_in_space};
    job.column_major = box->order == TEFF_LAYOUT_SPACE ? !box->space->backend->is_host
                                                       : box->order == TEFF_COLUMN_MAJOR;
    bool overflow = false, empty = false;
    for (int level = 0; level < rank; level++) {
        const int d = job.column_major ? level : rank - 1 - level;
        TEFF_TRY(set_bounds(&job, level, d, box->begin[d], box->end[d]));
        if (box->tile[d] < 0)
            return teff_fail(TEFF_ERROR_ARGUMENT,
                             "%s: the tile's size in dimension %d, %" PRId64 ", is negative",
                             kernel->name, d, box->tile[d]);
        job.tile[level] = box->tile[d];
        overflow |= ckd_mul(&job.count, job.count, job.extent[level]);
        empty |= job.extent[level] == 0;
    }
    if (overflow && !empty)
        return teff_fail(TEFF_ERROR_ARGUMENT, "%s: the box has more than 2^63 - 1 points",
                         kernel->name);
    return submit(box->space, &job, result, length);
}

size_t teff_scratch_bytes(const teff_league *league, teff_scratch_level level, int team_size) {
    return league->team_scratch[level] + (size_t)team_size * league->thread_scratch[level];
}

teff_status teff_check_scratch(const teff_job *job, const teff_team_limits *limits, int team_size) {
    for (teff_scratch_level level = TEFF_FAST; level <= TEFF_LARGE; level++)
        if (teff_scratch_bytes(&job->league, level, team_size) > limits->scratch[level])
            return teff_fail(TEFF_ERROR_ARGUMENT,
                             "%s: a team of %d needs %zu bytes of %s scratch memory, which is over "
                             "the limit of %zu",
                             job->kernel->name, team_size,
                             teff_scratch_bytes(&job->league, level, team_size),
                             level == TEFF_FAST ? "fast" : "large", limits->scratch[level]);
    return TEFF_OK;
}

/* Keeps sums of sizes from overflowing, and leaves an absurd one over every limit. */
static size_t scratch_size(size_t bytes) {
    return bytes >> 48 ? (size_t)1 << 48 : round_up(bytes, 16);
}

teff_status teff_league_launch(const teff_kernel *kernel, const teff_league *league,
                               const void *args, void *result, int64_t length) {
    TEFF_TRY(teff_space_check(league->space, kernel->name));
    if (league->size < 0 || league->team_size < 0 || league->vector_length < 0 || league->chunk < 0)
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "%s: the league's size (%" PRId64
                         "), team size (%d), vector length (%d) or chunk (%" PRId64 ") is negative",
                         kernel->name, league->size, league->team_size, league->vector_length,
                         league->chunk);
    teff_job job = {.kernel = kernel,
                    .args = args,
                    .count = league->size,
                    .chunk = league->chunk,
                    .result_in_space = league->result_in_space,
                    .extent = {league->size},
                    .league = *league};
    for (int level = TEFF_FAST; level <= TEFF_LARGE; level++) {
        job.league.team_scratch[level] = scratch_size(league->team_scratch[level]);
        job.league.thread_scratch[level] = scratch_size(league->thread_scratch[level]);
    }
    TEFF_TRY(teff_check_scratch(&job, &league->space->limits, 1));
    return submit(league->space, &job, result, length);
}
