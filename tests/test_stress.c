/* Several threads mix launches, instances, graphs, allocations, tokens and atomics on an
 * oversubscribed space. STRESS_ROUNDS sets the length, and STRESS_SEED the mix. */
#include "support.h"
#include <pthread.h>
#include <teff/algorithm.h>
#include <teff/sort.h>

enum { CALLERS = 6, TOKENS = 5 };

typedef struct triple {
    int64_t part[3];
} triple;

TEFF_REDUCER(add_triples, triple, into, next, {{0}}) {
    for (int k = 0; k < 3; k++)
        into->part[k] += next->part[k];
}

typedef struct common {
    triple total;
    int64_t uses[TOKENS]; /* each guarded by its token alone */
} common;

TEFF_FOR(contend, i, (common *, all), (teff_tokens, tokens)) {
    const int token = teff_token_acquire(tokens);
    all->uses[token]++;
    teff_token_release(tokens, token);
    teff_atomic_join(add_triples, &all->total, {{1, 2, 3}});
}

TEFF_FOR(number, i, (teff_int64_1d, x)) { TEFF_AT(x, i) = x.dim[0].extent - i; }
TEFF_FOR(tally, i, (teff_int64_1d_sum, bins)) { teff_scatter_update(bins, 1, i % 3); }

TEFF_TEAM_REDUCE(add_in_teams, team, TEFF_SUM(int64_t), sum, (teff_int64_1d, x)) {
    TEFF_TEAM_VECTOR_FOR(team, i, team->league_rank * x.dim[0].extent / team->league_size,
                         (team->league_rank + 1) * x.dim[0].extent / team->league_size)
        *sum += TEFF_AT(x, i);
}

typedef struct caller {
    pthread_t thread;
    uint64_t state;
    int64_t rounds, contended, wrong;
    common *all;
    teff_tokens tokens;
} caller;

static int64_t draw(caller *c, int64_t bound) {
    return (int64_t)(mix(c->state++) % (uint64_t)bound);
}

static bool act(caller *c, teff_space on) {
    const int64_t n = 3 + draw(c, 1L << draw(c, SCALED(17, 9))), triangle = n * (n + 1) / 2;
    TEFF_SCOPED const teff_int64_1d x = teff_view_new(teff_int64_1d, on, "x", (n));
    int64_t sum;
    number(teff_range_of(x), x);
    switch (draw(c, 6)) {
    case 0: c->contended += n % 500; return !contend(teff_range(on, 0, n % 500), c->all, c->tokens);
    case 1: return !teff_inclusive_scan(x, x) && teff_view_get(x, n - 1) == triangle;
    case 2: return !teff_sort(x) && teff_view_get(x, n / 2) == n / 2 + 1;
    case 3: return !add_in_teams(teff_league(on, 7), &sum, x) && sum == triangle;
    case 4: {
        TEFF_SCOPED const teff_int64_1d_sum bins = teff_scatter_new(teff_int64_1d_sum, x);
        return !tally(teff_range(on, 0, 3 * n), bins) && !teff_scatter_contribute(bins) &&
               teff_view_get(x, 0) == 2 * n;
    }
    default: {
        teff_graph *const graph = teff_graph_begin(on);
        teff_reverse(x);
        teff_exclusive_scan(x, x);
        const bool ran = !teff_graph_end(graph) && !teff_graph_launch(graph);
        teff_graph_free(graph);
        return ran && teff_view_get(x, n - 1) == triangle - n;
    }
    }
}

static void *call(void *argument) {
    caller *const c = argument;
    for (int64_t round = 0; round < c->rounds; round++) {
        teff_space parts[2] = {space, space};
        if (draw(c, 4) == 0)
            teff_space_split(space, 2, parts);
        for (int k = 0; k < 4; k++)
            c->wrong += !act(c, parts[k % 2]);
        teff_space_wait(parts[0], parts[1]);
        teff_space_free(parts[0]);
        teff_space_free(parts[1]);
    }
    return nullptr;
}

static int64_t setting(const char *name, int64_t usual) {
    const char *const text = getenv(name);
    return text ? strtoll(text, nullptr, 10) : usual;
}

TEST(everything_at_once) {
    caller callers[CALLERS];
    common *const all = zeroed(sizeof *all);
    teff_tokens tokens = teff_tokens_new(space, TOKENS);
    for (int k = 0; k < CALLERS; k++) {
        callers[k] = (caller){.state = mix((uint64_t)(setting("STRESS_SEED", 1) * CALLERS + k)),
                              .rounds = setting("STRESS_ROUNDS", SCALED(100, 3)),
                              .all = all,
                              .tokens = tokens};
        assert_int_equal(pthread_create(&callers[k].thread, nullptr, call, &callers[k]), 0);
    }
    int64_t contended = 0, wrong = 0, uses = 0;
    for (int k = 0; k < CALLERS; k++) {
        pthread_join(callers[k].thread, nullptr);
        contended += callers[k].contended;
        wrong += callers[k].wrong;
    }
    const common seen = READ(all);
    teff_tokens_free(&tokens);
    for (int k = 0; k < TOKENS; k++)
        uses += seen.uses[k];
    assert_int_equal(wrong, 0);
    assert_int_equal(uses, contended);
    assert_true(seen.total.part[0] == contended && seen.total.part[2] == 3 * contended);
}

__attribute__((constructor)) static void oversubscribe(void) { setenv("TEFF_THREADS", "5", 0); }

TEST_MAIN(run_on_each_space, everything_at_once)
