#include "support.h"

#include <complex.h>

typedef struct {
    double part[4];
} quad;
TEFF_REDUCER(add_quads, quad, into, next, {{0}}) {
    for (int k = 0; k < 4; k++)
        into->part[k] += next->part[k];
}

static quad quad_of(double x) { return (quad){{x, 2 * x, -x, 3 * x}}; }
static quad quad_plus(quad a, quad b) {
    return (quad){{a.part[0] + b.part[0], a.part[1] + b.part[1], a.part[2] + b.part[2],
                   a.part[3] + b.part[3]}};
}
static bool quad_same(quad a, quad b) {
    return a.part[0] == b.part[0] && a.part[1] == b.part[1] && a.part[2] == b.part[2] &&
           a.part[3] == b.part[3];
}
#define quad_fetch_add(p, v) teff_atomic_fetch_join(add_quads, p, v)

#define number_of(x) (x)
#define number_plus(a, b) ((a) + (b))
#define number_same(a, b) ((a) == (b))
#define number_fetch_add teff_atomic_fetch_add

#define complex_of(x) ((x) * (1 - 2 * I))
#define complex_plus number_plus
#define complex_same number_same
#define complex_fetch_add teff_atomic_fetch_add

enum { BY_ADD, BY_COMPARE, BY_EXCHANGE };

/* Whichever way is used, the two views end up holding the sum of all the values between them. */
#define SCENARIO(name, T, kind, most_compares, ...)                                                \
    TEFF_VIEW_TYPE(name##_0d, T, 0);                                                               \
    static void name##_step(int64_t i, int way, name##_0d first, name##_0d second) {               \
        const T value = kind##_of((double)(i % 1000 + 1));                                         \
        if (way == BY_ADD) {                                                                       \
            kind##_fetch_add(&TEFF_AT(first), value);                                              \
        } else if (way == BY_EXCHANGE) {                                                           \
            kind##_fetch_add(&TEFF_AT(second), teff_atomic_exchange(&TEFF_AT(first), value));      \
        } else {                                                                                   \
            T seen = teff_atomic_load(&TEFF_AT(first));                                            \
            while (                                                                                \
                !teff_atomic_compare_exchange(&TEFF_AT(first), &seen, kind##_plus(seen, value))) { \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
    TEFF_FOR(name##_for, i, (int, way), (name##_0d, first), (name##_0d, second)) {                 \
        name##_step(i, way, first, second);                                                        \
    }                                                                                              \
    TEFF_REDUCE(name##_reduce, i, TEFF_SUM(int64_t), count, (int, way), (name##_0d, first),        \
                (name##_0d, second)) {                                                             \
        name##_step(i, way, first, second);                                                        \
        ++*count;                                                                                  \
    }                                                                                              \
    TEST(name) {                                                                                   \
        const int64_t counts[] = {__VA_ARGS__};                                                    \
        for (int k = 0; k < 6 * LENGTH(counts); k++) {                                             \
            const int way = k % 3;                                                                 \
            int64_t n = is_slow() && counts[k / 6] > 1000 ? 300 + k : counts[k / 6], count = n;    \
            if (way == BY_COMPARE && n > (most_compares))                                          \
                continue;                                                                          \
            TEFF_SCOPED name##_0d first = teff_view_new(name##_0d, space, "first", ());            \
            TEFF_SCOPED name##_0d second = teff_view_new(name##_0d, space, "second", ());          \
            if (k % 2)                                                                             \
                name##_reduce(teff_range(space, 0, n), &count, way, first, second);                \
            else                                                                                   \
                name##_for(teff_range(space, 0, n), way, first, second);                           \
            T expected = kind##_of(0.0);                                                           \
            for (int64_t i = 0; i < n; i++)                                                        \
                expected = kind##_plus(expected, (T)kind##_of((double)(i % 1000 + 1)));            \
            assert_true(                                                                           \
                count == n &&                                                                      \
                kind##_same(kind##_plus(teff_view_get(first), teff_view_get(second)), expected));  \
        }                                                                                          \
    }

// NOLINTBEGIN(bugprone-narrowing-conversions)
SCENARIO(on_int, int, number, 10000, 10000, 1000000)
SCENARIO(on_unsigned, unsigned, number, 10000, 10000, 1000000)
SCENARIO(on_long, long, number, 10000, 10000, 1000000)
SCENARIO(on_unsigned_long, unsigned long, number, 10000, 10000, 1000000)
SCENARIO(on_long_long, long long, number, 10000, 10000, 1000000)
SCENARIO(on_double, double, number, 10000, 10000, 1000000)
SCENARIO(on_float, float, number, 100, 100)
SCENARIO(on_complex, double complex, complex, 10000, 1, 100, 10000, 1000000)
SCENARIO(on_quad, quad, quad, 100, 100, 1000000)
// NOLINTEND(bugprone-narrowing-conversions)

/* Lanes diverge, and aim at a few addresses. Each old value must be handed out exactly once. */
TEFF_FOR(take_numbers, i, (double *, reals), (quad *, quads), (short *, shorts), (int *, taken),
         (int, n)) {
    const int64_t slot = (int64_t)(mix((uint64_t)i) % 3), row = 3L * n;
    if (i % 3)
        teff_atomic_inc(&taken[slot * n + (int)teff_atomic_fetch_add(&reals[slot], 1)]);
    if (i % 5)
        teff_atomic_inc(
            &taken[row + slot * n +
                   (int)teff_atomic_join_fetch(add_quads, &quads[slot], quad_of(1)).part[0] - 1]);
    teff_atomic_inc(&taken[2 * row + slot * n - teff_atomic_fetch_sub(&shorts[slot], 1)]);
}

TEST(old_values_are_distinct) {
    enum { N = 20000 };
    int *taken = zeroed(9UL * N * sizeof(int)), expected[9] = {};
    take_numbers(teff_range(space, 0, N), zeroed(3 * sizeof(double)), zeroed(3 * sizeof(quad)),
                 zeroed(3 * sizeof(short)), taken, N);
    taken = download(taken, 9UL * N * sizeof(int));
    for (uint64_t i = 0; i < N; i++) {
        expected[mix(i) % 3] += i % 3 != 0;
        expected[3 + mix(i) % 3] += i % 5 != 0;
        expected[6 + mix(i) % 3]++;
    }
    for (int k = 0; k < 9 * N; k++)
        assert_int_equal(taken[k], k % N < expected[k / N]);
}

typedef struct {
    uint8_t byte[3];
} triple;
TEFF_REDUCER(add_triples, triple, into, next, {{0}}) {
    for (int k = 0; k < 3; k++)
        into->byte[k] += next->byte[k];
}

TEFF_FOR(jostle, i, (uint8_t *, bytes)) {
    teff_atomic_add(&bytes[i % 2], 1 + i % 2);
    teff_atomic_add((uint16_t *)(bytes + 2), 3);
    teff_atomic_join(add_triples, (triple *)(bytes + 4), {{1, 2, 3}});
    teff_atomic_mul(&bytes[7], 3);
    teff_atomic_sub(&bytes[8], 1);
}

TEST(small_objects_leave_their_neighbours_intact) {
    enum { N = 10006 };
    uint8_t *bytes = upload((uint8_t[9]){[7] = 1}, 9), power = 1;
    jostle(teff_range(space, 0, N), bytes);
    for (int k = 0; k < N; k++)
        power = (uint8_t)(power * 3);
    const uint8_t expected[] = {N / 2 % 256, N % 256,     3 * N % 256, 3 * N / 256, N % 256,
                                2 * N % 256, 3 * N % 256, power,       (uint8_t)-N};
    assert_memory_equal(download(bytes, 9), expected, 9);
}

static void add_one_and_i(void *value, const void *context) {
    *(double complex *)value += *(const double *)context * (1 + I);
}

/* The two halves stay equal only if every kind of operation is atomic against every other. */
TEFF_REDUCE(mingle, i, TEFF_SUM(int), torn, (double complex *, z)) {
    double complex seen = teff_atomic_load(z);
    switch (i % 5) {
    case 0: seen = teff_atomic_fetch_add(z, 1 + I); break;
    case 1: seen = teff_atomic_fetch_update(z, add_one_and_i, &(double){1}); break;
    case 2: teff_atomic_add(z, teff_atomic_exchange(z, 0) + 1 + I); break;
    case 3: teff_atomic_join(TEFF_SUM(double complex), z, 1 + I); break;
    default:
        if (!teff_atomic_compare_exchange(z, &seen, seen + 1 + I))
            teff_atomic_sub(z, -1 - I);
    }
    *torn += creal(seen) != cimag(seen);
}

TEST(all_operations_exclude_each_other_at_any_alignment) {
    for (int offset = 0; offset <= 8; offset += 8) {
        double complex *z = (double complex *)((char *)zeroed(32) + offset);
        int torn;
        mingle(teff_range(space, 0, SCALED(20000, 600)), &torn, z);
        assert_int_equal(torn, 0);
        assert_true(READ(z) == SCALED(20000, 600) * (1 + I));
    }
}

TEFF_REDUCE(swap_neighbours, i, TEFF_SUM(int), swaps, (uint16_t *, cells), (uint8_t *, bytes)) {
    for (int k = 0; k < 3 && i % 3; k++, ++*swaps) {
        uint16_t *const cell = cells + mix((uint64_t)(i + k)) % 8, seen = teff_atomic_load(cell);
        while (!teff_atomic_compare_exchange(cell, &seen, (uint16_t)(seen + 1))) {
        }
        uint8_t *const byte = bytes + i / 64 % 8, found = teff_atomic_load(byte);
        while (!teff_atomic_compare_exchange(byte, &found, (uint8_t)(found + 1))) {
        }
    }
}

TEST(loops_that_swap_less_than_a_word_end) {
    uint16_t *const cells = zeroed(16);
    uint8_t *const bytes = zeroed(8);
    int swaps, in_cells = 0, in_bytes = 0;
    swap_neighbours(teff_range(space, 0, SCALED(3001, 301)), &swaps, cells, bytes);
    for (int k = 0; k < 8; k++) {
        in_cells += READ(cells + k);
        in_bytes += READ(bytes + k);
    }
    assert_int_equal(in_cells, swaps);
    assert_int_equal(in_bytes % 256, swaps % 256);
}

typedef struct {
    int64_t count[100];
} ledger;
static void post(void *value, const void *context) {
    ((ledger *)value)->count[*(const int64_t *)context % 100]++;
}
TEFF_FOR(post_all, i, (ledger *, l)) { teff_atomic_update(l, post, &i); }

TEST(updates_of_a_large_struct) {
    ledger *l = zeroed(sizeof *l);
    post_all(teff_range(space, 0, 3000), l);
    l = download(l, sizeof *l);
    for (int k = 0; k < 100; k++)
        assert_int_equal(l->count[k], 30);
}

TEFF_FOR(count_under_a_lock, i, (int *, lock), (int64_t *, plain)) {
    while (teff_atomic_exchange(lock, 1)) {
    }
    teff_atomic_fence_acquire();
    tell_tsan(acquire, lock);
    ++*plain;
    teff_atomic_fence_release();
    tell_tsan(release, lock);
    teff_atomic_store(lock, 0);
    teff_atomic_fence();
}

TEST(fences_order_plain_accesses) {
    int64_t *plain = zeroed(sizeof *plain);
    count_under_a_lock(teff_range(space, 0, 3000), zeroed(sizeof(int)), plain);
    assert_int_equal(READ(plain), 3000);
}

TEST_MAIN(run_on_each_space, on_int, on_unsigned, on_long, on_unsigned_long, on_long_long,
          on_double, on_float, on_complex, on_quad, old_values_are_distinct,
          small_objects_leave_their_neighbours_intact, loops_that_swap_less_than_a_word_end,
          all_operations_exclude_each_other_at_any_alignment, updates_of_a_large_struct,
          fences_order_plain_accesses)
