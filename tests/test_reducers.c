/* Every built-in reducer for every type, against a serial loop. */
#include "support.h"

#include <complex.h>

enum { BEGIN = -3, END = 2500 };

/* Small enough for every type, and for exact floating-point sums and products. */
static int term(int64_t i) { return (int)(mix((uint64_t)i) % 100) + 2; }
static int factor(int64_t i) { return i % 700 == 3 ? 3 : 1; }

/* The launch is compared with the same body run in order from the given identity. */
#define CASE(name, scope, reducer, identity, same, ...)                            \
    static void name##_update(TEFF_VALUE(reducer) * r, int64_t i) { __VA_ARGS__; } \
    TEFF_REDUCE(scope(name##_kernel), i, reducer, r) { name##_update(r, i); }      \
    static void name(void) {                                                       \
        TEFF_VALUE(reducer) a, b = TEFF_PP_OPEN identity;                          \
        name##_kernel(teff_range(space, 4, 4), &a);                                \
        assert_true(same);                                                         \
        name##_kernel(teff_range(space, BEGIN, END), &a);                          \
        for (int64_t i = BEGIN; i < END; i++)                                      \
            name##_update(&b, i);                                                  \
        assert_true(same);                                                         \
    }
#define SAME_PLACE(a, b) ((a).value == (b).value && (a).index == (b).index)

#define ARITHMETIC(scope, tag, T, ...)                                          \
    CASE(sum_##tag, scope, TEFF_SUM(T), (0), a == b, *r = (T)(*r + (T)term(i))) \
    CASE(prod_##tag, scope, TEFF_PROD(T), (1), a == b, const T f = (T)factor(i); *r *= f)

#define ORDERED(scope, tag, T, W, lowest, highest)                                                 \
    CASE(min_##tag, scope, TEFF_MIN(T), (highest), a == b, teff_min_update(r, (T)term(i)))         \
    CASE(max_##tag, scope, TEFF_MAX(T), (lowest), a == b, teff_max_update(r, (T)term(i)))          \
    CASE(land_##tag, scope, TEFF_LAND(T), (1), a == b, *r = *r != 0 && i != 1234)                  \
    CASE(lor_##tag, scope, TEFF_LOR(T), (0), a == b, *r = *r != 0 || i == 1234)                    \
    CASE(minmax_##tag, scope, TEFF_MINMAX(T), ({highest, lowest}),                                 \
         a.min == b.min && a.max == b.max, teff_minmax_update(r, (T)term(i)))                      \
    CASE(minloc_##tag, scope, TEFF_MINLOC(T), ({.value = highest, .index = -1}), SAME_PLACE(a, b), \
         teff_minloc_update(r, (T)term(i), i))                                                     \
    CASE(maxloc_##tag, scope, TEFF_MAXLOC(T), ({.value = lowest, .index = -1}), SAME_PLACE(a, b),  \
         teff_maxloc_update(r, (T)term(i), i))                                                     \
    CASE(both_##tag, scope, TEFF_MINMAXLOC(T),                                                     \
         ({{.value = highest, .index = -1}, {.value = lowest, .index = -1}}),                      \
         SAME_PLACE(a.min, b.min) && SAME_PLACE(a.max, b.max),                                     \
         teff_minmaxloc_update(r, (T)term(i), i))

#define BITWISE(scope, tag, T, ...)                                                     \
    CASE(band_##tag, scope, TEFF_BAND(T), ((T) - 1), a == b, *r &= (T)(term(i) | 0x11)) \
    CASE(bor_##tag, scope, TEFF_BOR(T), (0), a == b, *r |= (T)(term(i) & 0x35))         \
    CASE(bxor_##tag, scope, TEFF_BXOR(T), (0), a == b, *r ^= (T)term(i))

#define CALL_ARITHMETIC(scope, tag, ...) sum_##tag(), prod_##tag();
#define CALL_ORDERED(scope, tag, ...)                                                    \
    min_##tag(), max_##tag(), land_##tag(), lor_##tag(), minmax_##tag(), minloc_##tag(), \
        maxloc_##tag(), both_##tag();
#define CALL_BITWISE(scope, tag, ...) band_##tag(), bor_##tag(), bxor_##tag();

// clang-format off
#define EVERYWHERE(name) name
#define GPU_FLOATING(f) \
    f(EVERYWHERE, of_float, float, ~, -__builtin_inff(), __builtin_inff()) \
    f(EVERYWHERE, of_double, double, ~, -__builtin_inf(), __builtin_inf())
#define GPU_COMPLEX(f) f(EVERYWHERE, of_cfloat, float complex, ~) f(EVERYWHERE, of_cdouble, double complex, ~)
#define EXTENDED(f) f(TEFF_HOST_ONLY, of_ldouble, long double, ~, -__builtin_infl(), __builtin_infl())
#define EXTENDED_COMPLEX(f) f(TEFF_HOST_ONLY, of_cldouble, long double complex, ~)

/* The header's list of integers cannot be used here, since the reducers expand it again. */
#define INTEGERS(f) \
    f(EVERYWHERE, of_bool, bool, ~, 0, 1) f(EVERYWHERE, of_char, char, ~, CHAR_MIN, CHAR_MAX) \
    f(EVERYWHERE, of_i8, int8_t, ~, INT8_MIN, INT8_MAX) f(EVERYWHERE, of_u8, uint8_t, ~, 0, UINT8_MAX) \
    f(EVERYWHERE, of_i16, short, ~, INT16_MIN, INT16_MAX) f(EVERYWHERE, of_u16, uint16_t, ~, 0, UINT16_MAX) \
    f(EVERYWHERE, of_i32, int, ~, INT32_MIN, INT32_MAX) f(EVERYWHERE, of_u32, unsigned, ~, 0, UINT32_MAX) \
    f(EVERYWHERE, of_i64, int64_t, ~, INT64_MIN, INT64_MAX) f(EVERYWHERE, of_u64, size_t, ~, 0, SIZE_MAX) \
    f(EVERYWHERE, of_ll, long long, ~, LLONG_MIN, LLONG_MAX) f(EVERYWHERE, of_ull, unsigned long long, ~, 0, ULLONG_MAX) \
    f(EVERYWHERE, of_i128, __int128, ~, -TEFF_INT128_MAX - 1, TEFF_INT128_MAX) \
    f(EVERYWHERE, of_u128, unsigned __int128, ~, 0, ~(unsigned __int128)0)

// NOLINTBEGIN
#pragma GCC diagnostic ignored "-Wint-in-bool-context"
INTEGERS(ARITHMETIC) INTEGERS(ORDERED) INTEGERS(BITWISE)
GPU_FLOATING(ARITHMETIC) GPU_FLOATING(ORDERED) GPU_COMPLEX(ARITHMETIC)
EXTENDED(ARITHMETIC) EXTENDED(ORDERED) EXTENDED_COMPLEX(ARITHMETIC)
// NOLINTEND

TEST(integers) { INTEGERS(CALL_ARITHMETIC) INTEGERS(CALL_ORDERED) INTEGERS(CALL_BITWISE) }
TEST(floating_types) { GPU_FLOATING(CALL_ARITHMETIC) GPU_FLOATING(CALL_ORDERED) GPU_COMPLEX(CALL_ARITHMETIC) }
TEST(long_double) {
    if (!on_host())
        skip();
    EXTENDED(CALL_ARITHMETIC) EXTENDED(CALL_ORDERED) EXTENDED_COMPLEX(CALL_ARITHMETIC)
}
// clang-format on

TEST_MAIN(run_on_each_space, integers, floating_types, long_double)
