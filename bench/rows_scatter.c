/* Scatter views, and what one would write without them. */
#include "rows.h"

TEFF_FOR(window, i, (teff_double_2d_sum, s), (int64_t, n)) {
    for (int j = 0; j < WINDOW_ROWS; j++)
        for (int k = 0; k < WINDOW_COLUMNS; k++)
            teff_scatter_update(s, 1, work_window_row(i, j, n), k);
}

TEFF_FOR(window_by_token, i, (teff_tokens, pool), (teff_double_3d, copies), (int64_t, n)) {
    const int token = teff_token_acquire(pool);
    for (int j = 0; j < WINDOW_ROWS; j++)
        for (int k = 0; k < WINDOW_COLUMNS; k++)
            TEFF_AT(copies, token, work_window_row(i, j, n), k) += 1;
    teff_token_release(pool, token);
}

TEFF_FOR(window_by_atomics, i, (teff_double_3d, copies), (int64_t, n)) {
    for (int j = 0; j < WINDOW_ROWS; j++)
        for (int k = 0; k < WINDOW_COLUMNS; k++)
            teff_atomic_add(&TEFF_AT(copies, 0, work_window_row(i, j, n), k), 1);
}

TEFF_REDUCE(count_other_than, (i, j), TEFF_SUM(int64_t), wrong, (teff_double_2d, v),
            (double, expected)) {
    *wrong += TEFF_AT(v, i, j) != expected;
}
TEFF_REDUCE(sum_copies, (t, i, j), TEFF_SUM(double), sum, (teff_double_3d, v)) {
    *sum += TEFF_AT(v, t, i, j);
}

/* Strategies are compared by the best of this many timings. In the first, threads that steal work
 * still fault in new pages of their copies. */
enum { TIMINGS = 3 };

static void time_window(int64_t n, teff_layout layout, teff_scatter_strategy strategy, bool cycle,
                        int timings) {
    if (strategy == TEFF_SCATTER_PLAIN && teff_space_concurrency(space) > 1) {
        bench_skip();
        return;
    }
    TEFF_SCOPED const teff_double_2d target =
        teff_view_new(teff_double_2d, space, "target", (n, WINDOW_COLUMNS), .layout = layout);
    TEFF_SCOPED const teff_double_2d_sum s = teff_scatter_new(teff_double_2d_sum, target, strategy);
    const int launches = cycle ? 1 : WINDOW_LAUNCHES;
    int64_t repetitions = 0;
    for (int timing = 0; timing < timings; timing++, repetitions += bench_repetitions())
        BENCH_TIME {
            for (int k = 0; k < launches; k++)
                window(upto(n), s, n);
            if (cycle)
                teff_scatter_contribute(s);
            teff_fence(space);
        }
    bench_divide(launches);
    teff_scatter_contribute(s);
    int64_t wrong;
    count_other_than(teff_box_of(target), &wrong, target,
                     (double)(repetitions * launches * WINDOW_ROWS));
    bench_check(wrong == 0);
}

/* A copy for each token on the host, and plain atomics on a GPU. */
static void time_by_hand(int64_t n, teff_layout layout) {
    const teff_tokens pool = teff_tokens_global(space);
    const bool on_host = teff_space_is_host(space), by_rows = layout == TEFF_ROW_MAJOR;
    TEFF_SCOPED const teff_double_3d copies = teff_view_new(
        teff_double_3d, space, "copies", (on_host ? pool.size : 1, n, WINDOW_COLUMNS),
        .stride = {n * WINDOW_COLUMNS, by_rows ? WINDOW_COLUMNS : 1, by_rows ? 1 : n});
    int64_t repetitions = 0;
    for (int timing = 0; timing < TIMINGS; timing++, repetitions += bench_repetitions())
        BENCH_TIME {
            for (int k = 0; k < WINDOW_LAUNCHES; k++)
                if (on_host)
                    window_by_token(upto(n), pool, copies, n);
                else
                    window_by_atomics(upto(n), copies, n);
            teff_fence(space);
        }
    bench_divide(WINDOW_LAUNCHES);
    double sum;
    sum_copies(teff_box_of(copies), &sum, copies);
    bench_check(sum == (double)(repetitions * WINDOW_LAUNCHES * n * WINDOW_ROWS * WINDOW_COLUMNS));
}

BENCH_ROW(scatter_window_kernel) {
    time_window(n, TEFF_LAYOUT_SPACE, TEFF_SCATTER_DEFAULT, false, 1);
}
BENCH_ROW(scatter_window_cycle) {
    time_window(n, TEFF_LAYOUT_SPACE, TEFF_SCATTER_DEFAULT, true, 1);
}

#define STRATEGIES(name, layout)                                                                 \
    BENCH_ROW(window_##name##_default) {                                                         \
        time_window(n, layout, TEFF_SCATTER_DEFAULT, false, TIMINGS);                            \
    }                                                                                            \
    BENCH_ROW(window_##name##_duplicated) {                                                      \
        time_window(n, layout, TEFF_SCATTER_DUPLICATED, false, TIMINGS);                         \
    }                                                                                            \
    BENCH_ROW(window_##name##_atomic) { time_window(n, layout, TEFF_SCATTER_ATOMIC, false, 1); } \
    BENCH_ROW(window_##name##_plain) {                                                           \
        time_window(n, layout, TEFF_SCATTER_PLAIN, false, TIMINGS);                              \
    }                                                                                            \
    BENCH_ROW(window_##name##_by_hand) { time_by_hand(n, layout); }
STRATEGIES(rows, TEFF_ROW_MAJOR)
STRATEGIES(cols, TEFF_COLUMN_MAJOR)

TEFF_FOR(make_keys, i, (int *, keys), (bool, spread)) {
    keys[i] = spread ? (int)work_slot(i) : work_bin(i);
}
TEFF_FOR(count_keys, i, (teff_double_1d_sum, s), (const int *, keys)) {
    teff_scatter_update(s, 1, keys[i]);
}
TEFF_REDUCE(sum_bins, i, TEFF_SUM(double), sum, (teff_double_1d, bins)) {
    *sum += TEFF_AT(bins, i);
}

static void time_histogram(int64_t n, bool spread) {
    ARRAY(int, keys, n);
    make_keys(upto(n), keys, spread);
    TEFF_SCOPED const teff_double_1d bins =
        teff_view_new(teff_double_1d, space, "bins", (spread ? SPREAD_SLOTS : HIST_BINS));
    TEFF_SCOPED const teff_double_1d_sum s = teff_scatter_new(teff_double_1d_sum, bins);
    BENCH_TIME {
        count_keys(upto(n), s, keys);
        teff_scatter_contribute(s);
        teff_fence(space);
    }
    double sum;
    sum_bins(teff_range_of(bins), &sum, bins);
    bench_check(sum == (double)(n * bench_repetitions()));
    bench_check(spread ||
                teff_view_get(bins, 7) == work_keys_in_bin(n, 7) * (double)bench_repetitions());
}

BENCH_ROW(scatter_hist) { time_histogram(n, false); }
BENCH_ROW(scatter_spread) { time_histogram(n, true); }

TEFF_FOR(add_to_corners, i, (teff_double_1d_sum, s), (int64_t, n), (work_mesh, mesh)) {
    for (int corner = 0; corner < CELL_CORNERS; corner++)
        teff_scatter_update(s, 1, work_corner(i, corner, n, mesh));
}

static void time_corners(int64_t n, work_mesh mesh) {
    TEFF_SCOPED const teff_double_1d sums = teff_view_new(
        teff_double_1d, space, "sums", (mesh == MESH_APART ? CELL_CORNERS * n : SPREAD_SLOTS));
    TEFF_SCOPED const teff_double_1d_sum s = teff_scatter_new(teff_double_1d_sum, sums);
    BENCH_TIME {
        add_to_corners(upto(n), s, n, mesh);
        teff_scatter_contribute(s);
        teff_fence(space);
    }
    double sum;
    sum_bins(teff_range_of(sums), &sum, sums);
    bench_check(sum == (double)(CELL_CORNERS * n * bench_repetitions()));
}

BENCH_ROW(scatter_corners_apart) { time_corners(n, MESH_APART); }
BENCH_ROW(scatter_corners_spread) { time_corners(n, MESH_SPREAD); }
BENCH_ROW(scatter_corners_sorted) { time_corners(n, MESH_SORTED); }
