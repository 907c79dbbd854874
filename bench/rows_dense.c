/* Team kernels on dense matrices. */
#include "rows.h"

static teff_double_2d new_square(int64_t side, double value) {
    const teff_double_2d m =
        teff_view_new(teff_double_2d, space, "m", (side, side), .layout = TEFF_ROW_MAJOR);
    teff_view_fill(m, value);
    return m;
}

TEFF_TEAM_FOR(scan_by_threads, team, (teff_double_2d, to), (teff_double_2d, from)) {
    double sum = 0;
    TEFF_THREAD_SCAN(team, k, 0, from.dim[1].extent, TEFF_SUM(double), sum, final) {
        sum += TEFF_AT(from, team->league_rank, k);
        if (final)
            TEFF_AT(to, team->league_rank, k) = sum;
    }
}

TEFF_TEAM_FOR(scan_by_lanes, team, (teff_double_2d, to), (teff_double_2d, from)) {
    const int64_t side = from.dim[0].extent, first = team->league_rank * MATVEC_ROWS;
    TEFF_THREAD_FOR(team, row, first, first + MATVEC_ROWS < side ? first + MATVEC_ROWS : side) {
        double sum = 0;
        TEFF_VECTOR_SCAN(team, k, 0, side, TEFF_SUM(double), sum, final) {
            sum += TEFF_AT(from, row, k);
            if (final)
                TEFF_AT(to, row, k) = sum;
        }
    }
}

static void time_row_scans(int64_t n, bool by_threads) {
    const int64_t side = work_side(n, 2);
    TEFF_SCOPED const teff_double_2d to = new_square(side, 0), from = new_square(side, 1);
    BENCH_TIME {
        if (by_threads)
            scan_by_threads(teff_league(space, side), to, from);
        else
            scan_by_lanes(teff_league(space, (side + MATVEC_ROWS - 1) / MATVEC_ROWS,
                                      .team_size = MATVEC_ROWS, .vector_length = 32),
                          to, from);
        teff_fence(space);
    }
    bench_check(teff_view_get(to, side - 1, side - 1) == (double)side);
}

BENCH_ROW(row_scans) { time_row_scans(n, false); }
BENCH_ROW(row_scans_by_threads) { time_row_scans(n, true); }

TEFF_TEAM_REDUCE(sum_of_squares, team, TEFF_SUM(double), total, (teff_double_2d, m)) {
    double sum = 0;
    TEFF_THREAD_REDUCE(team, k, 0, m.dim[1].extent, TEFF_SUM(double), sum)
        sum += TEFF_AT(m, team->league_rank, k);
    TEFF_ONCE_PER_TEAM(team)
        *total += sum * sum;
}

BENCH_ROW(league_reduce) {
    const int64_t side = work_side(n, 2);
    TEFF_SCOPED const teff_double_2d m = new_square(side, 1);
    double total = 0;
    BENCH_TIME { sum_of_squares(teff_league(space, side), &total, m); }
    bench_check(total == (double)(side * side * side));
}

enum { TILE = MATMUL_TILE, CELLS = TILE * TILE };

/* A team makes a tile of the product, from tiles of the factors that it copies to scratch memory.
 */
TEFF_TEAM_FOR(matmul, team, (teff_double_2d, c), (teff_double_2d, a), (teff_double_2d, b)) {
    const int64_t side = c.dim[0].extent, top = team->league_rank / (side / TILE) * TILE,
                  left = team->league_rank % (side / TILE) * TILE;
    double *const of_a = teff_team_scratch(team, TEFF_FAST, double, CELLS);
    double *const of_b = teff_team_scratch(team, TEFF_FAST, double, CELLS);
    double *const sums = teff_team_scratch(team, TEFF_FAST, double, CELLS);
    TEFF_THREAD_FOR(team, i, 0, TILE)
        TEFF_VECTOR_FOR(team, j, 0, TILE)
            sums[i * TILE + j] = 0;
    for (int64_t first = 0; first < side; first += TILE) {
        TEFF_THREAD_FOR(team, i, 0, TILE)
            TEFF_VECTOR_FOR(team, j, 0, TILE) {
                of_a[i * TILE + j] = TEFF_AT(a, top + i, first + j);
                of_b[i * TILE + j] = TEFF_AT(b, first + i, left + j);
            }
        teff_team_barrier(team);
        TEFF_THREAD_FOR(team, i, 0, TILE)
            TEFF_VECTOR_FOR(team, j, 0, TILE)
                sums[i * TILE + j] += work_tile_product(of_a + i * TILE, of_b + j);
        teff_team_barrier(team);
    }
    TEFF_THREAD_FOR(team, i, 0, TILE)
        TEFF_VECTOR_FOR(team, j, 0, TILE)
            TEFF_AT(c, top + i, left + j) = sums[i * TILE + j];
}

BENCH_ROW(matmul) {
    const int64_t tiles = (work_side(n, 2) + TILE - 1) / TILE, side = tiles * TILE;
    TEFF_SCOPED const teff_double_2d a = new_square(side, 2), b = new_square(side, 3),
                                     c = new_square(side, 0);
    BENCH_TIME {
        matmul(teff_league(space, tiles * tiles, .team_size = TILE, .vector_length = TILE,
                           .team_scratch[TEFF_FAST] = 3 * TEFF_SCRATCH_BYTES(double, CELLS)),
               c, a, b);
        teff_fence(space);
    }
    bench_check(teff_view_get(c, side - 1, side - 1) == 6 * (double)side);
}
