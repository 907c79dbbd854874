/* Narrow elements, wide ones, and arrays that are much longer than they are broad. */
#include "rows.h"
#include <teff/sort.h>

TEFF_FOR(scale_floats, i, (teff_float_1d, to), (teff_float_1d, from)) {
    TEFF_AT(to, i) = 3 * TEFF_AT(from, i);
}

BENCH_ROW(scale_float) {
    TEFF_SCOPED const teff_float_1d to = teff_view_new(teff_float_1d, space, "to", (n)),
                                    from = teff_view_new(teff_float_1d, space, "from", (n));
    teff_view_fill(from, 2);
    BENCH_TIME {
        scale_floats(upto(n), to, from);
        teff_fence(space);
    }
    bench_check(teff_view_get(to, n - 1) == 6);
}

BENCH_ROW(fill_zero) {
    TEFF_SCOPED const teff_int_1d x = teff_view_new(teff_int_1d, space, "x", (n));
    teff_view_fill(x, 1);
    BENCH_TIME {
        teff_view_fill(x, 0);
        teff_fence(space);
    }
    bench_check(teff_view_get(x, n - 1) == 0);
}

static void time_relayout(int64_t rows, int64_t columns) {
    TEFF_SCOPED const teff_double_2d from =
                                         teff_view_new(teff_double_2d, space, "from",
                                                       (rows, columns), .layout = TEFF_ROW_MAJOR),
                                     to =
                                         teff_view_new(teff_double_2d, space, "to", (rows, columns),
                                                       .layout = TEFF_COLUMN_MAJOR);
    teff_view_set(from, 5, rows - 1, 1);
    BENCH_TIME { teff_view_copy(to, from); }
    bench_check(teff_view_get(to, rows - 1, 1) == 5);
}

BENCH_ROW(relayout3) { time_relayout(n / 3, 3); }
BENCH_ROW(relayout19) { time_relayout(n / 19, 19); }

TEFF_REDUCE(add_rows, i, TEFF_ARRAY(TEFF_SUM(double)), sums, (teff_double_2d, m)) {
    for (int64_t j = 0; j < m.dim[1].extent; j++)
        sums[j] += TEFF_AT(m, i, j);
}

BENCH_ROW(column_sums) {
    TEFF_SCOPED const teff_double_2d m =
        teff_view_new(teff_double_2d, space, "m", (n, SUMMED_COLUMNS));
    teff_view_fill(m, 2);
    double sums[SUMMED_COLUMNS] = {};
    BENCH_TIME { add_rows(upto(n), sums, SUMMED_COLUMNS, m); }
    bench_check(sums[0] == 2 * (double)n && sums[SUMMED_COLUMNS - 1] == sums[0]);
}

TEFF_VIEW_TYPE(records, work_sums9, 1);
TEFF_ORDER(by_first, work_sums9, a, b) { return a->of[0] < b->of[0]; }
TEFF_FOR(draw_records, i, (records, r), (int64_t, round)) {
    TEFF_AT(r, i).of[0] = work_record_key(i, round);
}

BENCH_ROW(sort_records) {
    TEFF_SCOPED const records r = teff_view_new(records, space, "records", (n));
    int64_t round = 0;
    BENCH_TIME {
        bench_pause();
        draw_records(upto(n), r, round++);
        teff_fence(space);
        bench_resume();
        teff_sort_with(r, by_first());
    }
    bench_check(teff_view_get(r, 0).of[0] < teff_view_get(r, n / 2).of[0] &&
                teff_view_get(r, n / 2).of[0] < teff_view_get(r, n - 1).of[0]);
}
