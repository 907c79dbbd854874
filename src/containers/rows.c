#include "algorithms/array.h"
#include "core/graph.h"
#include <inttypes.h>
#include <stdckdint.h>
#include <teff/rows.h>

teff_status teff_rows_build(const char *name, teff_range range, teff_int64_1d *start, void *entries,
                            size_t element_size, teff_runner *run, const void *context) {
    TEFF_TRY(teff_space_check(range.space, name));
    TEFF_TRY(teff_graph_refuse_wait(range.space, name));
    int64_t rows, total, first_changed;
    if (range.end < range.begin || ckd_sub(&rows, range.end, range.begin) || rows == INT64_MAX)
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "%s: the range [%" PRId64 ", %" PRId64
                         ") ends before it begins, or is too long",
                         name, range.begin, range.end);
    range.result_in_space = false;
    TEFF_SCOPED const teff_int64_1d starts =
        teff_view_new(teff_int64_1d, range.space, name, (rows + 1), .begin = {range.begin});
    if (!starts.data)
        return teff_last_failure();
    TEFF_TRY(run(&(teff_rows_job){range, starts, nullptr, nullptr}, context));
    TEFF_TRY(teff_exclusive_scan(starts, starts));
    TEFF_TRY(teff_array_read(range.space, starts.data + rows, sizeof total, &total));
    TEFF_SCOPED const teff_view filled =
        teff_view_create(range.space, 1, element_size, &total,
                         &(teff_view_options){.label = name, .uninitialized = true});
    if (!filled.data)
        return teff_last_failure();
    TEFF_TRY(run(&(teff_rows_job){range, starts, filled.data, &first_changed}, context));
    if (first_changed != INT64_MAX)
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "%s: row %" PRId64
                         " did not add as many entries when it was filled as when it was counted",
                         name, first_changed);
    *start = teff_view_retain(starts);
    teff_view_restore_(entries, 1, teff_view_retained(filled));
    return TEFF_OK;
}
