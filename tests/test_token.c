#include "support.h"

#include <pthread.h>

/* Each token has a count of its holders, and a plain count of its uses. */
typedef struct {
    int holders;
    int64_t uses;
} seat;

static int occupy(teff_tokens pool, int token, seat *seats) {
    if (token < 0 || token >= pool.size)
        return 1;
    int errors = teff_atomic_fetch_add(&seats[token].holders, 1) != 0;
    seats[token].uses++;
    return errors + (teff_atomic_fetch_sub(&seats[token].holders, 1) != 1);
}

TEFF_REDUCE(use_one, i, TEFF_SUM(int), errors, (teff_tokens, pool), (seat *, seats)) {
    const int token = teff_token_acquire(pool);
    *errors += occupy(pool, token, seats);
    teff_token_release(pool, token);
}

static int64_t total_uses(teff_tokens pool, const seat *seats) {
    int64_t uses = 0;
    seats = download(seats, (size_t)pool.size * sizeof *seats);
    for (int k = 0; k < pool.size; k++)
        uses += seats[k].uses;
    return uses;
}

static void assert_exclusive(teff_tokens pool, int64_t n) {
    seat *seats = zeroed((size_t)pool.size * sizeof *seats);
    for (int launch = 0, errors; launch < 3; launch++) {
        use_one(teff_range(space, 0, n), &errors, pool, seats);
        assert_int_equal(errors, 0);
    }
    assert_int_equal(total_uses(pool, seats), 3 * n);
}

TEST(default_pools_have_a_token_for_each_thread) {
    TEFF_SCOPED teff_tokens own = teff_tokens_new(space, 0);
    const teff_tokens global = teff_tokens_global(space);
    assert_true(own.size == teff_space_concurrency(space) && global.size == own.size);
    assert_ptr_equal(teff_tokens_global(space).table, global.table);
    assert_exclusive(global, 100L * global.size);
    assert_exclusive(own, 100L * own.size);
}

TEST(small_pools_make_iterations_wait) {
    const int sizes[] = {1, 2, 7, 100};
    for (int k = 0; k < LENGTH(sizes); k++) {
        teff_tokens pool = teff_tokens_new(space, sizes[k]);
        assert_int_equal(pool.size, sizes[k]);
        assert_exclusive(pool, 100L * pool.size);
        assert_exclusive(pool, SCALED(5000, 300));
        teff_tokens_free(&pool);
    }
    assert_error(teff_tokens_new(space, -2), "-2", "negative");
}

TEFF_REDUCE(use_two, i, TEFF_SUM(int), errors, (teff_tokens, pool), (seat *, seats)) {
    const int first = teff_token_acquire(pool), second = teff_token_acquire(pool);
    *errors += (first == second) + occupy(pool, first, seats) + occupy(pool, second, seats);
    teff_token_release(pool, first);
    teff_token_release(pool, second);
}

TEST(an_iteration_can_hold_several) {
    TEFF_SCOPED teff_tokens pool =
        teff_tokens_new(space, on_host() ? teff_space_concurrency(space) + 1 : 1500);
    seat *seats = zeroed((size_t)pool.size * sizeof *seats);
    int errors;
    use_two(teff_range(space, 0, 1000), &errors, pool, seats);
    assert_int_equal(errors, 0);
    assert_int_equal(total_uses(pool, seats), 2000);
}

typedef struct {
    teff_space on;
    teff_tokens pool;
    seat *seats;
    int errors;
} rival;

static void *compete(void *argument) {
    rival *r = argument;
    for (int round = 0, errors; round < 20; round++, r->errors += errors)
        use_one(teff_range(r->on, 0, 500), &errors, r->pool, r->seats);
    return nullptr;
}

/* On the host, the rivals launch on both spaces, so tokens are taken from under their owners. */
TEST(concurrent_launches_share_a_pool) {
    const teff_tokens pool = teff_tokens_global(space);
    seat *seats = zeroed((size_t)pool.size * sizeof *seats);
    rival rivals[3];
    pthread_t threads[3];
    for (int k = 0; k < 3; k++) {
        rivals[k] = (rival){on_host() ? teff_get_space(k % 2 ? "serial" : "threads") : space, pool,
                            seats, 0};
        assert_int_equal(pthread_create(&threads[k], nullptr, compete, &rivals[k]), 0);
    }
    for (int k = 0; k < 3; k++) {
        pthread_join(threads[k], nullptr);
        assert_int_equal(rivals[k].errors, 0);
    }
    assert_int_equal(total_uses(pool, seats), 30000);
}

TEFF_FOR(hoard, i, (teff_tokens, pool)) {
    for (int k = 0; k <= pool.size; k++)
        teff_token_acquire(pool);
}

FRESH_START(hoard_alone) {
    hoard(teff_range(space, 0, 1), teff_tokens_new(space, 3));
    teff_fence(space);
}

FRESH_START(hoard_together) {
    hoard(teff_range(space, 0, 100), teff_tokens_new(space, 40));
    teff_fence(space);
}

TEST(waiting_for_a_token_that_cannot_come_is_an_error) {
    int status;
    assert_contains(
        run_afresh("hoard_alone", &status),
        "all 3 of the pool are held by iterations that wait for another, and this one holds 3");
    assert_int_not_equal(status, 0);
    assert_contains(run_afresh("hoard_together", &status), "all 40 of the pool are held");
}

TEST_MAIN(run_on_each_space, default_pools_have_a_token_for_each_thread,
          small_pools_make_iterations_wait, an_iteration_can_hold_several,
          concurrent_launches_share_a_pool, waiting_for_a_token_that_cannot_come_is_an_error)
