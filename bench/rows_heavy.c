/* Long bodies that work on local arrays. */
#include "heavy_work.h"
#include "rows.h"

TEFF_FOR(stream_and_collide, (i, j, k), (teff_double_4d, to), (teff_double_4d, from)) {
    double f[DIRECTIONS];
    for (int q = 0; q < DIRECTIONS; q++)
        f[q] = TEFF_AT(from, i - lattice_step(q, 0), j - lattice_step(q, 1), k - lattice_step(q, 2),
                       q);
    lattice_collide(f);
    for (int q = 0; q < DIRECTIONS; q++)
        TEFF_AT(to, i, j, k, q) = f[q];
}

BENCH_ROW(lattice_boltzmann) {
    const int64_t side = work_side(n, 3);
    TEFF_SCOPED const teff_double_4d to = teff_view_new(teff_double_4d, space, "to",
                                                        (side, side, side, DIRECTIONS)),
                                     from = teff_view_new(teff_double_4d, space, "from",
                                                          (side, side, side, DIRECTIONS));
    teff_view_fill(from, 1);
    BENCH_TIME {
        stream_and_collide(teff_box(space, (1, 1, 1), (side - 1, side - 1, side - 1)), to, from);
        teff_fence(space);
    }
    bench_check(lattice_is_relaxed(teff_view_get(to, side - 2, 1, side - 2, DIRECTIONS - 1)));
}

TEFF_FOR(solve_columns, i, (teff_double_2d, to), (teff_double_2d, from)) {
    double x[UNKNOWNS];
    for (int k = 0; k < UNKNOWNS; k++)
        x[k] = TEFF_AT(from, i, k);
    solve_tridiagonal(x[0], x);
    for (int k = 0; k < UNKNOWNS; k++)
        TEFF_AT(to, i, k) = x[k];
}

BENCH_ROW(tridiagonal) {
    TEFF_SCOPED const teff_double_2d to = teff_view_new(teff_double_2d, space, "to", (n, UNKNOWNS)),
                                     from = teff_view_new(teff_double_2d, space, "from",
                                                          (n, UNKNOWNS));
    teff_view_fill(from, 1);
    BENCH_TIME {
        solve_columns(upto(n), to, from);
        teff_fence(space);
    }
    bench_check(solves_first_row(teff_view_get(to, n - 1, 0), teff_view_get(to, n - 1, 1)));
}
