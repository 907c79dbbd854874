#include "support.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <sys/resource.h>

static bool is_usable(teff_scatter_strategy strategy) {
    return strategy != TEFF_SCATTER_PLAIN || teff_space_concurrency(space) == 1;
}
#define EACH_STRATEGY(s)                                                                          \
    for (teff_scatter_strategy s = TEFF_SCATTER_DEFAULT; s <= TEFF_SCATTER_PLAIN && is_usable(s); \
         s++)

static int64_t row_of(int64_t i, int64_t rows) {
    return (int64_t)(mix((uint64_t)i) % (uint64_t)rows) - 1;
}

/* The target is every other column of a view that is not zero, in each layout, small and large. It
 * gets two launches, a contribution, one more launch and another contribution. */
#define CASE(name, T, how, value, joined)                                                          \
    TEFF_VIEW_TYPE(name##_view, T, 2);                                                             \
    TEFF_SCATTER_TYPE(name##_scatter, name##_view, how);                                           \
    TEFF_FOR(name##_update, i, (name##_scatter, s)) {                                              \
        teff_scatter_update(s, (T)(value), row_of(i, s.target.dim[0].extent), i % 2);              \
    }                                                                                              \
    static void name##_check(teff_scatter_strategy strategy, teff_layout layout, int64_t rows) {   \
        TEFF_SCOPED name##_view whole = teff_view_new(name##_view, space, "target", (rows, 3),     \
                                                      .begin = {-1, 0}, .layout = layout);         \
        TEFF_SCOPED name##_view expected =                                                         \
            teff_view_new(name##_view, teff_host_space(), "expected", (rows, 3), .begin = {-1, 0}, \
                          .layout = layout);                                                       \
        teff_view_fill(whole, 3);                                                                  \
        teff_view_fill(expected, 3);                                                               \
        TEFF_SCOPED name##_scatter s = teff_scatter_new(                                           \
            name##_scatter, teff_view_slice(name##_view, whole, TEFF_ALL, teff_span_by(0, 3, 2)),  \
            strategy);                                                                             \
        for (int64_t launch = 0; launch < 3; launch++) {                                           \
            name##_update(teff_range(space, 9000 * launch, 9000 * (launch + 1)), s);               \
            for (int64_t i = 9000 * launch; i < 9000 * (launch + 1); i++) {                        \
                T *at = &TEFF_AT(expected, row_of(i, rows), i % 2 * 2);                            \
                const T a = *at, b = (T)(value);                                                   \
                *at = (T)(joined);                                                                 \
            }                                                                                      \
            if (launch == 0)                                                                       \
                continue;                                                                          \
            teff_scatter_contribute(s);                                                            \
            const T *got = download(whole.data, (size_t)rows * 3 * sizeof(T));                     \
            for (int64_t k = 0; k < rows * 3; k++)                                                 \
                assert_true(got[k] == expected.data[k]);                                           \
        }                                                                                          \
    }                                                                                              \
    TEST(name) {                                                                                   \
        EACH_STRATEGY(strategy)                                                                    \
            for (teff_layout layout = TEFF_ROW_MAJOR; layout <= TEFF_COLUMN_MAJOR; layout++) {     \
                name##_check(strategy, layout, 1);                                                 \
                name##_check(strategy, layout, 37);                                                \
                name##_check(strategy, layout, 20011);                                             \
            }                                                                                      \
    }

#define SIGNED ((int)(mix((uint64_t)i + 99) % 101) - 50)
CASE(sum_of_doubles, double, SUM, SIGNED, a + b)
CASE(sum_of_floats, float, SUM, SIGNED, a + b)
CASE(sum_of_ints, int, SUM, SIGNED, a + b)
CASE(sum_of_longs, long, SUM, SIGNED, a + b)
CASE(sum_of_bytes, unsigned char, SUM, SIGNED, a + b)
CASE(sum_of_complex, double complex, SUM, SIGNED + I, a + b)
CASE(product_of_doubles, double, PROD, i % 500 == 0 ? 2 : i % 7 ? 1 : -1, a *b)
CASE(product_of_unsigned, unsigned, PROD, 2 * i + 1, a *b)
CASE(min_of_floats, float, MIN, SIGNED, b < a ? b : a)
CASE(min_of_shorts, short, MIN, SIGNED, b < a ? b : a)
CASE(max_of_doubles, double, MAX, SIGNED, b > a ? b : a)
CASE(max_of_longs, long, MAX, SIGNED, b > a ? b : a)

TEFF_REDUCE(tally, (i, j), TEFF_SUM(int), count, (teff_int_0d_sum, all),
            (teff_int_1d_sum, by_column)) {
    teff_scatter_update(all, 2);
    teff_scatter_update(by_column, 1, j);
    ++*count;
}

TEFF_SCAN(tally_finals, i, TEFF_SUM(int), count, final, (teff_int_1d_sum, by_column)) {
    if (final)
        teff_scatter_update(by_column, 1, *count % 5);
    ++*count;
}

TEST(wrapped_arrays_rank_zero_and_other_patterns) {
    EACH_STRATEGY(strategy) {
        int *all = zeroed(sizeof(int)), *columns = zeroed(5 * sizeof(int)), count;
        teff_int_0d_sum first = teff_scatter_new(
            teff_int_0d_sum, teff_view_wrap(teff_int_0d, space, all, ()), strategy);
        teff_int_1d_sum second = teff_scatter_new(
            teff_int_1d_sum, teff_view_wrap(teff_int_1d, space, columns, (5)), strategy);
        tally(teff_box(space, (0, 0), (3001, 5)), &count, first, second);
        tally_finals(teff_range(space, 0, 50000), nullptr, second);
        teff_scatter_release(&first); /* which contributes */
        teff_scatter_release(&second);
        assert_int_equal(READ(all), 2 * count);
        assert_memory_equal(download(columns, 5 * sizeof(int)),
                            ((int[]){13001, 13001, 13001, 13001, 13001}), 5 * sizeof(int));
        assert_error(teff_scatter_contribute(first), "null");
    }
}

/* A band of neighbours, which a GPU's default strategy caches, and one far element, which it does
 * not. */
TEFF_FOR(add_band, i, (teff_double_2d_sum, s), (int64_t, rows)) {
    for (int j = 0; j < 9; j++)
        teff_scatter_update(s, j + 1, (i + j) % rows, j % 2);
    teff_scatter_update(s, 7, i * 7919 % rows, 2);
}

TEST(several_updates_in_an_iteration) {
    const int64_t rows = SCALED(65536, 2048);
    EACH_STRATEGY(strategy)
        for (teff_layout layout = TEFF_ROW_MAJOR; layout <= TEFF_COLUMN_MAJOR; layout++) {
            TEFF_SCOPED teff_double_2d v =
                teff_view_new(teff_double_2d, space, "v", (rows, 3), .layout = layout);
            TEFF_SCOPED teff_double_2d_sum s = teff_scatter_new(teff_double_2d_sum, v, strategy);
            add_band(teff_range(space, 0, rows), s, rows);
            teff_scatter_contribute(s);
            TEFF_SCOPED teff_double_2d got = teff_view_mirror_copy(teff_host_space(), v);
            for (int64_t i = 0; i < rows; i++)
                assert_true(TEFF_AT(got, i, 0) == 25 && TEFF_AT(got, i, 1) == 20 &&
                            TEFF_AT(got, i, 2) == 7);
        }
}

TEFF_VIEW_TYPE(words, uint64_t, 2);
TEFF_SCATTER_TYPE(least_words, words, MIN);

static uint64_t draw(int64_t n, int k) { return mix((uint64_t)(3 * n + k + 1)); }

TEFF_FOR(lower_cells, (i, j), (least_words, s)) {
    const int64_t n = i * 200 + j;
    for (int k = 0; k < 3; k++) {
        const int64_t cell = (int64_t)(draw(n, k) >> 9) % 8000;
        if (n % 3)
            teff_scatter_update(s, draw(n, k), cell / 4, cell % 4);
    }
}

/* On a GPU, some lanes still probe a full cache while others of the warp start their next update.
 */
TEST(lanes_that_fall_behind_are_waited_for) {
    TEFF_SCOPED words v = teff_view_new(words, space, "v", (2000, 4), .layout = TEFF_COLUMN_MAJOR);
    teff_view_fill(v, UINT64_MAX);
    TEFF_SCOPED least_words s = teff_scatter_new(least_words, v, TEFF_SCATTER_DUPLICATED);
    const int64_t rows = SCALED(300, 15);
    lower_cells(teff_box(space, (0, 0), (rows, 200), .order = TEFF_ROW_MAJOR), s);
    teff_scatter_contribute(s);
    static uint64_t expected[4][2000];
    memset(expected, 0xff, sizeof expected);
    for (int64_t n = 0; n < rows * 200; n++)
        for (int k = 0; k < 3 && n % 3; k++) {
            const int64_t cell = (int64_t)(draw(n, k) >> 9) % 8000;
            teff_min_update(&expected[cell % 4][cell / 4], draw(n, k));
        }
    assert_memory_equal(download(v.data, sizeof expected), expected, sizeof expected);
}

TEFF_FOR(count_at, i, (teff_int_1d_sum, s), (int64_t, step)) {
    teff_scatter_update(s, 1, i * step);
}

TEST(updates_from_another_host_space_are_safe) {
    if (!on_host())
        skip();
    TEFF_SCOPED teff_int_1d v = teff_view_new(teff_int_1d, space, "v", (1));
    TEFF_SCOPED teff_int_1d_sum s = teff_scatter_new(teff_int_1d_sum, v);
    assert_int_equal(teff_scatter_strategy_of(s), teff_space_concurrency(space) == 1
                                                      ? TEFF_SCATTER_PLAIN
                                                      : TEFF_SCATTER_DUPLICATED);
    count_at(teff_range(teff_get_space("threads"), 0, 200000), s, 0);
    count_at(teff_range(teff_get_space("serial"), 0, 30), s, 0);
    teff_scatter_update(s, 4, 0);
    teff_scatter_contribute(s);
    assert_int_equal(TEFF_AT(v, 0), 200034);
}

TEFF_SCATTER_TYPE(int_maxima, teff_int_1d, MAX);
TEFF_FOR(offer, i, (int_maxima, s)) { teff_scatter_update(s, (int)i, i & 1); }

TEST(threads_without_a_copy_share_one) {
    TEFF_SCOPED teff_int_1d v = teff_view_new(teff_int_1d, teff_get_space("threads"), "v", (2));
    teff_view_fill(v, -5000);
    TEFF_SCOPED int_maxima s = teff_scatter_new(int_maxima, v, TEFF_SCATTER_DUPLICATED);
    offer(teff_range(teff_get_space("serial"), -900, -99), s);
    offer(teff_range(teff_get_space("threads"), -900, -100), s);
    teff_scatter_contribute(s);
    assert_true(TEFF_AT(v, 0) == -100 && TEFF_AT(v, 1) == -101);
}

TEFF_FOR(update_both, i, (teff_int_2d_sum, a), (teff_int_2d_sum, b)) {
    for (int k = 0; k < 3; k++) {
        teff_scatter_update(a, 1, i % 5, k);
        if (b.target.data)
            teff_scatter_update(b, k, i % 5, k);
    }
}

TEST(one_kernel_takes_any_mixture_of_layouts_strategies_and_null_views) {
    for (int mixture = 0; mixture < 16; mixture++) {
        teff_int_2d v[2];
        teff_int_2d_sum s[2];
        for (int k = 0; k < 2; k++) {
            v[k] = teff_view_new(teff_int_2d, space, "v", (5, 3),
                                 .layout = mixture >> k & 1 ? TEFF_ROW_MAJOR : TEFF_COLUMN_MAJOR);
            s[k] =
                teff_scatter_new(teff_int_2d_sum, v[k],
                                 mixture >> k & 4 ? TEFF_SCATTER_ATOMIC : TEFF_SCATTER_DUPLICATED);
        }
        update_both(teff_range(space, 0, 1000), s[0], s[1]);
        teff_scatter_release(&s[1]);
        update_both(teff_range(space, 0, 1000), s[0], s[1]);
        teff_scatter_release(&s[0]);
        for (int k = 0; k < 15; k++) {
            assert_int_equal(teff_view_get(v[0], k / 3, k % 3), 400);
            assert_int_equal(teff_view_get(v[1], k / 3, k % 3), 200 * (k % 3));
        }
        teff_view_release(&v[0]);
        teff_view_release(&v[1]);
    }
}

typedef struct {
    int64_t word[sizeof(teff_int_1d_sum) / 8];
} lookalike;
TEFF_REDUCE(sum_words, i, TEFF_SUM(int64_t), sum, (lookalike, x)) { *sum += x.word[i]; }

TEST(a_struct_of_a_scatter_views_size_is_not_taken_for_one) {
    int64_t sum;
    sum_words(teff_range(space, 0, 3), &sum, (lookalike){{8, 16, 8}});
    assert_int_equal(sum, 32);
}

TEFF_FOR(add_to_odd, i, (teff_double_1d_sum, s)) { teff_scatter_update(s, 1, i % 100 * 2 + 1); }

TEST(elements_without_an_update_keep_their_bits) {
    TEFF_SCOPED teff_double_1d v = teff_view_new(teff_double_1d, space, "v", (200));
    teff_view_fill(v, -0.0);
    TEFF_SCOPED teff_double_1d_sum s =
        teff_scatter_new(teff_double_1d_sum, v, TEFF_SCATTER_DUPLICATED);
    add_to_odd(teff_range(space, 0, is_slow() ? 1000 : 1000000), s);
    teff_scatter_contribute(s);
    for (int i = 0; i < 200; i += 2) {
        assert_true(teff_view_get(v, i) == 0 && signbit(teff_view_get(v, i)));
        assert_true(teff_view_get(v, i + 1) == (is_slow() ? 10 : 10000));
    }
}

TEST(plain_needs_one_thread) {
    if (is_usable(TEFF_SCATTER_PLAIN))
        skip();
    TEFF_SCOPED teff_int_1d v = teff_view_new(teff_int_1d, space, "shared", (1));
    assert_error(teff_scatter_new(teff_int_1d_sum, v, TEFF_SCATTER_PLAIN), "TEFF_SCATTER_PLAIN",
                 "'shared'");
    assert_int_equal(teff_view_use_count(v), 1);
}

TEFF_REDUCE(sum_of, i, TEFF_SUM(int64_t), sum, (teff_int_1d, v)) { *sum += TEFF_AT(v, i); }

/* Full copies would need 25 GB, and the limit leaves room for the target, 1 GiB and the threads. */
FRESH_START(scatter_into_a_huge_target) {
    enum { N = 100000000 };
    if (on_host())
        setrlimit(RLIMIT_DATA, &(struct rlimit){3UL << 30, 3UL << 30});
    TEFF_SCOPED teff_int_1d v = teff_view_new(teff_int_1d, space, "huge", (N));
    for (teff_scatter_strategy strategy = TEFF_SCATTER_DEFAULT; strategy <= TEFF_SCATTER_DUPLICATED;
         strategy++) {
        TEFF_SCOPED teff_int_1d_sum s = teff_scatter_new(teff_int_1d_sum, v, strategy);
        count_at(teff_range(space, 0, N / 100), s, 100);
    }
    int64_t sum;
    sum_of(teff_range_of(v), &sum, v);
    printf("%ld %d", sum, teff_view_get(v, N - 100));
}

TEST(a_huge_target_on_many_threads) {
    skip_if_sanitized();
    if (is_slow())
        skip();
    int status;
    setenv("TEFF_THREADS", "64", 1);
    const char *output = run_afresh("scatter_into_a_huge_target", &status);
    unsetenv("TEFF_THREADS");
    assert_string_equal(output, "2000000 2");
}

TEST_MAIN(run_on_each_space, sum_of_doubles, sum_of_floats, sum_of_ints, sum_of_longs, sum_of_bytes,
          sum_of_complex, product_of_doubles, product_of_unsigned, min_of_floats, min_of_shorts,
          max_of_doubles, max_of_longs, wrapped_arrays_rank_zero_and_other_patterns,
          several_updates_in_an_iteration, lanes_that_fall_behind_are_waited_for,
          updates_from_another_host_space_are_safe, threads_without_a_copy_share_one,
          one_kernel_takes_any_mixture_of_layouts_strategies_and_null_views,
          a_struct_of_a_scatter_views_size_is_not_taken_for_one,
          elements_without_an_update_keep_their_bits, plain_needs_one_thread,
          a_huge_target_on_many_threads)
