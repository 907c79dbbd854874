/* Recording and replaying graphs. */
#include "support.h"

TEFF_FOR(add, i, (int64_t *, x), (const int64_t *, by)) { x[i] += *by; }
TEFF_REDUCE(total, i, TEFF_SUM(int64_t), sum, (const int64_t *, x)) { *sum += x[i]; }
TEFF_REDUCE(by_parity, i, TEFF_ARRAY(TEFF_SUM(int64_t)), sums, (const int64_t *, x)) {
    sums[i % 2] += x[i];
}
TEFF_SCAN(running, i, TEFF_SUM(int64_t), sum, final, (const int64_t *, x), (int64_t *, out)) {
    *sum += x[i];
    if (final)
        out[i] = *sum;
}
TEFF_TEAM_FOR(add_results, team, (int64_t *, r)) {
    int64_t *const sum = teff_team_scratch(team, TEFF_LARGE, int64_t, 1);
    TEFF_ONCE_PER_TEAM(team) {
        *sum = r[0] + r[1] + r[2] + r[3] + r[4];
        r[5] = *sum;
    }
}

/* One launch feeds three that may run together, and the rest follows them all. */
static void replay_a_diamond(teff_space on) {
    const int64_t n = SCALED(1000000, 6000);
    int64_t *x = zeroed((size_t)n * 8), *out = zeroed((size_t)n * 8), *by = zeroed(8),
            *r = zeroed(6 * sizeof *r);
    const teff_range all = teff_range(on, 0, n, .result_in_space = true);
    teff_graph *graph = teff_graph_begin(on);
    add(all, x, by);
    const teff_node top = teff_graph_last(graph);
    total(all, r, x);
    const teff_node left = teff_graph_last(graph);
    teff_graph_after(graph, top);
    by_parity(all, r + 1, 2, x);
    const teff_node middle = teff_graph_last(graph);
    teff_graph_after(graph, top);
    running(all, r + 3, x, out);
    teff_copy_async(on, r + 4, out + 9, 8);
    add(teff_range(on, 0, 0), x, by);
    teff_graph_after(graph, left, middle, teff_graph_last(graph), left);
    add_results(teff_league(on, 1, .team_scratch = {0, 8}), r);
    teff_graph_end(graph);
    for (int64_t round = 1, each = 0; round <= 4; round++) {
        teff_copy(on, by, &round, sizeof round);
        teff_graph_launch(graph);
        teff_fence(on);
        each += round;
        assert_int_equal(READ(r + 5), each * (3 * n + 10));
    }
    teff_space_free(on);
    teff_graph_free(graph);
}
TEST(on_a_space) { replay_a_diamond(space); }
TEST(on_an_instance) {
    teff_space part;
    teff_space_split(space, 1, &part);
    replay_a_diamond(part);
}

TEFF_FOR(count, i, (teff_int_1d_sum, s), (teff_int_1d, step)) {
    teff_scatter_update(s, TEFF_AT(step, 0), i % 3);
}
TEST(views_and_scatters_are_recorded) {
    TEFF_SCOPED const teff_int_1d bins = teff_view_new(teff_int_1d, space, "bins", (3));
    teff_graph *graph = teff_graph_begin(space);
    { /* released before the replay */
        TEFF_SCOPED const teff_int_1d_sum s = teff_scatter_new(teff_int_1d_sum, bins);
        TEFF_SCOPED const teff_int_1d step = teff_view_new(teff_int_1d, space, "step", (1));
        teff_view_fill(step, 2);
        count(teff_range(space, 0, 3000), s, step);
    }
    teff_graph_end(graph);
    assert_int_equal(teff_view_get(bins, 0), 0);
    teff_graph_launch(graph);
    teff_graph_launch(graph);
    assert_int_equal(teff_view_get(bins, 2), 4000);
    teff_graph_free(graph);
}

TEST(misuse_is_reported) {
    int64_t *x = zeroed(8), sum;
    teff_graph *graph = teff_graph_begin(space);
    assert_error(teff_graph_begin(space), "already recording");
    assert_error(total(teff_range(space, 0, 1), &sum, x), "total", "would wait");
    assert_error(teff_fence(space), "would wait");
    assert_error(teff_copy(space, &sum, x, 8), "would wait");
    assert_error(teff_graph_after(graph, 0), "none of the graph's 0 nodes");
    assert_error(teff_graph_launch(graph), "teff_graph_end");
    teff_graph_end(graph);
    assert_error(teff_graph_end(graph), "not recording");
    assert_int_equal(teff_graph_launch(graph), TEFF_OK);
    teff_graph_free(graph);
    teff_graph_free(nullptr);
}

TEST_MAIN(run_on_each_space, on_a_space, on_an_instance, views_and_scatters_are_recorded,
          misuse_is_reported)
