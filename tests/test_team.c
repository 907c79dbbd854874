/* Teams: loops, collectives, scratch memory and limits. */
#include "support.h"

/* Team size and vector length; 0 is teff's choice. */
static const int shapes[][2] = {{0, 0},  {1, 1},  {7, 1},  {5, 4},  {3, 32},
                                {64, 2}, {0, 16}, {96, 0}, {128, 8}};
#define SHAPED(k, teams, ...) \
    teff_league(space, teams, .team_size = shapes[k][0], .vector_length = shapes[k][1], __VA_ARGS__)

enum { ROWS = 11, COLUMNS = 37, CELLS = ROWS * COLUMNS };

TEFF_TEAM_FOR(visit, team, (int *, cells), (int *, rows), (int *, teams)) {
    int *const own = cells + team->league_rank * CELLS;
    TEFF_THREAD_FOR(team, i, -3, ROWS - 3) {
        TEFF_VECTOR_FOR(team, j, 0, COLUMNS)
            own[(i + 3) * COLUMNS + j] += 1;
        TEFF_ONCE_PER_THREAD(team)
            rows[team->league_rank * ROWS + i + 3] += 1;
    }
    teff_team_barrier(team);
    TEFF_TEAM_VECTOR_FOR(team, k, 0, CELLS)
        own[CELLS - 1 - k] *= 10;
    TEFF_ONCE_PER_TEAM(team)
        teams[team->league_rank] += (int)team->league_size;
}
static void assert_all(const int *in_space, int count, int expected) {
    const int *x = download(in_space, (size_t)count * sizeof *x);
    for (int k = 0; k < count; k++)
        assert_int_equal(x[k], expected);
}
TEST(each_index_once) {
    for (int k = 0; k < LENGTH(shapes); k++) {
        int *cells = zeroed(sizeof(int[5][CELLS])), *rows = zeroed(sizeof(int[5][ROWS])),
            *teams = zeroed(sizeof(int[5]));
        visit(SHAPED(k, 5), cells, rows, teams);
        visit(SHAPED(k, 0), cells, rows, teams);
        assert_all(cells, 5 * CELLS, 10);
        assert_all(rows, 5 * ROWS, 1);
        assert_all(teams, 5, 5);
    }
}

/* On the CPU, a long one of these runs over lanes, and its remainder as a plain loop. */
TEFF_TEAM_REDUCE(reduce_reals, team, TEFF_SUM(int), wrong, (bool, can_break)) {
    const int n = (int)team->league_rank;
    double sum = 0.5, stopped = 1;
    float odd = 2, least = 7;
    TEFF_VECTOR_REDUCE(team, i, -3, n - 3, TEFF_SUM(double), sum)
        sum += (double)(i + 3);
    TEFF_TEAM_VECTOR_REDUCE(team, i, 0, n, TEFF_SUM(float), odd) {
        if (i % 2 == 0)
            continue;
        odd++;
    }
    TEFF_VECTOR_REDUCE(team, i, 0, n, TEFF_MIN(float), least)
        if (i == n / 3)
            least = -1;
    TEFF_VECTOR_REDUCE(team, i, 0, 2 * n, TEFF_SUM(double), stopped) {
        stopped += i <= n || can_break;
        if (i == n && can_break)
            break;
    }
    *wrong += sum != 0.5 + n * (n - 1) / 2.0 || (int)odd != 2 + n / 2 ||
              (int)least != (n ? -1 : 7) || stopped != (n ? n + 2 : 1);
}
TEST(real_vector_reductions_of_every_length) {
    int wrong;
    reduce_reals(teff_league(space, 200, .team_size = 1, .vector_length = 1), &wrong, true);
    assert_int_equal(wrong, 0);
    reduce_reals(teff_league(space, 200, .team_size = 2, .vector_length = 8), &wrong, false);
    assert_int_equal(wrong, 0);
}

TEFF_TEAM_FOR(sign_in, team, (int *, teams)) {
    TEFF_ONCE_PER_TEAM(team)
        teams[team->league_rank]++;
}
TEST(each_of_many_teams_once) {
    const int n = SCALED(100001, 301);
    int *teams = zeroed((size_t)n * sizeof(int));
    sign_in(teff_league(space, n), teams);
    assert_all(teams, n, 1);
}

typedef struct {
    int64_t bin[40];
} wide;
TEFF_REDUCER(add_wide, wide, into, next, {{0}}) {
    for (int k = 0; k < 40; k++)
        into->bin[k] += next->bin[k];
}

/* Back to back with no barrier, each from a value that must count once. */
TEFF_TEAM_REDUCE(reduce_within, team, TEFF_SUM(int), wrong, (int64_t, n)) {
    int64_t a = 100, b = 200;
    TEFF_THREAD_REDUCE(team, i, 0, n, TEFF_SUM(int64_t), a)
        a += i;
    TEFF_TEAM_VECTOR_REDUCE(team, i, 0, n, TEFF_SUM(int64_t), b)
        b += 2 * i;
    *wrong += a != 100 + n * (n - 1) / 2 || b != 200 + n * (n - 1);

    int64_t once = 3, running = 4;
    TEFF_THREAD_REDUCE(team, i, 0, n, TEFF_SUM(int64_t), once)
        TEFF_ONCE_PER_THREAD(team)
            once += i;
    TEFF_THREAD_SCAN(team, i, 0, n, TEFF_SUM(int64_t), running, final)
        TEFF_ONCE_PER_THREAD(team)
            *wrong += running++ != 4 + i && final;
    *wrong += once != 3 + n * (n - 1) / 2 || running != 4 + n;

    double nested = 0.5;
    TEFF_THREAD_REDUCE(team, i, 0, 9, TEFF_SUM(double), nested) {
        double row = 1;
        TEFF_VECTOR_REDUCE(team, j, 0, i, TEFF_SUM(double), row)
            row += 2;
        nested += row;
    }
    *wrong += nested != 81.5;

    TEFF_VALUE(TEFF_MINLOC(float)) least = {.value = 50, .index = 7777};
    TEFF_TEAM_VECTOR_REDUCE(team, i, 0, n, TEFF_MINLOC(float), least)
        teff_minloc_update(&least, i % 10 == 3 ? -1.0F : 99.0F, i);
    *wrong += least.index != (n > 3 ? 3 : 7777);

    wide counts = {{5}};
    TEFF_THREAD_REDUCE(team, i, 0, 80, add_wide, counts)
        counts.bin[i % 40]++;
    *wrong += counts.bin[0] != 7 || counts.bin[39] != 2;
}
TEST(reductions_within_a_team) {
    for (int k = 0, wrong; k < LENGTH(shapes); k++)
        for (int64_t n = 0; n < 2000; n = n * 40 + 1) {
            reduce_within(SHAPED(k, 2), &wrong, n);
            assert_int_equal(wrong, 0);
        }
}

/* x -> a x + b, which do not commute. */
typedef struct {
    uint32_t a, b;
} affine;
TEFF_REDUCER(compose, affine, into, next, {1, 0}) {
    *into = (affine){into->a * next->a, into->b * next->a + next->b};
}
static void step(affine *f, int64_t i) { *f = (affine){f->a * 3, f->b * 3 + (uint32_t)i}; }

TEFF_TEAM_REDUCE(scan_within, team, TEFF_SUM(int), wrong, (int64_t, n), (const affine *, expected),
                 (int *, finals)) {
    affine f = expected[0], g = f, h = f;
    TEFF_THREAD_SCAN(team, i, 0, n, compose, f, final) {
        *wrong += final && f.b != expected[i].b;
        step(&f, i);
    }
    TEFF_TEAM_VECTOR_SCAN(team, i, 0, n, compose, g, final) {
        *wrong += final && g.b != expected[i].b;
        if (final)
            finals[i]++;
        step(&g, i);
    }
    TEFF_VECTOR_SCAN(team, i, 0, n, compose, h, final) {
        *wrong += final && h.b != expected[i].b;
        step(&h, i);
    }
    *wrong += f.b != expected[n].b || g.b != f.b || h.b != f.b || h.a != expected[n].a;
}
TEST(scans_keep_their_order) {
    affine expected[300] = {{5, 9}};
    for (int i = 1; i < 300; i++) {
        expected[i] = expected[i - 1];
        step(&expected[i], i - 1);
    }
    for (int k = 0, wrong; k < LENGTH(shapes); k++)
        for (int n = 0; n < 300; n = n * 16 + 1) {
            int *finals = zeroed(sizeof(int[300]));
            scan_within(SHAPED(k, 1), &wrong, n, upload(expected, sizeof expected), finals);
            assert_int_equal(wrong, 0);
            assert_all(finals, n, 1);
        }
}

TEFF_TEAM_REDUCE(broadcast, team, TEFF_SUM(int), wrong) {
    wide w = {.bin[39] = team->rank * 100 + team->lane};
    char c = (char)team->lane;
    teff_team_broadcast(team, &w, team->size - 1);
    teff_thread_broadcast(team, &c);
    *wrong += w.bin[39] != (team->size - 1) * 100L || c != 0;
}
TEFF_TEAM_REDUCE(count_teams, team, TEFF_ARRAY(TEFF_SUM(int64_t)), counts) {
    TEFF_ONCE_PER_TEAM(team)
        counts[team->league_rank % 3]++;
}
TEST(broadcasts_and_league_reductions) {
    for (int k = 0, wrong; k < LENGTH(shapes); k++) {
        broadcast(SHAPED(k, 3), &wrong);
        assert_int_equal(wrong, 0);
        int64_t counts[3];
        count_teams(SHAPED(k, 31), counts, 3);
        assert_memory_equal(counts, ((int64_t[]){11, 10, 10}), sizeof counts);
        count_teams(SHAPED(k, 0), counts, 3);
        assert_int_equal(counts[0], 0);
    }
}

TEFF_TEAM_REDUCE(use_scratch, team, TEFF_SUM(int), wrong, (teff_scratch_level, level), (int, n)) {
    char *const letters = teff_team_scratch(team, level, char, 3);
    const teff_double_2d table =
        teff_view_over(teff_double_2d, teff_team_scratch(team, level, double, 2 * n), (2, n));
    int *const own = teff_thread_scratch(team, level, int, 5);
    *wrong += (uintptr_t)table.data % 16 || (uintptr_t)own % 16;
    TEFF_ONCE_PER_TEAM(team)
        letters[2] = 'x';
    TEFF_TEAM_VECTOR_FOR(team, k, 0, n)
        TEFF_AT(table, 1, k) = (double)(k + team->league_rank);
    TEFF_VECTOR_FOR(team, k, 0, 5)
        own[k] = team->rank;
    teff_team_barrier(team);
    TEFF_TEAM_VECTOR_FOR(team, k, 0, n)
        *wrong += TEFF_AT(table, 1, n - 1 - k) != (double)(n - 1 - k + team->league_rank);
    *wrong += letters[2] != 'x' || own[4] != team->rank;
}
static teff_league with_scratch(teff_league league, teff_scratch_level level, int n) {
    league.team_scratch[level] = TEFF_SCRATCH_BYTES(char, 3) + TEFF_SCRATCH_BYTES(double, 2 * n);
    league.thread_scratch[level] = TEFF_SCRATCH_BYTES(int, 5);
    return league;
}
TEST(scratch_of_the_exact_size) {
    for (teff_scratch_level level = TEFF_FAST; level <= TEFF_LARGE; level++) {
        int wrong;
        for (int k = 0; k < LENGTH(shapes); k++) {
            use_scratch(with_scratch(SHAPED(k, 9), level, 33), &wrong, level, 33);
            assert_int_equal(wrong, 0);
        }
        use_scratch(with_scratch(teff_league(space, SCALED(3000000, 60)), level, 1), &wrong, level,
                    1);
        assert_int_equal(wrong, 0);
        const int n = level == TEFF_FAST ? 3300 : SCALED(1 << 20, 9000); /* over 48 KiB */
        use_scratch(with_scratch(teff_league(space, 5), level, n), &wrong, level, n);
        assert_int_equal(wrong, 0);
    }
}

FRESH_START(take_too_much) {
    int wrong;
    use_scratch(with_scratch(teff_league(space, 1), TEFF_FAST, 4), &wrong, TEFF_FAST, 5);
}
TEST(requests_over_a_limit_are_named) {
    int wrong, status;
    const teff_team_limits limits = teff_team_limits_of(space);
    assert_error(broadcast(teff_league(space, -1), &wrong), "broadcast", "negative");
    assert_error(broadcast(teff_league(space, 1, .team_scratch = {limits.scratch[0] + 1}), &wrong),
                 "fast scratch", "limit");
    assert_error(broadcast(teff_league(space, 1, .thread_scratch = {0, SIZE_MAX}), &wrong),
                 "large scratch", "limit");
    assert_int_equal(broadcast(teff_league(space, 1, .team_scratch = {limits.scratch[0]}), &wrong),
                     TEFF_OK);
    assert_contains(run_afresh("take_too_much", &status), ".team_scratch[TEFF_FAST]");
    if (on_host()) {
        assert_int_equal(
            broadcast(teff_league(space, 1, .team_size = 4096, .vector_length = 3), &wrong),
            TEFF_OK);
        return;
    }
    assert_error(broadcast(teff_league(space, 1, .vector_length = 64), &wrong), "vector length, 64",
                 "limit of 32");
    assert_error(broadcast(teff_league(space, 1, .vector_length = 3), &wrong), "power of two");
    assert_error(broadcast(teff_league(space, 1, .team_size = 512, .vector_length = 4), &wrong),
                 "limit of 1024");
}

TEFF_TEAM_REDUCE(hold_token, team, TEFF_SUM(int), wrong, (teff_tokens, pool), (int64_t *, owner)) {
    const int token = teff_team_token_acquire(team, pool);
    TEFF_ONCE_PER_TEAM(team)
        owner[token] = team->league_rank;
    teff_team_barrier(team);
    *wrong += owner[token] != team->league_rank;
    teff_team_token_release(team, pool, token);
}
TEST(a_token_for_each_team) {
    TEFF_SCOPED const teff_tokens pool = teff_tokens_new(space, 3);
    int wrong;
    hold_token(teff_league(space, SCALED(2000, 40)), &wrong, pool, zeroed(sizeof(int64_t[3])));
    assert_int_equal(wrong, 0);
}

TEFF_TEAM_FOR(forget_once, team, (int *, total)) {
    TEFF_THREAD_FOR(team, i, 0, 10) {
        int row = 0;
        TEFF_VECTOR_REDUCE(team, j, 0, 4, TEFF_SUM(int), row)
            row++;
        teff_atomic_add(total, row);
    }
}
TEST(a_forgotten_once_section_shows_off_the_host) {
    int *total = zeroed(sizeof *total);
    forget_once(teff_league(space, 1), total);
    assert_int_equal(READ(total) == 40, on_host());
}

TEFF_TEAM_FOR(scatter_in_teams, team, (teff_int_1d_sum, s)) {
    TEFF_TEAM_VECTOR_FOR(team, i, 0, 70)
        teff_scatter_update(s, 1, i % 7);
}
TEST(teams_can_scatter) {
    TEFF_SCOPED const teff_int_1d bins = teff_view_new(teff_int_1d, space, "bins", (7));
    TEFF_SCOPED const teff_int_1d_sum s = teff_scatter_new(teff_int_1d_sum, bins);
    scatter_in_teams(teff_league(space, 50, .team_scratch = {100}), s);
    teff_scatter_contribute(s);
    assert_all(bins.data, 7, 500);
}

TEST_MAIN(run_on_each_space, each_index_once, each_of_many_teams_once, reductions_within_a_team,
          real_vector_reductions_of_every_length, scans_keep_their_order,
          broadcasts_and_league_reductions, scratch_of_the_exact_size,
          requests_over_a_limit_are_named, a_token_for_each_team,
          a_forgotten_once_section_shows_off_the_host, teams_can_scatter)
