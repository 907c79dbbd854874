/* All of math.h and complex.h in a kernel, against the same calls on the host. */
#include "support.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

#if !defined(CMPLX) && !defined(TEFF_UNIT) /* plain clang, on an older glibc */
#include <teff/compat/complex.h>
#endif

#ifdef TEFF_SANITIZED /* threads that call the host's lgamma race to write signgam */
#define lgamma(x) lgamma_r(x, &(int){})
#define lgammaf(x) lgammaf_r(x, &(int){})
#endif

static const double inputs[] = {0,     -0.0,   1,        -1,        0.5,       -0.3,
                                0.75,  2,      -2.5,     3.5,       1.0000001, 10.25,
                                -37.7, 88.1,   1e-9,     -1e-30,    1e-310,    1234567.89,
                                1e30,  -1e300, INFINITY, -INFINITY, NAN};
enum { INPUTS = LENGTH(inputs), PAIRS = INPUTS * INPUTS };

/* Each row is f(name, error allowed in units of the last place, an expression in x, y and z = x +
 * iy). F(name) is the function for the type T. The Bessel functions' error is absolute. */
// clang-format off
#define UNARY(f, name, ulps) f(name, ulps, F(name)(x))
#define BINARY(f, name, ulps) f(name, ulps, F(name)(x, y))
#define OF_Z(f, name) f(name, 16, F(name)(z))
#define FUNCTIONS(f)                                                                                \
    UNARY(f, acos, 4) UNARY(f, acosh, 6) UNARY(f, asin, 4) UNARY(f, asinh, 6) UNARY(f, atan, 4)     \
    UNARY(f, atanh, 6) UNARY(f, cbrt, 4) UNARY(f, ceil, 0) UNARY(f, cos, 4) UNARY(f, cosh, 4)       \
    UNARY(f, erf, 4) UNARY(f, erfc, 8) UNARY(f, exp, 4) UNARY(f, exp10, 4) UNARY(f, exp2, 4)        \
    UNARY(f, expm1, 4) UNARY(f, fabs, 0) UNARY(f, floor, 0) UNARY(f, lgamma, 1e3) UNARY(f, log, 4)  \
    UNARY(f, log10, 4) UNARY(f, log1p, 4) UNARY(f, log2, 4) UNARY(f, logb, 0) UNARY(f, nearbyint, 0)\
    UNARY(f, rint, 0) UNARY(f, round, 0) UNARY(f, sin, 4) UNARY(f, sinh, 6) UNARY(f, sqrt, 0)       \
    UNARY(f, tan, 6) UNARY(f, tanh, 4) UNARY(f, tgamma, 16) UNARY(f, trunc, 0) UNARY(f, ilogb, 0)   \
    BINARY(f, atan2, 4) BINARY(f, copysign, 0) BINARY(f, fdim, 0) BINARY(f, fmod, 0)                \
    BINARY(f, hypot, 4) BINARY(f, nextafter, 0) BINARY(f, pow, 8) BINARY(f, remainder, 0)           \
    f(fmax, 0, F(fmax)(x, y) + 0) f(fmin, 0, F(fmin)(x, y) + 0) f(fma, 0, F(fma)(x, y, 3))          \
    f(divide, 0, x / y) f(frexp, 0, F(frexp)(x, &n) + (isfinite(x) ? n : 0))                        \
    f(modf, 0, (t = F(modf)(x, &u), MAKE(t, u))) f(sincos, 4, (F(sincos)(x, &t, &u), MAKE(t, u)))   \
    f(remquo, 0, (t = F(remquo)(x, y, &n), MAKE(t, isnan(t) ? 0 : n % 8)))                          \
    f(ldexp, 0, F(ldexp)(x, small)) f(scalbn, 0, F(scalbn)(x, small))                               \
    f(scalbln, 0, F(scalbln)(x, small * 10000000000L)) f(nan, 0, F(nan)(""))                        \
    f(lrint, 0, F(lrint)(tame)) f(llrint, 0, F(llrint)(tame)) f(lround, 0, F(lround)(tame))         \
    f(llround, 0, F(llround)(tame)) f(powi, 64, F(__builtin_powi)(tame, small % 4))                 \
    f(j0, 1e5, 1 + F(j0)(tame)) f(j1, 1e5, 1 + F(j1)(tame)) f(jn, 1e5, 1 + F(jn)(small % 4, tame))  \
    f(y0, 1e5, 9 + F(y0)(2 + F(fabs)(tame))) f(y1, 1e5, 9 + F(y1)(2 + F(fabs)(tame)))               \
    f(yn, 1e5, 9 + F(yn)(small % 4, 2 + F(fabs)(tame)))                                             \
    f(classes, 0, fpclassify(x) + 8 * !!isnormal(x) + 16 * (x == x && signbit(x)) + 32 * isless(x, y) + 64 * isunordered(x, y)) \
    OF_Z(f, cabs) OF_Z(f, carg) OF_Z(f, creal) OF_Z(f, cimag) OF_Z(f, conj) OF_Z(f, cproj)          \
    OF_Z(f, cexp) OF_Z(f, clog) OF_Z(f, csqrt) OF_Z(f, ccos) OF_Z(f, csin) OF_Z(f, ctan)            \
    OF_Z(f, ccosh) OF_Z(f, csinh) OF_Z(f, ctanh) OF_Z(f, cacos) OF_Z(f, casin) OF_Z(f, catan)       \
    OF_Z(f, cacosh) OF_Z(f, casinh) OF_Z(f, catanh)                                                 \
    f(cpow, 256, F(cpow)(MAKE(tame, small + 0.5), MAKE(0.5, -0.25)))                                \
    f(multiply, 4, z * MAKE(2, 0.125)) f(quotient, 8, z / MAKE(2, 0.125)) f(reciprocal, 8, MAKE(1, 0) / MAKE(tame + 1.25, y))
// clang-format on

#define NAME(name, ulps, expression) {#name, ulps},
static const struct {
    const char *name;
    double ulps;
} functions[] = {FUNCTIONS(NAME)};

#define STORE(name, ulps, expression) *out++ = (expression);
#define EVALUATE(name)                                                      \
    static void name(int64_t pair, double complex *out) {                   \
        const T x = (T)inputs[pair / INPUTS], y = (T)inputs[pair % INPUTS], \
                tame = fabs(x) < 100 ? x : 7;                               \
        const T complex z = MAKE(x, y);                                     \
        const int small = fabs(y) < 100 ? (int)y : 3;                       \
        T t, u;                                                             \
        int n = 0;                                                          \
        FUNCTIONS(STORE)                                                    \
    }                                                                       \
    TEFF_FOR(name##_kernel, pair, (double complex *, out)) {                \
        name(pair, out + pair * LENGTH(functions));                         \
    }

// NOLINTBEGIN(bugprone-narrowing-conversions,performance-type-promotion-in-math-fn,misc-redundant-expression)
#define T double
#define F(name) name
#define MAKE CMPLX
EVALUATE(in_double)
#undef T
#undef F
#undef MAKE
#define T float
#define F(name) name##f
#define MAKE CMPLXF
EVALUATE(in_float)
// NOLINTEND(bugprone-narrowing-conversions,performance-type-promotion-in-math-fn,misc-redundant-expression)

/* Where the other part is NaN, C leaves the sign of a zero or an infinity open. */
static bool agrees(double got, double expected, double other, double tolerance, double tiny) {
    if (isnan(other))
        got = fabs(got), expected = fabs(expected);
    if (isnan(expected) || isinf(expected) || (got == 0 && expected == 0 && tolerance == 0))
        return isnan(expected) ? isnan(got)
                               : got == expected && !signbit(got) == !signbit(expected);
    return fabs(got - expected) <= tolerance * (fabs(expected) + tiny);
}

static void compare(typeof(in_double_kernel) kernel, typeof(in_double) on_host, double epsilon,
                    double tiny) {
    const size_t bytes = (size_t)PAIRS * LENGTH(functions) * sizeof(double complex);
    double complex *got = zeroed(bytes), expected[LENGTH(functions)];
    kernel(teff_range(space, 0, PAIRS), got);
    got = download(got, bytes);
    int wrong[LENGTH(functions)] = {}, total = 0;
    for (int pair = 0; pair < PAIRS; pair++) {
        on_host(pair, expected);
        for (int k = 0; k < LENGTH(functions); k++) {
            const double complex a = *got++, b = expected[k];
            const double tolerance = functions[k].ulps * epsilon;
            if (agrees(creal(a), creal(b), cimag(b), tolerance, tiny) &&
                agrees(cimag(a), cimag(b), creal(b), tolerance, tiny))
                continue;
            total++;
            if (wrong[k]++ < 2)
                printf("%s at (%g, %g): (%.17g, %.17g), not (%.17g, %.17g)\n", functions[k].name,
                       inputs[pair / INPUTS], inputs[pair % INPUTS], creal(a), cimag(a), creal(b),
                       cimag(b));
        }
    }
    assert_int_equal(total, 0);
}

TEST(doubles) { compare(in_double_kernel, in_double, DBL_EPSILON, DBL_MIN); }
TEST(floats) { compare(in_float_kernel, in_float, FLT_EPSILON, FLT_MIN); }

TEST_MAIN(run_on_each_space, doubles, floats)
