/* Team kernels, each at its best shape. */
#include "../examples/cg_solver.h"
#include "../examples/md_system.h"
#include "rows.h"

static int most_lanes(int on_gpu) { return teff_space_is_host(space) ? 2 : on_gpu; }

TEFF_TEAM_FOR(spmv, team, (cg_matrix, a), (const double *, x), (double *, y),
              (int, rows_per_team)) {
    const int64_t first = team->league_rank * rows_per_team, last = first + rows_per_team;
    TEFF_THREAD_FOR(team, row, first, last < a.rows ? last : a.rows) {
        double sum = 0;
        TEFF_VECTOR_REDUCE(team, k, a.start[row], a.start[row + 1], TEFF_SUM(double), sum)
            sum += a.value[k] * x[a.column[k]];
        TEFF_ONCE_PER_THREAD(team)
            y[row] = sum;
    }
}
TEFF_FOR(set_ones, i, (double *, x)) { x[i] = 1; }
TEFF_REDUCE(wrong_row_sums, i, TEFF_SUM(int), wrong, (const double *, y), (int, side)) {
    *wrong += y[i] != 27 - cg_row(side, (int)i, nullptr, nullptr);
}

BENCH_ROW(spmv) {
    const int side = (int)work_side(n, 3);
    const cg_matrix a = cg_matrix_new(space, side);
    ARRAY(double, x, a.rows);
    ARRAY(double, y, a.rows);
    set_ones(upto(a.rows), x);
    for (int lanes = 2; lanes <= most_lanes(16); lanes *= 2) {
        const int rows = SPMV_LANES / lanes;
        BENCH_TIME {
            spmv(teff_league(space, (a.rows + rows - 1) / rows, .team_size = rows,
                             .vector_length = lanes),
                 a, x, y, rows);
            teff_fence(space);
        }
    }
    int wrong;
    wrong_row_sums(upto(a.rows), &wrong, y, side);
    bench_check(wrong == 0);
    cg_matrix_free(space, a);
}

TEFF_TEAM_FOR(matvec, team, (const double *, a), (const double *, x), (double *, y),
              (int64_t, side)) {
    const int64_t first = team->league_rank * MATVEC_ROWS, last = first + MATVEC_ROWS;
    TEFF_THREAD_FOR(team, row, first, last < side ? last : side) {
        double sum = 0;
        TEFF_VECTOR_REDUCE(team, k, 0, side, TEFF_SUM(double), sum)
            sum += a[row * side + k] * x[k];
        TEFF_ONCE_PER_THREAD(team)
            y[row] = sum;
    }
}

TEFF_TEAM_FOR(row_by_team, team, (const double *, a), (const double *, x), (double *, y),
              (int64_t, side)) {
    double sum = 0;
    TEFF_THREAD_REDUCE(team, k, 0, side, TEFF_SUM(double), sum)
        sum += a[team->league_rank * side + k] * x[k];
    TEFF_ONCE_PER_TEAM(team)
        y[team->league_rank] = sum;
}

static void time_matvec(int64_t n, bool by_threads) {
    const int64_t side = work_side(n, 2);
    ARRAY(double, a, side *side);
    ARRAY(double, x, side);
    ARRAY(double, y, side);
    set_ones(upto(side * side), a);
    set_ones(upto(side), x);
    BENCH_TIME {
        if (by_threads)
            row_by_team(teff_league(space, side), a, x, y, side);
        else
            matvec(teff_league(space, (side + MATVEC_ROWS - 1) / MATVEC_ROWS,
                               .team_size = MATVEC_ROWS, .vector_length = 32),
                   a, x, y, side);
        teff_fence(space);
    }
    bench_check(FETCH(y) == (double)side && FETCH(y + side - 1) == (double)side);
}

BENCH_ROW(matvec) { time_matvec(n, false); }
BENCH_ROW(matvec_by_threads) { time_matvec(n, true); }

BENCH_ROW(cg) {
    const int side = (int)work_side(n, 3);
    for (int lanes = 2; lanes <= most_lanes(32); lanes *= 2) {
        cg_solver s = cg_new(space, side, lanes);
        BENCH_TIME {
            cg_restart(&s);
            for (int k = 0; k < CG_ITERATIONS; k += CG_BATCH)
                teff_graph_launch(s.batch);
            teff_fence(space);
        }
        bench_check(work_cg_converges(side, cg_residual(&s)));
        cg_free(&s);
    }
    bench_divide(CG_ITERATIONS);
}

BENCH_ROW(md) {
    for (int lanes = 1; lanes <= most_lanes(16); lanes *= 4) {
        md_system system = md_new(space, (int)work_side(n / 4, 3), lanes);
        const double before = md_energy(&system);
        BENCH_TIME {
            for (int k = 0; k < MD_STEPS; k++)
                teff_graph_launch(system.step);
            teff_fence(space);
        }
        bench_check(fabs(md_energy(&system) / before - 1) < 1e-2);
        md_free(&system);
    }
    bench_divide(MD_STEPS);
}
