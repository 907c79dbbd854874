/* Views and boxes. */
#include "rows.h"

#include <math.h>

TEFF_FOR(fill_cube, (i, j, k), (teff_double_3d, u)) { TEFF_AT(u, i, j, k) = work_cube(i, j, k); }

TEFF_FOR(stencil, (i, j, k), (teff_double_3d, out), (teff_double_3d_const, u)) {
    TEFF_AT(out, i, j, k) = TEFF_AT(u, i - 1, j, k) + TEFF_AT(u, i + 1, j, k) +
                            TEFF_AT(u, i, j - 1, k) + TEFF_AT(u, i, j + 1, k) +
                            TEFF_AT(u, i, j, k - 1) + TEFF_AT(u, i, j, k + 1) -
                            6 * TEFF_AT(u, i, j, k);
}

TEFF_FOR(raw_stencil, (i, j, k), (double *, out), (const double *, u), (int64_t, n)) {
    const int64_t at = (i * n + j) * n + k;
    out[at] =
        u[at - n * n] + u[at + n * n] + u[at - n] + u[at + n] + u[at - 1] + u[at + 1] - 6 * u[at];
}

TEFF_REDUCE(sum_cube, (i, j, k), TEFF_SUM(double), sum, (teff_double_3d_const, u)) {
    *sum += TEFF_AT(u, i, j, k);
}

static teff_double_3d new_cube(int64_t n) {
    const int64_t side = work_side(n, 3);
    const teff_double_3d u = teff_view_new(teff_double_3d, space, "u", (side, side, side));
    fill_cube(teff_box_of(u), u);
    return u;
}

static void time_stencil(int64_t n, bool raw) {
    TEFF_SCOPED const teff_double_3d u = new_cube(n);
    TEFF_SCOPED const teff_double_3d out = new_cube(n);
    const int64_t side = u.dim[0].extent;
    teff_box inside = teff_interior_of(u, 1);
    if (raw)
        inside.order = TEFF_ROW_MAJOR;
    BENCH_TIME {
        if (raw)
            raw_stencil(inside, out.data, u.data, side);
        else
            stencil(inside, out, u.as_const);
        teff_fence(space);
    }
    double sum;
    sum_cube(inside, &sum, out.as_const);
    bench_check(sum == work_stencil_sum(side));
}

BENCH_ROW(stencil3d) { time_stencil(n, false); }
BENCH_ROW(stencil3d_raw_pointers) { time_stencil(n, true); }

BENCH_ROW(mdreduce3d) {
    TEFF_SCOPED const teff_double_3d u = new_cube(n);
    double sum = 0;
    BENCH_TIME { sum_cube(teff_box_of(u), &sum, u.as_const); }
    bench_check(sum == work_cube_sum(u.dim[0].extent));
}

TEFF_FOR(fill_matrix, (i, j), (teff_double_2d, m)) { TEFF_AT(m, i, j) = work_matrix(i, j); }
TEFF_REDUCE(wrong_entries, (i, j), TEFF_SUM(int64_t), wrong, (teff_double_2d, m)) {
    *wrong += TEFF_AT(m, i, j) != work_matrix(i, j);
}

BENCH_ROW(transpose) {
    const int64_t side = work_side(n, 2);
    TEFF_SCOPED const teff_double_2d from =
        teff_view_new(teff_double_2d, space, "from", (side, side), .layout = TEFF_ROW_MAJOR);
    TEFF_SCOPED const teff_double_2d to =
        teff_view_new(teff_double_2d, space, "to", (side, side), .layout = TEFF_COLUMN_MAJOR);
    fill_matrix(teff_box_of(from), from);
    BENCH_TIME { teff_view_copy(to, from); }
    int64_t wrong;
    wrong_entries(teff_box_of(to), &wrong, to);
    bench_check(wrong == 0);
}

BENCH_ROW(view_alloc_free) {
    BENCH_TIME {
        teff_double_1d v = teff_view_new(teff_double_1d, space, "v", (n / 8));
        teff_view_release(&v);
        teff_fence(space);
    }
    TEFF_SCOPED const teff_double_1d v = teff_view_new(teff_double_1d, space, "v", (n / 8));
    bench_check(teff_view_get(v, n / 8 - 1) == 0);
}
