#include "support.h"

#include <complex.h>
#include <math.h>

static const int64_t lengths[] = {0,   1,    2,    3,    31,   64,    65,
                                  257, 1023, 1024, 1025, 4097, 65537, 1200007};

TEFF_REDUCE(hash_sum, i, TEFF_SUM(uint64_t), sum) { *sum += mix((uint64_t)i); }
TEFF_REDUCE(real_sum, i, TEFF_SUM(double), sum) { *sum += (double)i; }

TEST(sums_of_any_length_and_begin) {
    for (int64_t begin = -700; begin < 1000; begin += 700)
        for (int k = 0; k < LENGTH(lengths); k++) {
            const int64_t n = lengths[k];
            uint64_t sum = 99, expected = 0;
            double real = 99;
            for (int64_t i = begin; i < begin + n; i++)
                expected += mix((uint64_t)i);
            hash_sum(teff_range(space, begin, begin + n, .chunk = k % 3), &sum);
            real_sum(teff_range(space, begin, begin + n), &real);
            assert_int_equal(sum, expected);
            assert_true(real == (double)n * (double)(2 * begin + n - 1) / 2);
        }
}

TEFF_REDUCE(extremes, i, TEFF_MINMAXLOC(double), r, (int64_t, begin), (const double *, x)) {
    teff_minmaxloc_update(r, x[i - begin], i);
}
TEFF_REDUCE(bounds, i, TEFF_MINMAX(double), r, (int64_t, begin), (const double *, x)) {
    teff_minmax_update(r, x[i - begin]);
}

static void assert_extremes(int64_t begin, const double *x, int n, double min, int64_t at_min,
                            double max, int64_t at_max) {
    TEFF_VALUE(TEFF_MINMAXLOC(double)) r;
    TEFF_VALUE(TEFF_MINMAX(double)) plain;
    const double *data = upload(x, (size_t)n * sizeof *x);
    extremes(teff_range(space, begin, begin + n), &r, begin, data);
    bounds(teff_range(space, begin, begin + n), &plain, begin, data);
    assert_true(r.min.value == min && plain.min == min && r.max.value == max && plain.max == max);
    assert_int_equal(r.min.index, at_min);
    assert_int_equal(r.max.index, at_max);
}

TEST(identities_are_true_extremes) {
    assert_extremes(0, (double[]){-3, -1, -2}, 3, -3, 0, -1, 1);
    assert_extremes(5, (double[]){INFINITY, INFINITY}, 2, INFINITY, 5, INFINITY, 5);
    assert_extremes(-1, (double[]){INFINITY, INFINITY, INFINITY}, 3, INFINITY, -1, INFINITY, -1);
    assert_extremes(-2, (double[]){-INFINITY, -INFINITY, -INFINITY}, 3, -INFINITY, -2, -INFINITY,
                    -2);
}

TEST(nan_is_passed_over_and_ties_go_low) {
    assert_extremes(0, (double[]){NAN, 2, 1}, 3, 1, 2, 2, 1);
    assert_extremes(0, (double[]){2, 1, NAN}, 3, 1, 1, 2, 0);
    assert_extremes(0, (double[]){NAN, NAN, NAN}, 3, INFINITY, -1, -INFINITY, -1);
    enum { N = 20000 };
    double *x = scratch(N * sizeof *x);
    for (int i = 0; i < N; i++)
        x[i] = i % 1000 == 777 ? 9 : i % 1000 == 300 ? -9 : i % 7 ? 0 : NAN;
    assert_extremes(0, x, N, -9, 300, 9, 777);
}

TEFF_REDUCE(rotate, i, TEFF_PROD(double complex), product) { *product *= I; }

TEST(complex_product) {
    double complex product;
    rotate(teff_range(space, 0, 10003), &product);
    assert_true(product == -I);
}

/* On the CPU these are taken apart into words. `least` starts as the bits of a signalling NaN. */
#define MEMBERS(name, Sum, Least, Count, highest)                                   \
    typedef struct {                                                                \
        Sum sum;                                                                    \
        Least least;                                                                \
        Count count;                                                                \
    } name;                                                                         \
    TEFF_REDUCER(join_##name, name, into, next, {0, highest, 0}) {                  \
        into->sum += next->sum;                                                     \
        into->least = next->least < into->least ? next->least : into->least;        \
        into->count = (Count)(into->count + next->count);                           \
    }                                                                               \
    static void take_##name(name *v, int64_t i) {                                   \
        v->sum += (Sum)(i % 5);                                                     \
        if (mix((uint64_t)i) % 3 == 0) {                                            \
            const Least x = (Least)(highest - (Least)(mix((uint64_t)~i) % 100));    \
            v->least = x < v->least ? x : v->least;                                 \
            v->count++;                                                             \
        }                                                                           \
    }                                                                               \
    TEFF_REDUCE(along_##name, i, join_##name, v) { take_##name(v, i); }             \
    TEFF_REDUCE(over_##name, (i, j), join_##name, v, (int64_t, width)) {            \
        take_##name(v, i * width + j);                                              \
    }                                                                               \
    TEST(reduces_##name) {                                                          \
        for (int64_t width = 0; width < 150; width += 37) {                         \
            name got[2], expected = {0, highest, 0};                                \
            for (int64_t i = 0; i < 90 * width; i++)                                \
                take_##name(&expected, i);                                          \
            along_##name(teff_range(space, 0, 90 * width), got);                    \
            over_##name(teff_box(space, (0, 0), (90, width)), got + 1, width);      \
            for (const name *v = got; v < got + 2; v++)                             \
                assert_true(v->sum == expected.sum && v->least == expected.least && \
                            v->count == expected.count);                            \
        }                                                                           \
    }
MEMBERS(wide_members, double, int64_t, int64_t, 0x7ff0000000001000)
MEMBERS(narrow_members, float, int, int, 0x7f801000)
MEMBERS(padded_members, double, int, uint8_t, 0x7f801000)

#define HISTOGRAM(name, T, bins, ...)                                                              \
    typedef struct {                                                                               \
        __VA_ARGS__ T count[bins];                                                                 \
    } name;                                                                                        \
    TEFF_REDUCER(add_##name, name, into, next, {{0}}) {                                            \
        for (int k = 0; k < (bins); k++)                                                           \
            into->count[k] = (T)(into->count[k] + next->count[k]);                                 \
    }                                                                                              \
    TEFF_REDUCE(fill_##name, i, add_##name, h) { h->count[mix((uint64_t)i) % (bins)]++; }          \
    TEST(reduces_##name) {                                                                         \
        static name got, expected;                                                                 \
        name *in_space = zeroed(sizeof(name));                                                     \
        for (int k = 0; k < LENGTH(lengths) - 1 &&                                                 \
                        (sizeof got < 4096 || lengths[k] < (on_check() ? 300 : 32) || !is_slow()); \
             k += 2) {                                                                             \
            memset(&expected, 0, sizeof expected);                                                 \
            for (int64_t i = 0; i < lengths[k]; i++)                                               \
                expected.count[mix((uint64_t)i) % (bins)]++;                                       \
            fill_##name(teff_range(space, 0, lengths[k]), &got);                                   \
            fill_##name(teff_range(space, 0, lengths[k], .result_in_space = true), in_space);      \
            assert_memory_equal(got.count, expected.count, sizeof got.count);                      \
            assert_memory_equal(download(in_space, sizeof got), expected.count, sizeof got.count); \
        }                                                                                          \
    }
HISTOGRAM(three_bytes, uint8_t, 3, )
HISTOGRAM(twelve_bytes, int, 3, )
HISTOGRAM(largest_in_registers, double, 16, )
HISTOGRAM(smallest_in_memory, int, 33, )
HISTOGRAM(odd_in_memory, uint8_t, 131, )
HISTOGRAM(over_aligned, int, 4, alignas(64))
HISTOGRAM(a_megabyte, double, 131072, )

TEFF_FOR(halve, i, (double *, x)) { x[i] /= 2; }

TEST(results_can_stay_in_the_space) {
    double *slots = upload((double[]){-1, -1, -1}, 3 * sizeof(double));
    real_sum(teff_range(space, 0, 5001, .result_in_space = true), slots + 1);
    halve(teff_range(space, 1, 2), slots);
    assert_memory_equal(download(slots, 3 * sizeof(double)), ((double[]){-1, 5001 * 1250, -1}),
                        3 * sizeof(double));
    real_sum(teff_range(space, 3, 3, .result_in_space = true), slots);
    assert_true(READ(slots) == 0);
    real_sum(teff_range(space, 0, 4), slots);
    assert_true(READ(slots) == 6);
    assert_error(real_sum(teff_range(space, 0, 4), nullptr), "real_sum", "NULL");
}

TEFF_REDUCE(harmonic, i, TEFF_SUM(float), sum) { *sum += 1.0F / (float)(i + 1); }

TEST(rounding_is_the_same_in_every_run) {
    float first, again;
    harmonic(teff_range(space, 0, 300007), &first);
    assert_true(fabs(first - (log(300007) + 0.5772157)) < 1e-4);
    for (int run = 0; run < SCALED(20, 3); run++) {
        harmonic(teff_range(space, 0, 300007, .chunk = run), &again);
        assert_memory_equal(&first, &again, sizeof first);
    }
}

TEFF_REDUCE(mark_and_count, i, TEFF_SUM(int), count, (int, mark), (int *, marks)) {
    marks[i] = mark;
    ++*count;
}

TEST(a_host_result_waits_for_the_whole_kernel) { assert_result_waits(mark_and_count); }

TEST_MAIN(run_on_each_space, sums_of_any_length_and_begin, identities_are_true_extremes,
          nan_is_passed_over_and_ties_go_low, complex_product, reduces_wide_members,
          reduces_narrow_members, reduces_padded_members, reduces_three_bytes, reduces_twelve_bytes,
          reduces_largest_in_registers, reduces_smallest_in_memory, reduces_odd_in_memory,
          reduces_over_aligned, reduces_a_megabyte, results_can_stay_in_the_space,
          rounding_is_the_same_in_every_run, a_host_result_waits_for_the_whole_kernel)
