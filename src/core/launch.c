/* Checks a launch and hands it to its back end. */
#include "core/backend.h"

#include <inttypes.h>

static teff_status set_bounds(teff_job *job, int level, int dimension, int64_t begin, int64_t end) {
    job->begin[level] = begin;
    if (end >= begin && !__builtin_sub_overflow(end, begin, &job->extent[level]))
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
    if (length < 0 || __builtin_mul_overflow(length, loop->reducer.size, &bytes))
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "%s: the result's length, %" PRId64 ", is negative or overflows a size",
                         job->kernel->name, length);
    job->value_bytes = (size_t)bytes;
    if (loop->pattern == TEFF_PATTERN_REDUCE && !result && length)
        return teff_fail(TEFF_ERROR_ARGUMENT, "%s: the result pointer is NULL", job->kernel->name);
    if (!length)
        job->result = NULL;
    return space->backend->launch(space, job);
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
        overflow |= __builtin_mul_overflow(job.count, job.extent[level], &job.count);
        empty |= job.extent[level] == 0;
    }
    if (overflow && !empty)
        return teff_fail(TEFF_ERROR_ARGUMENT, "%s: the box has more than 2^63 - 1 points",
                         kernel->name);
    return submit(box->space, &job, result, length);
}
