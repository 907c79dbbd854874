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

TEFF_VIEW_TYPE(double_5d, double, 5);

TEFF_FOR(step_elements, (e, f, i, j, k), (double_5d, to), (double_5d, from)) {
    TEFF_AT(to, e, f, i, j, k) = 0.5 * TEFF_AT(from, e, f, i, j, k);
}

TEFF_REDUCE(sum_elements, (e, f, i, j, k), TEFF_SUM(double), sum, (double_5d, u)) {
    *sum += TEFF_AT(u, e, f, i, j, k);
}

static double_5d new_elements(int64_t n) {
    const double_5d u = teff_view_new(
        double_5d, space, "u", (n, ELEMENT_FIELDS, ELEMENT_POINTS, ELEMENT_POINTS, ELEMENT_POINTS));
    teff_view_fill(u, 2);
    return u;
}

BENCH_ROW(box5d) {
    TEFF_SCOPED const double_5d to = new_elements(n), from = new_elements(n);
    BENCH_TIME {
        step_elements(teff_box_of(to), to, from);
        teff_fence(space);
    }
    bench_check(teff_view_get(to, n - 1, ELEMENT_FIELDS - 1, 0, 1, ELEMENT_POINTS - 1) == 1);
}

BENCH_ROW(mdreduce5d) {
    TEFF_SCOPED const double_5d u = new_elements(n);
    double sum = 0;
    BENCH_TIME { sum_elements(teff_box_of(u), &sum, u); }
    bench_check(sum == 2 * (double)teff_view_count(u));
}

TEFF_REDUCE(relax, (i, j), TEFF_SUM(double), change, (teff_double_2d, to), (teff_double_2d, u)) {
    const double next = 0.25 * (TEFF_AT(u, i - 1, j) + TEFF_AT(u, i + 1, j) + TEFF_AT(u, i, j - 1) +
                                TEFF_AT(u, i, j + 1));
    TEFF_AT(to, i, j) = next;
    *change += (next - TEFF_AT(u, i, j)) * (next - TEFF_AT(u, i, j));
}

BENCH_ROW(jacobi2d) {
    const int64_t side = work_side(n, 2);
    TEFF_SCOPED const teff_double_2d u = teff_view_new(teff_double_2d, space, "u", (side, side)),
                                     to = teff_view_new(teff_double_2d, space, "to", (side, side));
    teff_view_fill(u, 1);
    teff_view_set(u, 5, side / 2, side / 2);
    double change = 0;
    BENCH_TIME { relax(teff_interior_of(u, 1), &change, to, u); }
    bench_check(change == 20);
}

static void time_transfer(int64_t n, bool upward) {
    TEFF_SCOPED const teff_double_1d far = teff_view_new(teff_double_1d, space, "far", (n)),
                                     near = teff_view_new(teff_double_1d, teff_host_space(), "near",
                                                          (n));
    const teff_double_1d to = upward ? far : near, from = upward ? near : far;
    teff_view_fill(from, 2);
    BENCH_TIME { teff_view_copy(to, from); }
    bench_check(teff_view_get(to, n - 1) == 2);
}

BENCH_ROW(upload) { time_transfer(n, true); }
BENCH_ROW(download) { time_transfer(n, false); }
