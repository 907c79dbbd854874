/* The routines that add: scans, sums by key and histograms. */
#include "algorithms/kind.h"
#include "core/arithmetic.h"
#include <inttypes.h>
#include <math.h>

static teff_status summand_of(const char *caller, teff_space space, const teff_view *view,
                              teff_type type, teff_number *number) {
    TEFF_TRY(teff_number_of(caller, space, view, type, number));
    if (type != teff_type_of_bool)
        return TEFF_OK;
    return teff_fail(TEFF_ERROR_ARGUMENT, "%s: '%s' is of bool, which cannot hold a sum", caller,
                     teff_view_name(view));
}

teff_status teff_array_scan(teff_view to, teff_view from, teff_type type, bool inclusive) {
    const char *const caller = inclusive ? "teff_inclusive_scan" : "teff_exclusive_scan";
    TEFF_TRY(TEFF_ARRAY_BEGIN(caller, false, &to, &from));
    TEFF_TRY(teff_array_check_lengths(caller, &to, &from));
    if (to.data != from.data || to.dim[0].stride != from.dim[0].stride)
        TEFF_TRY(teff_array_check_apart(caller, &to, &from));
    teff_number number;
    TEFF_TRY(summand_of(caller, to.head.space, &to, type, &number));
    return teff_arrays_for(number.kind)
        ->scan(teff_positions(&to), teff_strided_of(&to), teff_strided_of(&from), inclusive);
}

static teff_status reduce_by_key(const teff_view *const views[5], teff_type key_type,
                                 teff_type value_type, int64_t *count) {
    static const char caller[] = "teff_reduce_by_key";
    const teff_view *const to_keys = views[0], *const to_sums = views[1], *const keys = views[2],
                           *const values = views[3];
    TEFF_TRY(teff_array_begin(caller, true, views));
    TEFF_TRY(teff_array_check_lengths(caller, keys, values));
    for (int written = 0; written < 2; written++)
        for (int other = written + 1; other < 4; other++)
            TEFF_TRY(teff_array_check_apart(caller, views[written], views[other]));
    teff_number key, value;
    teff_space space = to_keys->head.space;
    TEFF_TRY(teff_number_of(caller, space, to_keys, key_type, &key));
    TEFF_TRY(summand_of(caller, space, to_sums, value_type, &value));
    const teff_run_routines *const typed = teff_runs_for(value.kind);
    const teff_range all = teff_light_range(space, teff_length(keys));
    teff_runs runs = {teff_strided_of(keys), {nullptr, 0}, key.kind};
    if (min64(teff_length(to_keys), teff_length(to_sums)) < all.end) {
        TEFF_TRY(typed->sum_runs(all, count, runs, runs.to, teff_strided_of(values)));
        TEFF_TRY(teff_array_check_room(caller, to_keys, *count));
        TEFF_TRY(teff_array_check_room(caller, to_sums, *count));
    }
    runs.to = teff_strided_of(to_keys);
    return typed->sum_runs(all, count, runs, teff_strided_of(to_sums), teff_strided_of(values));
}

int64_t teff_array_reduce_by_key(teff_view to_keys, teff_view to_sums, teff_view keys,
                                 teff_view values, teff_type key_type, teff_type value_type) {
    int64_t count;
    return reduce_by_key((const teff_view *const[]){&to_keys, &to_sums, &keys, &values, nullptr},
                         key_type, value_type, &count)
               ? -1
               : count;
}

TEFF_FOR(widen_counts, i, (teff_strided, to), (const int *, from), (bool, adds)) {
    TEFF_ITEM(int64_t, to, i) = (adds ? TEFF_ITEM(int64_t, to, i) : 0) + from[i];
}

static teff_status count_part(const teff_view *counts, teff_range part,
                              const teff_bin_routines *typed, teff_binning binning) {
    const teff_int_1d target = teff_view_as(teff_int_1d, *counts);
    /* A copy for each thread would take longer to make than so few values do to count. */
    const bool is_sparse = part.space->concurrency > 1 && part.end - part.begin < binning.bins;
    TEFF_SCOPED const teff_int_1d_sum scatter = teff_scatter_new(
        teff_int_1d_sum, target, is_sparse ? TEFF_SCATTER_ATOMIC : TEFF_SCATTER_DEFAULT);
    if (!scatter.target.head.space)
        return teff_last_failure();
    TEFF_TRY(teff_view_fill(target, 0));
    TEFF_TRY(typed->add_to_bins(part, scatter, binning));
    return teff_scatter_contribute(scatter);
}

static double exact_inverse(double x) {
    int exponent;
    return frexp(x, &exponent) == 0.5 && isfinite(1 / x) ? 1 / x : 0;
}

/* Counting is in int, whose atomics a GPU has in shared memory. */
teff_status teff_array_histogram(teff_view counts, teff_view values, teff_type type, double low,
                                 double high) {
    static const char caller[] = "teff_histogram";
    TEFF_TRY(TEFF_ARRAY_BEGIN(caller, false, &counts, &values));
    TEFF_TRY(teff_array_check_apart(caller, &counts, &values));
    teff_space space = counts.head.space;
    teff_number number;
    TEFF_TRY(teff_number_of(caller, space, &values, type, &number));
    const int64_t bins = teff_length(&counts), length = teff_length(&values);
    if (!bins || !(low < high) || !__builtin_isfinite((high - low) * (double)bins))
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "%s: [%g, %g) cannot be divided into the %" PRId64 " bins of '%s'", caller,
                         low, high, bins, teff_view_name(&counts));
    const teff_bin_routines *const typed = teff_bins_for(number.kind);
    const teff_binning binning = {
        teff_strided_of(&values), number.is_signed, low, high, exact_inverse(high - low), bins};
    if (length <= TEFF_FEW_VALUES && bins <= TEFF_FEW_BINS)
        return typed->count_few(space, teff_integers_of(&counts), binning, length);
    counts = teff_array_part(&counts, 0, bins, 1);
    if (counts.element_size == sizeof(int)) {
        if (length > INT_MAX)
            return teff_fail(TEFF_ERROR_ARGUMENT, "%s: %" PRId64 " values need counts of int64_t",
                             caller, length);
        return count_part(&counts, teff_positions(&values), typed, binning);
    }
    TEFF_SCOPED const teff_view narrow = teff_array_temporary(space, bins, sizeof(int));
    if (!narrow.head.space)
        return teff_last_failure();
    for (int64_t first = 0; first == 0 || first < length; first += INT_MAX) {
        TEFF_TRY(count_part(&narrow, teff_range(space, first, min64(length, first + INT_MAX)),
                            typed, binning));
        TEFF_TRY(widen_counts(teff_positions(&counts), teff_strided_of(&counts),
                              (const int *)narrow.data, first > 0));
    }
    return TEFF_OK;
}
