/* Floats, structs and slices, and the time to a first result. */
#include "rows.h"

TEFF_FOR(fill_floats, i, (teff_float_1d, x)) { TEFF_AT(x, i) = work_sign(i); }

TEFF_REDUCE(dot_floats, i, TEFF_SUM(float), sum, (teff_float_1d, x), (teff_float_1d, y)) {
    *sum += TEFF_AT(x, i) * TEFF_AT(y, i);
}

static teff_float_1d new_floats(int64_t n, bool alternate) {
    const teff_float_1d x = teff_view_new(teff_float_1d, space, "x", (n));
    if (alternate)
        fill_floats(upto(n), x);
    else
        teff_view_fill(x, 1);
    return x;
}

TEFF_REDUCE(count_up, i, TEFF_SUM(int64_t), count) { ++*count; }

BENCH_ROW(startup) {
    int64_t count;
    count_up(upto(n), &count);
    bench_since_start();
    bench_check(count == n);
}

BENCH_ROW(dot_float) {
    TEFF_SCOPED const teff_float_1d x = new_floats(n, true), y = new_floats(n, false);
    float sum = 0;
    BENCH_TIME { dot_floats(upto(n), &sum, x, y); }
    bench_check(sum == work_signs_through(n - 1));
}

TEFF_REDUCE(widest_gap, i, TEFF_MAX(float), widest, (teff_float_1d, x), (teff_float_1d, y)) {
    work_widen(widest, TEFF_AT(x, i), TEFF_AT(y, i));
}

BENCH_ROW(reduce_max) {
    TEFF_SCOPED const teff_float_1d x = new_floats(n, true), y = new_floats(n, false);
    float widest = 0;
    BENCH_TIME { widest_gap(upto(n), &widest, x, y); }
    bench_check(widest == (n > 1 ? 1.0F : 0.0F));
}

TEFF_SCAN(add_floats, i, TEFF_SUM(float), sum, final, (teff_float_1d, to), (teff_float_1d, from)) {
    *sum += TEFF_AT(from, i);
    if (final)
        TEFF_AT(to, i) = *sum;
}

BENCH_ROW(scan_float) {
    TEFF_SCOPED const teff_float_1d from = new_floats(n, true), to = new_floats(n, false);
    BENCH_TIME {
        add_floats(upto(n), nullptr, to, from);
        teff_fence(space);
    }
    bench_check(teff_view_get(to, n - 1) == work_signs_through(n - 1));
}

TEFF_REDUCER(add_moments, work_moments, into, next, {0, 0, 0}) { work_add_moments(into, *next); }

TEFF_REDUCE(moments_of, i, add_moments, sums, (teff_float_1d, x)) {
    work_add_moments(sums, work_moments_of(TEFF_AT(x, i)));
}

BENCH_ROW(reduce_struct) {
    TEFF_SCOPED const teff_float_1d x = new_floats(n, true);
    work_moments sums = {0, 0, 0};
    BENCH_TIME { moments_of(upto(n), &sums, x); }
    bench_check(sums.count == (double)n && sums.sum == work_signs_through(n - 1));
}

TEFF_VIEW_TYPE(moments_1d, work_moments, 1);

BENCH_ROW(fill_struct) {
    TEFF_SCOPED const moments_1d x = teff_view_new(moments_1d, space, "x", (n));
    BENCH_TIME {
        teff_view_fill(x, work_moments_of(3));
        teff_fence(space);
    }
    bench_check(teff_view_get(x, n - 1).squares == 9);
}

TEFF_FOR(triad_of_views, i, (teff_double_1d, a), (teff_double_1d, b), (teff_double_1d, c)) {
    TEFF_AT(a, i) = TEFF_AT(b, i) + 3 * TEFF_AT(c, i);
}

/* On the columns of a row-major matrix. */
static void time_slices(int64_t n, bool copies) {
    TEFF_SCOPED const teff_double_2d m =
        teff_view_new(teff_double_2d, space, "m", (n, 3), .layout = TEFF_ROW_MAJOR);
    TEFF_SCOPED const teff_double_1d a = teff_view_new(teff_double_1d, space, "a", (n));
    const teff_double_1d b = teff_view_slice(teff_double_1d, m, TEFF_ALL, 0),
                         c = teff_view_slice(teff_double_1d, m, TEFF_ALL, 2);
    teff_view_fill(m, 2);
    BENCH_TIME {
        if (copies) {
            teff_view_copy(a, b);
        } else {
            triad_of_views(upto(n), a, b, c);
            teff_fence(space);
        }
    }
    bench_check(teff_view_get(a, n - 1) == (copies ? 2 : 8));
}

BENCH_ROW(triad_slice) { time_slices(n, false); }
BENCH_ROW(copy_slice) { time_slices(n, true); }

TEFF_FOR(row_norms, i, (double *, norms), (teff_double_2d, m)) {
    const teff_double_1d row = teff_view_slice(teff_double_1d, m, i, TEFF_ALL);
    double sum = 0;
    for (int64_t k = 0; k < teff_view_count(row); k++)
        sum += TEFF_AT(row, k) * TEFF_AT(row, k);
    norms[i] = sum;
}

BENCH_ROW(slice_in_kernel) {
    TEFF_SCOPED const teff_double_2d m = teff_view_new(teff_double_2d, space, "m", (n, 5));
    ARRAY(double, norms, n);
    teff_view_fill(m, 2);
    BENCH_TIME {
        row_norms(upto(n), norms, m);
        teff_fence(space);
    }
    bench_check(FETCH(norms + n - 1) == 20);
}

TEFF_FOR(halve_vectors, (i, d), (teff_double_2d, to), (teff_double_2d, from)) {
    TEFF_AT(to, i, d) = 0.5 * TEFF_AT(from, i, d);
}

TEFF_REDUCE(add_vectors, i, TEFF_ARRAY(TEFF_SUM(double)), sums, (teff_double_2d, v)) {
    for (int d = 0; d < 3; d++)
        sums[d] += TEFF_AT(v, i, d);
}

static teff_double_2d new_vectors(int64_t n) {
    const teff_double_2d v = teff_view_new(teff_double_2d, space, "v", (n, 3));
    teff_view_fill(v, 2);
    return v;
}

BENCH_ROW(box_of_vectors) {
    TEFF_SCOPED const teff_double_2d to = new_vectors(n), from = new_vectors(n);
    BENCH_TIME {
        halve_vectors(teff_box_of(to), to, from);
        teff_fence(space);
    }
    bench_check(teff_view_get(to, n - 1, 2) == 1);
}

BENCH_ROW(reduce_array) {
    TEFF_SCOPED const teff_double_2d v = new_vectors(n);
    double sums[3] = {};
    BENCH_TIME { add_vectors(upto(n), sums, 3, v); }
    bench_check(sums[0] == 2 * (double)n && sums[2] == sums[0]);
}

TEFF_FOR(draw_bins, i, (int *, bins)) { bins[i] = work_reduced_bin(i); }
TEFF_REDUCE(count_bins, i, TEFF_ARRAY(TEFF_SUM(int)), counts, (const int *, bins)) {
    counts[bins[i]]++;
}

BENCH_ROW(reduce_bins) {
    ARRAY(int, bins, n);
    draw_bins(upto(n), bins);
    int counts[REDUCED_BINS] = {};
    BENCH_TIME { count_bins(upto(n), counts, REDUCED_BINS, bins); }
    bench_check(work_are_bin_counts(counts, n));
}
