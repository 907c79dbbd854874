/* math.h for kernels, on NVIDIA's libdevice. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* The series for J_n near 0, where libdevice's recurrence overflows. */
static double small_jn(int n, double x) {
    double value = 1 - x * x / 4 / (n + 1.0);
    for (int k = 1; k <= n && value != 0; k++)
        value *= x / 2 / k;
    return value;
}

/* T is float or double, and f the suffix that goes with it. */
// clang-format off
#define EACH_LIBDEVICE_UNARY(each, T, f)                                                      \
    each(T, f, acos) each(T, f, acosh) each(T, f, asin) each(T, f, asinh) each(T, f, atan)    \
    each(T, f, atanh) each(T, f, cbrt) each(T, f, cos) each(T, f, cosh) each(T, f, erf)       \
    each(T, f, erfc) each(T, f, exp) each(T, f, exp10) each(T, f, exp2) each(T, f, expm1)     \
    each(T, f, j0) each(T, f, j1) each(T, f, lgamma) each(T, f, log) each(T, f, log10)        \
    each(T, f, log1p) each(T, f, log2) each(T, f, logb) each(T, f, round) each(T, f, sin)     \
    each(T, f, sinh) each(T, f, tan) each(T, f, tanh) each(T, f, tgamma) each(T, f, y0)       \
    each(T, f, y1)

#define EACH_LIBDEVICE_BINARY(each, T, f)                                                     \
    each(T, f, atan2) each(T, f, fdim) each(T, f, fmod) each(T, f, hypot)                     \
    each(T, f, nextafter) each(T, f, pow) each(T, f, remainder)

/* These are single instructions. */
#define EACH_NATIVE_UNARY(each, T, f)                                                         \
    each(T, f, ceil) each(T, f, fabs) each(T, f, floor) each(T, f, nearbyint)                 \
    each(T, f, rint) each(T, f, sqrt) each(T, f, trunc)

#define EACH_NATIVE_BINARY(each, T, f) each(T, f, copysign) each(T, f, fmax) each(T, f, fmin)
// clang-format on

// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
#define LIBDEVICE_UNARY(T, f, name) \
    T __nv_##name##f(T);            \
    T name##f(T x) { return __nv_##name##f(x); }
#define LIBDEVICE_BINARY(T, f, name) \
    T __nv_##name##f(T, T);          \
    T name##f(T x, T y) { return __nv_##name##f(x, y); }
#define NATIVE_UNARY(T, f, name) \
    T name##f(T x) { return __builtin_##name##f(x); }
#define NATIVE_BINARY(T, f, name) \
    T name##f(T x, T y) { return __builtin_##name##f(x, y); }

#define DEFINE_MATH(T, f)                                                                          \
    EACH_LIBDEVICE_UNARY(LIBDEVICE_UNARY, T, f)                                                    \
    EACH_LIBDEVICE_BINARY(LIBDEVICE_BINARY, T, f)                                                  \
    EACH_NATIVE_UNARY(NATIVE_UNARY, T, f)                                                          \
    EACH_NATIVE_BINARY(NATIVE_BINARY, T, f)                                                        \
    T __nv_frexp##f(T, int *), __nv_modf##f(T, T *), __nv_scalbn##f(T, int),                       \
        __nv_remquo##f(T, T, int *), __nv_jn##f(int, T), __nv_yn##f(int, T), __nv_powi##f(T, int); \
    void __nv_sincos##f(T, T *, T *);                                                              \
    int __nv_ilogb##f(T);                                                                          \
    T teff_powi##f(T x, int n);                                                                    \
    T teff_powi##f(T x, int n) { return __nv_powi##f(x, n); }                                      \
    T fma##f(T x, T y, T z) { return __builtin_fma##f(x, y, z); }                                  \
    T frexp##f(T x, int *exponent) { return __nv_frexp##f(x, exponent); }                          \
    T modf##f(T x, T *whole) { return __nv_modf##f(x, whole); }                                    \
    T scalbn##f(T x, int n) { return __nv_scalbn##f(x, n); }                                       \
    T ldexp##f(T x, int n) { return scalbn##f(x, n); }                                             \
    T scalbln##f(T x, long n) {                                                                    \
        return scalbn##f(x, n > INT_MAX ? INT_MAX : n < INT_MIN ? INT_MIN : (int)n);               \
    }                                                                                              \
    T remquo##f(T x, T y, int *quotient) { return __nv_remquo##f(x, y, quotient); }                \
    T jn##f(int n, T x) {                                                                          \
        x = n < 0 ? -x : x, n = abs(n);                                                            \
        return n > 1 && fabs((double)x) < 0x1p-14 ? (T)small_jn(n, (double)x) : __nv_jn##f(n, x);  \
    }                                                                                              \
    T yn##f(int n, T x) {                                                                          \
        return n >= 0 ? __nv_yn##f(n, x) : __nv_yn##f(-n, x) * (n % 2 ? -1 : 1);                   \
    }                                                                                              \
    T roundeven##f(T x) { return rint##f(x); }                                                     \
    T nan##f(const char *payload __attribute__((unused))) { return (T)NAN; }                       \
    void sincos##f(T x, T *sine, T *cosine) { __nv_sincos##f(x, sine, cosine); }                   \
    int ilogb##f(T x) { return x == 0 ? FP_ILOGB0 : x != x ? FP_ILOGBNAN : __nv_ilogb##f(x); }     \
    long lrint##f(T x) { return (long)rint##f(x); }                                                \
    long long llrint##f(T x) { return (long long)rint##f(x); }                                     \
    long lround##f(T x) { return (long)round##f(x); }                                              \
    long long llround##f(T x) { return (long long)round##f(x); }

DEFINE_MATH(double, )
DEFINE_MATH(float, f)
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
