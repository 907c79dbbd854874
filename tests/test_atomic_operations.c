/* Every operation on every type that it suits, in each of its three forms, against plain C. */
#include "support.h"

#include <complex.h>
#include <math.h>

/* The object sits between two neighbours that must not change. */
#define TRY(T, name, start, operand, result)                                                       \
    do {                                                                                           \
        const T a = (T)(start), b = (T)(operand), expected = (T)(result);                          \
        p[0] = p[2] = (T)77;                                                                       \
        teff_atomic_store(p + 1, a);                                                               \
        *wrong +=                                                                                  \
            teff_atomic_fetch_##name(p + 1, b) != a || teff_atomic_exchange(p + 1, a) != expected; \
        *wrong += teff_atomic_##name##_fetch(p + 1, b) != expected ||                              \
                  teff_atomic_exchange(p + 1, a) != expected;                                      \
        teff_atomic_##name(p + 1, b);                                                              \
        *wrong += teff_atomic_load(p + 1) != expected || p[0] != (T)77 || p[2] != (T)77;           \
    } while (0)

#define ARITHMETIC(T, x, y)                                                           \
    TRY(T, add, x, y, a + b);                                                         \
    TRY(T, sub, x, y, a - b);                                                         \
    TRY(T, mul, x, y, a *b);                                                          \
    TRY(T, div, x, y, a / b);                                                         \
    p[1] = (T)5;                                                                      \
    teff_atomic_inc(p + 1);                                                           \
    teff_atomic_dec(p + 1);                                                           \
    *wrong += teff_atomic_fetch_inc(p + 1) != 5 || teff_atomic_inc_fetch(p + 1) != 7; \
    *wrong += teff_atomic_fetch_dec(p + 1) != 7 || teff_atomic_dec_fetch(p + 1) != 5; \
    T guess = (T)4;                                                                   \
    *wrong += teff_atomic_compare_exchange(p + 1, &guess, (T)9) || guess != 5;        \
    *wrong += !teff_atomic_compare_exchange(p + 1, &guess, (T)9) || guess != 5 || p[1] != 9
#define COMPLEX(T) ARITHMETIC(T, 6 - 8 * I, 1 + I)
#define REAL(T)                         \
    ARITHMETIC(T, -22, 4);              \
    TRY(T, min, -22, 4, a < b ? a : b); \
    TRY(T, max, -22, 4, a > b ? a : b)
#define FLOATING(T)         \
    REAL(T);                \
    TRY(T, min, 1, NAN, a); \
    TRY(T, max, 1, NAN, a)
#define INTEGER(T)                  \
    REAL(T);                        \
    TRY(T, mod, -22, 4, a % b);     \
    TRY(T, and, 12, 10, a &b);      \
    TRY(T, or, 12, 10, a | b);      \
    TRY(T, xor, 12, 10, a ^ b);     \
    TRY(T, nand, 12, 10, ~(a & b)); \
    TRY(T, lshift, 5, 3, a << b);   \
    TRY(T, rshift, -22, 2, a >> b)

#define CASE(name, KIND, T)                                                     \
    TEFF_REDUCE(try_##name, i, TEFF_SUM(int), wrong, (T *, all)) {              \
        T *p = all + 3 * i;                                                     \
        KIND(T);                                                                \
    }                                                                           \
    TEST(name) {                                                                \
        int wrong = -1;                                                         \
        try_##name(teff_range(space, 0, 100), &wrong, zeroed(300 * sizeof(T))); \
        assert_int_equal(wrong, 0);                                             \
    }

// NOLINTBEGIN(bugprone-signed-char-misuse,misc-redundant-expression)
CASE(int8, INTEGER, int8_t)
CASE(uint8, INTEGER, uint8_t)
CASE(int16, INTEGER, int16_t)
CASE(uint16, INTEGER, uint16_t)
CASE(int32, INTEGER, int)
CASE(uint32, INTEGER, unsigned)
CASE(int64, INTEGER, long long)
CASE(uint64, INTEGER, unsigned long)
CASE(int128, INTEGER, __int128)
CASE(real32, FLOATING, float)
CASE(real64, FLOATING, double)
CASE(complex64, COMPLEX, float complex)
CASE(complex128, COMPLEX, double complex)
// NOLINTEND(bugprone-signed-char-misuse,misc-redundant-expression)

TEST(long_double_on_the_host) {
    long double x = 1.5L;
    assert_true(teff_atomic_fetch_add(&x, 2) == 1.5L && teff_atomic_max_fetch(&x, 3) == 3.5L);
}

TEST(arguments_are_evaluated_once_and_may_nest) {
    int values[3] = {1, 10, 100}, *p = values, k = 0;
    teff_atomic_add(p++, teff_atomic_fetch_add(&values[2], ++k));
    assert_true(values[0] == 101 && values[2] == 101 && p == values + 1 && k == 1);
    static const alignas(16) double complex constant = 3 + I;
    assert_true(teff_atomic_load(&constant) == 3 + I);
}

TEST_MAIN(run_on_each_space, int8, uint8, int16, uint16, int32, uint32, int64, uint64, int128,
          real32, real64, complex64, complex128, long_double_on_the_host,
          arguments_are_evaluated_once_and_may_nest)
