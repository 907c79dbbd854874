#include "support.h"

#include <limits.h>

TEFF_FOR(visit, i, (int64_t, begin), (int *, visits)) {
    __atomic_fetch_add(&visits[i - begin], 1, __ATOMIC_RELAXED);
}

static void assert_each_visited_once(teff_range range) {
    const int64_t n = range.end - range.begin;
    int *guarded = zeroed((size_t)(n + 2) * sizeof(int));
    assert_int_equal(visit(range, range.begin, guarded + 1), TEFF_OK);
    const int *visits = download(guarded, (size_t)(n + 2) * sizeof(int));
    for (int64_t k = 0; k < n + 2; k++)
        assert_int_equal(visits[k], k >= 1 && k <= n);
}

TEST(each_index_runs_once) {
    const int64_t lengths[] = {0, 1, 2, 3, 15, 16, 17, 255, 256, 257, 1023, 1025, 4097, 100003};
    const int64_t begins[] = {0, 7, -5, -100000, INT64_MIN, INT64_MAX - 100003};
    for (int b = 0; b < LENGTH(begins); b++)
        for (int k = 0; k < LENGTH(lengths); k++)
            assert_each_visited_once(teff_range(space, begins[b], begins[b] + lengths[k]));
}

TEST(any_chunk_size_keeps_the_indices) {
    const int64_t chunks[] = {1, 2, 5, 13, 14, 1000, INT64_MAX};
    for (int k = 0; k < LENGTH(chunks); k++) {
        assert_each_visited_once(teff_range(space, 7, 20, .chunk = chunks[k]));
        assert_each_visited_once(teff_range(space, -9, 30011, .chunk = chunks[k]));
    }
}

TEFF_FOR(sample, i, (int64_t, last), (uint64_t *, sum)) {
    if (i % (1 << 20) == 0 || i == last)
        __atomic_fetch_add(sum, (uint64_t)i, __ATOMIC_RELAXED);
}
TEFF_REDUCE(sum_indices, i, TEFF_SUM(uint64_t), sum) { *sum += (uint64_t)i; }
TEFF_SCAN(count_up, i, TEFF_SUM(int64_t), count, final, (int *, wrong)) {
    if (final && *count != i)
        *wrong = 1;
    ++*count;
}

TEFF_FOR(sample_in_loop, i, (int64_t, last), (uint64_t *, sampled)) {
    for (int k = 0; k < (i % (1 << 30) == 0) + (i == last); k++)
        __atomic_fetch_add(sampled, (uint64_t)i, __ATOMIC_RELAXED);
}

TEST(a_range_can_have_more_iterations_than_a_gpus_grid) {
    if (on_host() || is_slow())
        skip();
    const int64_t n = ((int64_t)1 << 39) + 1000;
    uint64_t *sampled = zeroed(sizeof *sampled);
    sample_in_loop(teff_range(space, 0, n), n - 1, sampled);
    assert_int_equal(READ(sampled), (uint64_t)(n - 1) + ((uint64_t)512 * 513 / 2 << 30));
}

TEST(ranges_past_32_bits) {
    skip_if_sanitized();
    if (is_slow())
        skip();
    const int64_t lengths[] = {((int64_t)1 << 32) + 1, (int64_t)1 << 31};
    for (int k = 0; k < (on_host() ? 1 : LENGTH(lengths)); k++) {
        const int64_t n = lengths[k];
        uint64_t *sampled = zeroed(sizeof *sampled), expected = (uint64_t)n - 1, sum;
        for (int64_t i = 0; i < n - 1; i += 1 << 20)
            expected += (uint64_t)i;
        sample(teff_range(space, 0, n), n - 1, sampled);
        assert_int_equal(READ(sampled), expected);
        sum_indices(teff_range(space, 0, n), &sum);
        assert_int_equal(sum, (uint64_t)((teff_uint128)n * (teff_uint128)(n - 1) / 2));
        int *wrong = zeroed(sizeof *wrong);
        int64_t total;
        count_up(teff_range(space, 0, n), &total, wrong);
        assert_int_equal(total, n);
        assert_int_equal(READ(wrong), 0);
    }
}

TEFF_FOR(nothing, i) {}

TEST(bad_ranges_are_refused) {
    assert_error(nothing(teff_range(space, 5, 4)), "nothing", "[5, 4)", "ends before it begins");
    assert_int_equal(last_status, TEFF_ERROR_ARGUMENT);
    assert_error(nothing(teff_range(space, -2, INT64_MAX)), "nothing", "more than 2^63 - 1");
    assert_error(nothing(teff_range(space, 0, 4, .chunk = -1)), "chunk", "-1");
    assert_error(nothing(teff_range(nullptr, 0, 4)), "nothing", "space is NULL");
    assert_int_equal(nothing(teff_range(space, 0, 4)), TEFF_OK);
}

#define SEVEN(p)                                                                           \
    (char, p##0), (double, p##1), (short, p##2), (float, p##3), (int, p##4), (long, p##5), \
        (bool, p##6)
#define SUM_OF(p) (p##0 + 2 * p##1 + 3 * p##2 + 4 * p##3 + 5 * p##4 + 6 * (double)p##5 + 7 * p##6)
TEFF_FOR(widest, i, SEVEN(a), SEVEN(b), SEVEN(c), SEVEN(d), (int, x), (int, y), (int, z),
         (double *, out)) {
    *out = SUM_OF(a) + 10 * SUM_OF(b) + 100 * SUM_OF(c) + 1000 * SUM_OF(d) + x * y * z;
}

TEST(thirty_two_arguments) {
    double *out = zeroed(sizeof *out);
    widest(teff_range(space, 0, 1), 1, 2, 3, 4, 5, 6, true, 1, 0, 0, 0, 0, 0, false, 0, 0, 0, 0, 0,
           1, false, 0, 0, 0, 0, 0, 0, true, 2, 3, 5, out);
    assert_true(READ(out) == 98 + 10 + 600 + 7000 + 30);
}

typedef struct {
    char tag;
    alignas(32) double weights[40];
} table;

/* The names are ones that a careless macro would use itself. */
TEFF_FOR(awkward, index, (const table, args), (double (*)[3], value), (const int[2], range),
         (double *restrict, result)) {
    result[index] = args.weights[index] * value[index][2] + range[1] + args.tag;
}

TEST(awkward_types_and_names) {
    table t = {.tag = 1, .weights = {2, 3}};
    double (*rows)[3] = upload((double[]){0, 0, 10, 0, 0, 20}, 6 * sizeof(double)),
           *out = zeroed(2 * sizeof *out);
    awkward(teff_range(space, 0, 2), t, rows, upload((int[]){0, 100}, 2 * sizeof(int)), out);
    t.weights[1] = -1; /* the launch has its copy */
    assert_true(READ(out) == 121 && READ(out + 1) == 161);
}

TEFF_FOR(step_on, i, (uint64_t *, x)) { x[i] = mix(x[i] + (uint64_t)i); }

TEST(launches_run_in_order) {
    enum { N = 1000, STEPS = 200 };
    uint64_t *x = zeroed(N * sizeof *x), expected = 0;
    for (int k = 0; k < STEPS; k++) {
        step_on(teff_range(space, 0, N), x);
        expected = mix(expected + N - 1);
    }
    assert_int_equal(READ(x + N - 1), expected);
}

static int host_counter;
TEFF_FOR(TEFF_HOST_ONLY(count_globally), i) {
    __atomic_fetch_add(&host_counter, 1, __ATOMIC_RELAXED);
}

TEST(host_only_kernels_are_refused_elsewhere) {
    host_counter = 0;
    if (on_host())
        count_globally(teff_range(space, 0, 9));
    else
        assert_error(count_globally(teff_range(space, 0, 9)), "count_globally", "TEFF_HOST_ONLY");
    assert_int_equal(host_counter, on_host() ? 9 : 0);
}

TEST_MAIN(run_on_each_space, each_index_runs_once, any_chunk_size_keeps_the_indices,
          ranges_past_32_bits, a_range_can_have_more_iterations_than_a_gpus_grid,
          bad_ranges_are_refused, thirty_two_arguments, awkward_types_and_names,
          launches_run_in_order, host_only_kernels_are_refused_elsewhere)
