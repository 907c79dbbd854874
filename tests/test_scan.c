#include "support.h"

#include <math.h>

static int64_t triangle(int64_t n) { return n * (n + 1) / 2; }

static void triangle_step(int64_t i, int64_t *sum, bool final, int64_t begin, int *errors) {
    if (i % 1000 == 999) {
        for (int k = 0; k < 1000; k++)
            *sum += 1;
        *sum += i + 1 - 1000;
    } else {
        *sum += i + 1;
    }
    if (final && *sum != triangle(i + 1) - triangle(begin))
        __atomic_fetch_add(errors, 1, __ATOMIC_RELAXED);
}

TEFF_REDUCER(own_sum, int64_t, into, next, 0) { *into += *next; }
TEFF_SCAN(with_built_in, i, TEFF_SUM(int64_t), sum, final, (int64_t, begin), (int *, errors)) {
    triangle_step(i, sum, final, begin, errors);
}
TEFF_SCAN(with_own, i, own_sum, sum, final, (int64_t, begin), (int *, errors)) {
    triangle_step(i, sum, final, begin, errors);
}

static void check_triangles(int64_t begin, int64_t n, int *errors) {
    const teff_range range = teff_range(space, begin, begin + n);
    int64_t built_in = -1, own = -1;
    with_built_in(range, nullptr, begin, errors);
    with_own(range, nullptr, begin, errors);
    with_built_in(range, &built_in, begin, errors);
    with_own(range, &own, begin, errors);
    assert_int_equal(built_in, triangle(begin + n) - triangle(begin));
    assert_int_equal(own, built_in);
}

TEST(triangular_numbers) {
    int *errors = zeroed(sizeof *errors);
    const int64_t begins[] = {0, 7, -1234};
    for (int b = 0; b < LENGTH(begins); b++) {
        for (int64_t n = 0; n < 1000; n += SCALED(1, 37))
            check_triangles(begins[b], n, errors);
        check_triangles(begins[b], 100000, errors);
        check_triangles(begins[b], SCALED(10000000, 140000), errors);
    }
    assert_int_equal(READ(errors), 0);
}

static const int64_t lengths[] = {0,    1,    2,    13,    256,    257,    1280,
                                  1281, 3841, 8193, 70001, 400009, 3000017};

TEFF_SCAN(offsets_in_place, i, TEFF_SUM(int), total, final, (int *, x), (int *, finals)) {
    const int count = x[i];
    if (final) {
        x[i] = *total;
        finals[i]++;
    }
    *total += count;
}

TEST(final_runs_once_for_each_index) {
    for (int k = 0; k < LENGTH(lengths) - is_slow(); k++) {
        const size_t bytes = (size_t)lengths[k] * sizeof(int);
        int *counts = scratch(bytes), *finals = zeroed(bytes), *total = zeroed(sizeof *total),
            expected = 0;
        for (int64_t i = 0; i < lengths[k]; i++)
            counts[i] = (int)(mix((uint64_t)i) % 9);
        int *x = upload(counts, bytes);
        offsets_in_place(teff_range(space, 0, lengths[k], .chunk = k % 2, .result_in_space = true),
                         total, x, finals);
        const int *offsets = download(x, bytes), *calls = download(finals, bytes);
        for (int64_t i = 0; i < lengths[k]; expected += counts[i++])
            assert_true(offsets[i] == expected && calls[i] == 1);
        assert_int_equal(READ(total), expected);
    }
}

/* Compositions of the maps x -> a x + b, which do not commute. */
#define AFFINE(name, T, copies, longest)                                                      \
    typedef struct {                                                                          \
        T a, b[copies];                                                                       \
    } name;                                                                                   \
    static void name##_then(name *f, T a, T b, int k) {                                       \
        f->b[k] = (T)((uint64_t)a * f->b[k] + b);                                             \
    }                                                                                         \
    TEFF_REDUCER(compose_##name, name, f, g, {1, {0}}) {                                      \
        f->a = (T)((uint64_t)f->a * g->a);                                                    \
        for (int k = 0; k < (copies); k++)                                                    \
            name##_then(f, g->a, g->b[k], k);                                                 \
    }                                                                                         \
    static void name##_step(name *f, int64_t i) {                                             \
        const T a = (T)(mix((uint64_t)i) | 1);                                                \
        f->a = (T)((uint64_t)f->a * a);                                                       \
        for (int k = 0; k < (copies); k++)                                                    \
            name##_then(f, a, (T)(i + k), k);                                                 \
    }                                                                                         \
    TEFF_SCAN(scan_##name, i, compose_##name, f, final, (T *, out)) {                         \
        name##_step(f, i);                                                                    \
        if (final)                                                                            \
            out[i - 7] = f->b[(copies) - 1];                                                  \
    }                                                                                         \
    TEST(keeps_order_with_##name) {                                                           \
        for (int k = 0; k < LENGTH(lengths) && lengths[k] <= (longest) / SCALED(1, 7); k++) { \
            T *out = zeroed((size_t)lengths[k] * sizeof(T));                                  \
            name total, expected = {1, {0}};                                                  \
            scan_##name(teff_range(space, 7, 7 + lengths[k]), &total, out);                   \
            out = download(out, (size_t)lengths[k] * sizeof(T));                              \
            for (int64_t i = 0; i < lengths[k]; i++) {                                        \
                name##_step(&expected, i + 7);                                                \
                assert_int_equal(out[i], expected.b[(copies) - 1]);                           \
            }                                                                                 \
            assert_memory_equal(&total, &expected, sizeof total);                             \
        }                                                                                     \
    }
AFFINE(two_bytes, uint8_t, 1, 4000000)
AFFINE(twelve_bytes, uint32_t, 2, 4000000)
AFFINE(largest_in_one_pass, uint64_t, 2, 500000)
AFFINE(smallest_in_two_passes, uint8_t, 24, 500000)
AFFINE(largest_in_lanes, uint64_t, 47, 100000)
AFFINE(smallest_in_memory, uint32_t, 96, 100000)
AFFINE(eight_kilobytes, uint64_t, 1000, 10000)

TEFF_SCAN(harmonic, i, TEFF_SUM(double), sum, final, (double *, out)) {
    *sum += 1 / (double)(i + 1);
    if (final)
        out[i] = *sum;
}

TEST(rounding_is_the_same_in_every_run) {
    const int N = SCALED(3000017, 700001);
    double *out = zeroed(N * sizeof *out), total;
    harmonic(teff_range(space, 0, N), &total, out);
    const double *first = download(out, N * sizeof *out);
    assert_true(total == first[N - 1] && fabs(total - log(N) - 0.5772156649) < 1e-6);
    for (int run = 0; run < SCALED(5, 2); run++) {
        harmonic(teff_range(space, 0, N), nullptr, out);
        assert_true(memcmp((const char *)first, download(out, N * sizeof *out), N * sizeof *out) ==
                    0);
    }
}

TEFF_SCAN(mark_and_count, i, TEFF_SUM(int), count, final, (int, mark), (int *, marks)) {
    if (final)
        marks[i] = mark;
    ++*count;
}

TEST(a_host_total_waits_for_the_whole_kernel) { assert_result_waits(mark_and_count); }

TEST_MAIN(run_on_each_space, triangular_numbers, final_runs_once_for_each_index,
          keeps_order_with_two_bytes, keeps_order_with_twelve_bytes,
          keeps_order_with_largest_in_one_pass, keeps_order_with_smallest_in_two_passes,
          keeps_order_with_largest_in_lanes, keeps_order_with_smallest_in_memory,
          keeps_order_with_eight_kilobytes, rounding_is_the_same_in_every_run,
          a_host_total_waits_for_the_whole_kernel)
