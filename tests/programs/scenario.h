/* A program that uses most of teff and stops at its first failure, for tests that make calls fail.
 */
#pragma once

#include <teff/list.h>
#include <teff/map.h>
#include <teff/sort.h>
#include <teff/teff.h>

TEFF_MAP_TYPE(int_map, int, int);
TEFF_LIST_TYPE(int_list, teff_int_1d);

TEFF_FOR(descend, i, (teff_int_1d, x)) { TEFF_AT(x, i) = (int)-i; }
TEFF_REDUCE(spread, i, TEFF_ARRAY(TEFF_SUM(int)), sums) { sums[i % 3]++; }
TEFF_SCAN(count, i, TEFF_SUM(int), total, final) { ++*total; }
TEFF_ORDER(falling, int, a, b) { return *a > *b; }

TEFF_TEAM_FOR(tally, team, (teff_int_1d_sum, bins), (teff_tokens, tokens)) {
    const int token = teff_team_token_acquire(team, tokens);
    TEFF_ONCE_PER_TEAM(team)
        teff_scatter_update(bins, 1, token);
    teff_team_token_release(team, tokens, token);
}

/* Set by the test's error handler. */
static int failures;

#define STEP(...) \
    __VA_ARGS__;  \
    if (failures) \
    return

enum { LENGTH = 40000 };

static void record_a_graph(teff_space space, teff_int_1d x) {
    teff_graph *const graph = teff_graph_begin(space);
    if (!graph)
        return;
    const teff_range all = teff_range(space, 0, LENGTH, .result_in_space = true);
    if (!descend(all, x) && !count(all, x.data) && !teff_copy_async(space, x.data + 1, x.data, 4) &&
        !teff_graph_end(graph))
        teff_graph_launch(graph);
    teff_graph_free(graph);
}

static void use_instances(teff_space space, teff_int_1d x) {
    teff_space parts[2];
    STEP(teff_space_split(space, 2, parts));
    if (!descend(teff_range(parts[0], 0, LENGTH), x) && !teff_space_wait(parts[1], parts[0]))
        record_a_graph(parts[1], x);
    teff_space_free(parts[0]);
    teff_space_free(parts[1]);
}

static void share(teff_space space, teff_int_1d x) {
    STEP(TEFF_SCOPED const teff_int_1d_sum bins = teff_scatter_new(teff_int_1d_sum, x));
    STEP(teff_tokens tokens = teff_tokens_new(space, 3));
    tally(teff_league(space, 50, .team_scratch = {64, 64}), bins, tokens);
    teff_tokens_free(&tokens);
}

/* These read results that a kernel must have written. */
static void use_algorithms(teff_space space, teff_int_1d x) {
    STEP(teff_sort(x));
    STEP(teff_sort_with(x, falling()));
    STEP(TEFF_SCOPED int_map map = teff_map_new(int_map, space, "map", 10));
    STEP(teff_map_reserve(&map, 100));
    STEP(TEFF_SCOPED int_list list = teff_list_new(int_list, space, "list", 10));
    teff_list_reserve(&list, 100);
}

static void scenario(bool kernels_run) {
    STEP(teff_space space = teff_default_space());
    STEP(TEFF_SCOPED teff_int_1d x = teff_view_new(teff_int_1d, space, "x", (LENGTH)));
    STEP(TEFF_SCOPED const teff_int_1d pinned =
             teff_view_new(teff_int_1d, space, "pinned", (9), .memory = TEFF_MEMORY_PINNED));
    STEP(TEFF_SCOPED const teff_shared large = teff_shared_alloc(space, "large", 33 << 20));
    STEP(descend(teff_range_of(x), x));
    STEP(spread(teff_range(space, 0, LENGTH, .result_in_space = true), x.data, 3000));
    STEP(teff_view_copy(teff_view_slice(teff_int_1d, x, teff_span_by(0, 18, 2)),
                        teff_view_slice(teff_int_1d, x, teff_span(1, 10))));
    STEP(teff_view_resize(&x, (LENGTH + 1)));
    STEP(share(space, x));
    STEP(use_instances(space, x));
    if (kernels_run)
        use_algorithms(space, x);
}
