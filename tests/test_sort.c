/* Sorts, against a stable qsort. */
#include "arrays.h"
#include <float.h>
#include <math.h>
#include <teff/sort.h>

enum { SHAPES = 8 };

static uint64_t shaped(int shape, uint64_t seed, int64_t i) {
    const uint64_t x = mix(seed * 1000003 + (uint64_t)i);
    switch (shape) {
    case 0: return x;
    case 1: return x >> x % 64;
    case 2: return mix(x % 5);
    case 3: return 42;
    case 4: return (uint64_t)-i;
    case 5: return mix(x % 300) ^ (x >> 32 & 0x0303); /* many agree in all their leading digits */
    case 6: return mix(x % 1000);
    default: return i % 97 ? x % 1000 : x;
    }
}

static const long double *ranked;

static int by_rank(const void *a, const void *b) {
    const int i = *(const int *)a, j = *(const int *)b;
    const long double x = ranked[i], y = ranked[j];
    const int order = isnan(x) || isnan(y) ? !!isnan(x) - !!isnan(y) : (x > y) - (x < y);
    return order ? order : i - j;
}

static int *stable_order(const long double *keys, int64_t n) {
    int *const order = scratch((size_t)n * sizeof *order);
    for (int i = 0; i < n; i++)
        order[i] = i;
    ranked = keys;
    qsort(order, (size_t)n, sizeof *order, by_rank);
    return order;
}

static long double real_from(uint64_t x) {
    static const long double special[] = {0.0,      -0.0,      NAN,          -NAN,
                                          INFINITY, -INFINITY, FLT_TRUE_MIN, -FLT_MAX};
    return x % 53 < 8 ? special[x % 53] : (long double)(int64_t)x * 0x1p-40L;
}

static int64_t size_for(int k) {
    static const int64_t sizes[] = {0, 1, 2, 25, 700, 4097, 10240, 40001, 300007, 23},
                         few[] = {0, 1, 2, 25, 90, 0, 1, 4097, 10241, 23};
    /* A GPU sorts by radix only what comes near to filling it. */
    const int64_t size = SCALED(sizes, few)[k], full = teff_space_concurrency(space) + 4097;
    return k == 8 && size < full ? full : size;
}

#define TEST_KEYS(name, T, from_bits)                                                             \
    TEFF_VIEW_TYPE(name##_keys, T, 1);                                                            \
    static void try_##name(int64_t n, int shape, uint64_t seed) {                                 \
        T *const keys = scratch((size_t)n * sizeof *keys), *const sorted =                        \
                                                               scratch((size_t)n * sizeof *keys); \
        long double *const wide = scratch((size_t)n * sizeof *wide);                              \
        for (int64_t i = 0; i < n; i++) {                                                         \
            const uint64_t x = shaped(shape, seed, i);                                            \
            wide[i] = (long double)(keys[i] = (T)(from_bits));                                    \
        }                                                                                         \
        const int *const expected = stable_order(wide, n);                                        \
        for (int64_t i = 0; i < n; i++)                                                           \
            memcpy(&sorted[i], &keys[expected[i]], sizeof *keys);                                 \
        const name##_keys view = VIEW_OF(name##_keys, keys, n, step_for(seed));                   \
        const teff_int_1d order =                                                                 \
            VIEW_OF(teff_int_1d, (int *)scratch((size_t)n * 4), n, step_for(seed / 2));           \
        teff_sort_permutation(order, view);                                                       \
        assert_items(order, expected, n);                                                         \
        teff_sort(view);                                                                          \
        const T *const got = ITEMS_OF(view);                                                      \
        for (int64_t i = 0; i < n; i++)                                                           \
            assert_true(!memcmp((const char *)(got + i), (const char *)(sorted + i),              \
                                _Generic(*got, long double: 10, default: sizeof *got)));          \
    }                                                                                             \
    TEST(name) {                                                                                  \
        if (sizeof(T) == 16 && (T)0.5 != 0 && !on_host()) {                                       \
            assert_error(teff_sort(VIEW_OF(name##_keys, (T[1]){}, 1, 1)), "long double");         \
            return;                                                                               \
        }                                                                                         \
        for (int k = 0; k < 9; k++)                                                               \
            for (int shape = 0; shape < SHAPES; shape++)                                          \
                if (size_for(k) < 1000 ||                                                         \
                    (is_slow() || IS_SANITIZED ? (shape + k + __LINE__) % SHAPES == 0             \
                                               : size_for(k) < 50000 || (shape + __LINE__) % 2))  \
                    try_##name(size_for(k), shape, (uint64_t)(k + shape));                        \
    }
TEST_KEYS(of_bool, bool, x & 1)
TEST_KEYS(of_schar, signed char, x)
TEST_KEYS(of_ushort, unsigned short, x)
TEST_KEYS(of_int, int, x % 11 ? x : 1U << 31)
TEST_KEYS(of_uint, unsigned, x % 11 ? x : ~0U)
TEST_KEYS(of_long, long, x % 1009 ? x : 1UL << 63)
TEST_KEYS(of_ullong, unsigned long long, x)
TEST_KEYS(of_int128, teff_int128, (teff_uint128)x << x % 65)
TEST_KEYS(of_float, float, real_from(x))
TEST_KEYS(of_double, double, real_from(x))
TEST_KEYS(of_long_double, long double, real_from(x))

TEST(leading_digits_do_not_always_decide) {
    for (int shape = 5; shape <= 6; shape++)
        try_of_ullong(size_for(8), shape, 0);
}

typedef struct record {
    int key, origin;
    char name[12];
} record;
TEFF_VIEW_TYPE(records, record, 1);

static record *new_records(int64_t n, int shape, int **expected) {
    record *const items = scratch((size_t)n * sizeof *items);
    long double *const wide = scratch((size_t)n * sizeof *wide);
    for (int i = 0; i < n; i++)
        wide[i] = (items[i] = (record){(int)(shaped(shape, 7, i) % 100000), i, {'a', (char)i}}).key;
    *expected = stable_order(wide, n);
    return items;
}

TEST(values_follow_their_keys) {
    for (int k = 0; k < 9; k++) {
        const int64_t n = size_for(k);
        int *expected, *const keys = scratch((size_t)n * 4);
        const record *const items = new_records(n, k % SHAPES, &expected);
        double *const numbers = scratch((size_t)n * 8);
        for (int i = 0; i < n; i++)
            numbers[i] = i, keys[i] = items[i].key;
        const records large = VIEW_OF(records, items, n, step_for((uint64_t)k));
        const teff_double_1d small = VIEW_OF(teff_double_1d, numbers, n, step_for((uint64_t)k));
        teff_sort_by_key(VIEW_OF(teff_int_1d, keys, n, 1), large);
        teff_sort_by_key(VIEW_OF(teff_int_1d, keys, n, 2), small);
        const record *const got = ITEMS_OF(large);
        const double *const got_numbers = ITEMS_OF(small);
        for (int i = 0; i < n; i++)
            assert_true(!memcmp(got + i, items + expected[i], sizeof *got) &&
                        got_numbers[i] == expected[i]);
    }
}

TEST(items_are_binned) {
    const int64_t n = SCALED(100000, 500), cells = 700;
    int *const cell = scratch((size_t)n * 4);
    for (int64_t i = 0; i < n; i++)
        cell[i] = (int)(shaped(1, 3, i) % (uint64_t)(cells / 2) * 2);
    const teff_int_1d of = VIEW_OF(teff_int_1d, cell, n, 1),
                      start = VIEW_OF(teff_int_1d, (int *)scratch(4000), cells + 1, 2);
    const teff_int64_1d order = VIEW_OF(teff_int64_1d, (int64_t *)scratch((size_t)n * 8), n, 1);
    teff_bin(order, start, of);
    const int *const s = ITEMS_OF(start);
    const int64_t *const o = ITEMS_OF(order);
    assert_true(s[0] == 0 && s[cells] == n);
    for (int c = 0; c < cells; c++)
        for (int k = s[c]; k < s[c + 1]; k++)
            assert_true(cell[o[k]] == c && (k == s[c] || o[k - 1] < o[k]));
    int64_t *const wide = scratch((size_t)n * 8);
    for (int64_t i = 0; i < n; i++)
        wide[i] = cell[i];
    teff_view_fill(start, -1);
    teff_bin(order, start, VIEW_OF(teff_int64_1d, wide, n, 1));
    assert_items(start, s, cells + 1);
    teff_view_set(of, (int)cells, 5);
    assert_error(teff_bin(order, start, of), "holds 700", "[0, 700)");
    assert_items(order, o, n);
}

TEFF_ORDER(by_key, record, a, b, (int, sign)) { return sign * a->key < sign * b->key; }
TEFF_ORDER(ascending, double, a, b) { return *a < *b; }

typedef struct huge {
    alignas(32) int key, origin, more[30];
} huge;
TEFF_VIEW_TYPE(huges, huge, 1);
TEFF_ORDER(by_huge_key, huge, a, b) { return a->key < b->key; }

TEST(by_comparison) {
    for (int k = 0; k < 10; k++) {
        const int64_t n = size_for(k), few = n % 3000;
        int *expected;
        const record *const items = new_records(n, k % 3, &expected);
        const records view = VIEW_OF(records, items, n, step_for((uint64_t)k));
        teff_sort_with(view, by_key(1));
        const record *const got = ITEMS_OF(view);
        for (int i = 0; i < n; i++)
            assert_true(!memcmp(got + i, items + expected[i], sizeof *got));

        TEFF_SCOPED const huges host = teff_view_new(huges, teff_host_space(), "huge", (few));
        const record *const models = new_records(few, 0, &expected);
        for (int i = 0; i < few; i++)
            TEFF_AT(host, i) = (huge){models[i].key, i, {0}};
        TEFF_SCOPED const huges there = teff_view_mirror_copy(space, host);
        teff_sort_with(there, by_huge_key());
        teff_view_copy(host, there);
        for (int i = 0; i < few; i++)
            assert_int_equal(TEFF_AT(host, i).origin, expected[i]);
    }
}

typedef struct largest_in_fast_scratch {
    int64_t key, more[10];
} large;
TEFF_VIEW_TYPE(larges, large, 1);
TEFF_ORDER(by_large_key, large, a, b) { return a->key < b->key; }

TEST(large_elements_move_whole) {
    enum { N = 1009 };
    large *const items = scratch(N * sizeof *items);
    for (int64_t i = 0; i < N; i++)
        items[i] = (large){i * 389 % N, {[9] = i * 389 % N + 1}};
    const larges view = VIEW_OF(larges, items, N, 1);
    teff_sort_with(view, by_large_key());
    const large *const got = ITEMS_OF(view);
    for (int64_t i = 0; i < N; i++)
        assert_true(got[i].key == i && got[i].more[9] == i + 1);
}

static void try_contradiction(int64_t n) {
    double *const x = scratch((size_t)n * 8);
    for (int64_t i = 0; i < n; i++)
        x[i] = mix((uint64_t)i) % 3 ? (double)(mix((uint64_t)i) >> 20) : NAN;
    const teff_double_1d view = VIEW_OF(teff_double_1d, x, n, 1),
                         reference = VIEW_OF(teff_double_1d, x, n, 1);
    expect_errors();
    if (teff_sort_with(view, ascending()))
        assert_one_error(__FILE__, __LINE__, "contradicts itself", nullptr);
    teff_sort(view);
    teff_sort(reference);
    assert_true(teff_equal(view, reference));
}

/* One tile, and then both an odd and an even number of passes. */
TEST(a_contradictory_order_loses_nothing) {
    try_contradiction(900);
    try_contradiction(3000);
    try_contradiction(SCALED(200000, 5000));
}

TEST(on_an_instance) {
    teff_space whole = space;
    teff_space_split(whole, 1, &space);
    try_of_int(SCALED(200000, 50), 0, 1);
    teff_space_free(space);
    space = whole;
}

TEST(misuse_changes_nothing) {
    const int items[] = {3, 1, 2, 0};
    const teff_int_1d keys = VIEW_OF(teff_int_1d, items, 4, 1),
                      fewer = VIEW_OF(teff_int_1d, items, 3, 1);
    assert_error(teff_sort_by_key(keys, fewer), "teff_sort_by_key", "4 elements", "has 3");
    assert_error(teff_sort_by_key(keys, keys), "overlap");
    assert_error(teff_sort_permutation(fewer, keys), "3 elements");
    assert_error(teff_sort((teff_int_1d){.data = nullptr}), "null");
    assert_items(keys, items, 4);
    assert_items(fewer, items, 3);

    const teff_int_2d rows =
        teff_view_wrap(teff_int_2d, space, keys.data, (2, 2), .layout = TEFF_ROW_MAJOR);
    teff_sort_by_key(teff_view_slice(teff_int_1d, rows, TEFF_ALL, 0),
                     teff_view_slice(teff_int_1d, rows, TEFF_ALL, 1));
    assert_items(keys, ((int[]){2, 0, 3, 1}), 4);
}

TEST_MAIN(run_on_each_space, of_bool, of_schar, of_ushort, of_int, of_uint, of_long, of_ullong,
          of_int128, of_float, of_double, of_long_double, leading_digits_do_not_always_decide,
          values_follow_their_keys, items_are_binned, by_comparison, large_elements_move_whole,
          a_contradictory_order_loses_nothing, on_an_instance, misuse_changes_nothing)
