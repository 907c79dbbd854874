/* The standard algorithms, against plain loops. */
#include "arrays.h"
#include <math.h>

TEFF_PREDICATE(above, int, x, (int, limit)) { return x > limit; }

static int *new_ints(int64_t n, uint64_t seed) {
    int *const x = scratch((size_t)n * sizeof *x);
    for (int64_t i = 0; i < n; i++)
        x[i] = (int)(mix(seed * 7919 + (uint64_t)i / (seed % 3 ? 1 : 40)) % (seed % 2 ? 7 : 2001)) -
               (seed % 2 ? 3 : 1000);
    return x;
}

/* Runs a body for inputs of many lengths, strides and shapes. `want` has room for n. */
#define PROPERTY(name)                                                                             \
    static void try_##name(int64_t n, const int *x, teff_int_1d view, teff_int_1d out, int *want); \
    TEST(name) {                                                                                   \
        static const int64_t lengths[] = {0, 1, 2, 33, 257, 1000, 1281, 6401, 70001, 300007};      \
        for (uint64_t seed = 0; seed < SCALED(30U, 8U); seed++) {                                  \
            const int64_t n = lengths[seed % 10];                                                  \
            const int *const x = new_ints(n, seed);                                                \
            try_##name(n, x, VIEW_OF(teff_int_1d, x, n, step_for(seed)),                           \
                       VIEW_OF(teff_int_1d, x, n, step_for(seed / 4)), scratch((size_t)n * 4));    \
        }                                                                                          \
    }                                                                                              \
    static void try_##name(int64_t n, const int *x, teff_int_1d view, teff_int_1d out TEFF_UNUSED, \
                           int *want TEFF_UNUSED)

PROPERTY(scans) {
    for (int i = 0, sum = 0; i < n; i++)
        want[i] = sum += x[i];
    teff_inclusive_scan(out, view.as_const);
    assert_items(out, want, n);
    for (int i = 0; i < n; i++)
        want[i] -= x[i];
    teff_exclusive_scan(view, view);
    assert_items(view, want, n);
}

PROPERTY(selections) {
    int yes = 0, all;
    for (int i = 0; i < n; i++)
        if (x[i] > 1)
            want[yes++] = x[i];
    all = yes;
    for (int i = 0; i < n; i++)
        if (x[i] <= 1)
            want[all++] = x[i];
    assert_int_equal(teff_count_if(view, above(1)), yes);
    assert_int_equal(
        teff_copy_if(teff_view_slice(teff_int_1d, out, teff_span(-3, yes - 3)), view, above(1)),
        yes);
    assert_items(out, want, yes);
    assert_memory_equal(ITEMS_OF(out) + yes, x + yes, (size_t)(n - yes) * 4);
    teff_view_copy(out, view);
    assert_int_equal(teff_partition(view, above(1)), yes);
    assert_items(view, want, n);
    assert_int_equal(teff_remove_if(out, above(1)), n - yes);
    assert_items(out, want + yes, n - yes);
    assert_memory_equal(ITEMS_OF(out) + n - yes, x + n - yes, (size_t)yes * 4);
}

PROPERTY(selections_that_keep_most) {
    int kept = 0;
    for (int i = 0; i < n; i++)
        if (x[i] > -800)
            want[kept++] = x[i];
    assert_int_equal(teff_copy_if(out, view, above(-800)), kept);
    assert_items(out, want, kept);
    assert_memory_equal(ITEMS_OF(out) + kept, x + kept, (size_t)(n - kept) * 4);
    kept = 0;
    for (int i = 0; i < n; i++)
        if (x[i] <= 800)
            want[kept++] = x[i];
    assert_int_equal(teff_remove_if(view, above(800)), kept);
    assert_items(view, want, kept);
    assert_memory_equal(ITEMS_OF(view) + kept, x + kept, (size_t)(n - kept) * 4);
}

typedef struct {
    int of[11];
} bulky;
TEFF_VIEW_TYPE(bulky_1d, bulky, 1);
TEFF_PREDICATE(ends_above, bulky, x, (int, limit)) { return x.of[10] > limit; }

PROPERTY(selections_of_large_elements) {
    n %= 10000;
    bulky *const all = scratch((size_t)n * sizeof *all),
                 *const yes = scratch((size_t)n * sizeof *all),
                 *const no = scratch((size_t)n * sizeof *all);
    int matches = 0;
    for (int i = 0; i < n; i++) {
        all[i] = (bulky){{i, [5] = -i, [10] = x[i]}};
        *(x[i] > 1 ? &yes[matches++] : &no[i - matches]) = all[i];
    }
    const bulky_1d from = VIEW_OF(bulky_1d, all, n, (int)view.dim[0].stride),
                   to = VIEW_OF(bulky_1d, all, matches, (int)out.dim[0].stride);
    assert_int_equal(teff_copy_if(to, from, ends_above(1)), matches);
    assert_items(to, yes, matches);
    assert_int_equal(teff_remove_if(from, ends_above(1)), n - matches);
    assert_items(from, no, n - matches);
}

/* A short one's temporary is on the stack, which the second call writes over. */
TEST(selections_on_an_instance) {
    enum { N = 1000 };
    teff_space whole = space;
    teff_space_split(whole, 1, &space);
    int x[N], want[N];
    for (int i = 0; i < N; i++)
        x[i] = i, want[i] = (i + N / 2) % N;
    for (int round = 0; round < 20; round++) {
        const teff_int_1d a = VIEW_OF(teff_int_1d, x, N, 1), b = VIEW_OF(teff_int_1d, x, N, 1);
        assert_int_equal(teff_partition(a, above(N / 2 - 1)), N / 2);
        assert_int_equal(teff_partition(b, above(-1)), N);
        assert_items(a, want, N);
        assert_items(b, x, N);
    }
    teff_space_free(space);
    space = whole;
}

PROPERTY(runs) {
    double *const values = scratch((size_t)n * 8), *const sums = scratch((size_t)n * 8);
    int count = 0;
    for (int i = 0; i < n; i++) {
        if (i == 0 || x[i] != x[i - 1])
            want[count++] = x[i];
        sums[count - 1] += values[i] = i % 9;
    }
    const teff_double_1d to = VIEW_OF(teff_double_1d, values, n % 2 ? count : n, 1);
    assert_int_equal(teff_reduce_by_key(out, to, view, VIEW_OF(teff_double_1d, values, n, 1)),
                     count);
    assert_items(out, want, count);
    assert_items(to, sums, count);

    /* Integers take another way once a kernel is known to be brief. */
    int *const totals = scratch((size_t)n * 4);
    for (int i = 0, run = -1; i < n; i++)
        totals[run += i == 0 || x[i] != x[i - 1]] += x[i];
    for (int again = 0; again < 3; again++) {
        const teff_int_1d got = VIEW_OF(teff_int_1d, x, n, 1);
        assert_int_equal(teff_reduce_by_key(out, got, view, view), count);
        assert_items(got, totals, count);
    }
    assert_int_equal(teff_unique(view), count);
    assert_items(view, want, count);
}

PROPERTY(searches) {
    const int sought = n ? x[n - 1] : 0;
    int first = -1, first_above = -1, count = 0, least = -1, greatest = -1;
    bool sorted = true;
    for (int i = 0; i < n; i++) {
        count += x[i] == sought;
        first = first < 0 && x[i] == sought ? i : first;
        first_above = first_above < 0 && x[i] > 998 ? i : first_above;
        least = least < 0 || x[i] < x[least] ? i : least;
        greatest = greatest < 0 || x[i] > x[greatest] ? i : greatest;
        sorted &= i == 0 || x[i - 1] <= x[i];
    }
    assert_int_equal(teff_find(view, sought), first);
    assert_int_equal(teff_find(view, 5000), -1);
    assert_int_equal(teff_find_if(view, above(998)), first_above);
    assert_int_equal(teff_count(view, sought), count);
    assert_int_equal(teff_min_element(view), least);
    assert_int_equal(teff_max_element(view), greatest);
    assert_int_equal(teff_is_sorted(view), sorted);
    assert_true(teff_equal(view, out.as_const));
    if (n) {
        teff_view_set(out, 5000, n - 4);
        assert_false(teff_equal(view, out));
        assert_int_equal(teff_find(out, 5000), n - 1);
    }
}

PROPERTY(histograms) {
    enum { BINS = 49 };
    int64_t wide[BINS] = {};
    int narrow[BINS] = {};
    for (int i = 0; i < n; i++)
        if (x[i] >= -98 && x[i] < 49)
            wide[(x[i] + 98) / 3] = ++narrow[(x[i] + 98) / 3];
    const teff_int_1d a = VIEW_OF(teff_int_1d, narrow, BINS, 2);
    const teff_int64_1d b = VIEW_OF(teff_int64_1d, wide, BINS, -1);
    teff_histogram(a, view, -98, 49);
    teff_histogram(b, view, -98, 49);
    assert_items(a, narrow, BINS);
    assert_items(b, wide, BINS);
    memset(narrow, 0, sizeof narrow);
    for (int i = 0; i < n; i++)
        if (x[i] >= -40 && x[i] < 24)
            narrow[(x[i] + 40) * BINS / 64]++;
    teff_histogram(a, view, -40, 24);
    assert_items(a, narrow, BINS);
    for (int bins = 4096; bins <= 4097; bins++) {
        int many[4097] = {};
        for (int i = 0; i < n; i++)
            if (x[i] >= -50 && x[i] < bins - 50)
                many[x[i] + 50]++;
        const teff_int_1d c = VIEW_OF(teff_int_1d, many, bins, 1);
        teff_histogram(c, view, -50, bins - 50);
        assert_items(c, many, bins);
    }
    teff_histogram(a, view, -1e12, 1e15);
    assert_items(a, ((int[BINS]){(int)n}), BINS);
}

typedef struct triple {
    short a, b, c;
} triple;
TEFF_VIEW_TYPE(triples, triple, 1);

PROPERTY(moves) {
    triple *const t = scratch((size_t)n * sizeof *t), *const moved = scratch((size_t)n * sizeof *t);
    for (int i = 0; i < n; i++)
        want[i] = x[n - 1 - i], t[i] = (triple){(short)i, (short)x[i], 1};
    teff_reverse(view);
    assert_items(view, want, n);
    for (int i = 0; i < n; i++)
        moved[i] = t[want[i] = (int)((i + n / 3) % n)];
    const triples from = VIEW_OF(triples, t, n, view.dim[0].stride),
                  to = VIEW_OF(triples, t, n, out.dim[0].stride);
    teff_gather(to, from, VIEW_OF(teff_int_1d, want, n, 1));
    teff_rotate(from, n / 3);
    assert_items(from, moved, n);
    assert_items(to, moved, n);
    teff_gather(out, view, VIEW_OF(teff_int_1d, want, n, 1));
    for (int i = 0; i < n; i++)
        want[i] = x[n - 1 - want[i]];
    assert_items(out, want, n);
}

TEST(gathers_a_long_array) {
    enum { N = (1 << 20) + 77 };
    int *const positions = scratch(N * sizeof(int)), *const twice = scratch(N * sizeof(int));
    for (int i = 0; i < N; i++)
        positions[i] = (int)(mix((uint64_t)i) % N);
    for (int i = 0; i < N; i++)
        twice[i] = positions[positions[i]];
    const teff_int_1d from = teff_view_wrap(teff_int_1d, space, upload(positions, N * sizeof(int)),
                                            (N)),
                      to = teff_view_wrap(teff_int_1d, space, zeroed((N + 1) * sizeof(int)), (N));
    teff_gather(to, from, from);
    assert_true(!memcmp(download(to.data, N * sizeof(int)), twice, N * sizeof(int)));
    assert_int_equal(READ(to.data + N), 0);
}

TEFF_FOR(find_bounds, i, (int64_t *, found), (teff_double_1d, sorted), (teff_double_1d, sought)) {
    found[2 * i] = teff_lower_bound(sorted, TEFF_AT(sought, i - 3));
    found[2 * i + 1] = teff_upper_bound(sorted, TEFF_AT(sought, i - 3));
}

TEST(floating_point_follows_the_order_of_sorting) {
    const double x[] = {-INFINITY, -0.0, 0.0, 2, 2, INFINITY, NAN, -NAN},
                 sought[] = {-INFINITY, 0, 1, 2, NAN};
    const teff_double_1d view = VIEW_OF(teff_double_1d, x, 8, 2);
    int64_t *const found = zeroed(80);
    find_bounds(teff_range(space, 0, 5), found, view, VIEW_OF(teff_double_1d, sought, 5, 1));
    assert_memory_equal(download(found, 80), ((int64_t[]){0, 1, 1, 3, 3, 3, 3, 5, 6, 8}), 80);
    assert_true(teff_is_sorted(view) && teff_equal(view, view));
    assert_int_equal(teff_count(view, NAN), 2);
    assert_int_equal(teff_max_element(view), 5);
    assert_int_equal(teff_min_element(VIEW_OF(teff_double_1d, x + 6, 2, 1)), -1);
    assert_false(teff_is_sorted(VIEW_OF(teff_double_1d, ((double[]){NAN, 1}), 2, 1)));
    const teff_int_1d bins = VIEW_OF(teff_int_1d, ((int[]){9, 9}), 2, 1);
    teff_histogram(bins, view, 0, 4);
    assert_items(bins, ((int[]){2, 2}), 2);
    assert_int_equal(teff_unique(view), 5);
}

#define TRY_TYPE(T, lowest, highest)                                                               \
    if (on_host() || TEFF_TYPE_OF_((T)0) != teff_type_of_ldouble) {                                \
        TEFF_VIEW_TYPE(V, T, 1);                                                                   \
        (void)sizeof(V_dual);                                                                      \
        const V v = VIEW_OF(V, ((T[]){5, 5, highest, lowest, 7}), 5, 1),                           \
                keys = VIEW_OF(V, (T[5]){}, 5, 1), sums = VIEW_OF(V, (T[5]){}, 5, 1);              \
        assert_true(teff_min_element(v) == 3 && teff_max_element(v) == 2 && teff_find(v, 7) == 4); \
        assert_int_equal(teff_reduce_by_key(keys, sums, v, v), 4);                                 \
        assert_true(teff_view_get(keys, 0) == 7 && teff_view_get(sums, -3) == 10);                 \
    }

TEST(every_type){TRY_TYPE(signed char, -128, 127) TRY_TYPE(uint16_t, 0, UINT16_MAX)
                     TRY_TYPE(unsigned, 0, UINT_MAX) TRY_TYPE(long long, LLONG_MIN, LLONG_MAX)
                         TRY_TYPE(teff_int128, -TEFF_INT128_MAX, TEFF_INT128_MAX)
                             TRY_TYPE(float, -1, INFINITY) TRY_TYPE(double, -INFINITY, 8)
                                 TRY_TYPE(long double, -1, 8)}

TEST(misuse_changes_nothing) {
    const int x[] = {3, 1, 2, 9};
    const teff_int_1d four = VIEW_OF(teff_int_1d, x, 4, 1), two = VIEW_OF(teff_int_1d, x, 2, 1),
                      other = VIEW_OF(teff_int_1d, x, 4, 1);
    assert_error(teff_inclusive_scan(two, four), "teff_inclusive_scan", "2 elements", "has 4");
    assert_error(teff_copy_if(two, four, above(1)), "room for 2", "3 are needed");
    assert_error(teff_copy_if(four, four, above(1)), "overlap");
    assert_error(teff_reduce_by_key(other, two, four, four), "room for 2", "4 are needed");
    assert_error(teff_rotate(four, 5), "position 5");
    assert_error(teff_gather(other, four, four), "holds 9");
    assert_error(teff_gather(two, four, VIEW_OF(teff_int_1d, ((int[]){1, -1}), 2, 1)), "holds -1");
    assert_items(other, x, 4);
    assert_items(two, x, 2);
    assert_error(teff_histogram(two, four, 1, 1), "cannot be divided");
    assert_false(teff_equal(two, four));
    if (!on_host())
        assert_error(teff_equal(four, teff_view_wrap(teff_int_1d_const, teff_host_space(), x, (4))),
                     "cannot reach");
    assert_items(two, x, 2);
    assert_items(four, x, 4);
    assert_items(other, x, 4);
}

TEST_MAIN(run_on_each_space, scans, selections, selections_of_large_elements,
          selections_that_keep_most, selections_on_an_instance, runs, searches, histograms, moves,
          gathers_a_long_array, floating_point_follows_the_order_of_sorting, every_type,
          misuse_changes_nothing)
