/* complex.h for kernels, and the helpers behind complex * and /. The float forms are computed in
 * double. Branch cuts, signed zeros and infinities follow Annex G of the C standard. */
#include <complex.h>
#include <math.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
#define RE(z) __real__(z)
#define IM(z) __imag__(z)
#define MAKE(x, y) __builtin_complex((double)(x), (double)(y))

static const double inf = (double)INFINITY, not_a_number = (double)NAN;
static const double largest_exponent = 709;            /* exp overflows a little above it */
static const double large = 0x1p500, small = 0x1p-500; /* squares between these are safe */

double _Complex __muldc3(double a, double b, double c, double d),
    __divdc3(double a, double b, double c, double d);
float _Complex __mulsc3(float a, float b, float c, float d),
    __divsc3(float a, float b, float c, float d);

/* An infinity as 1, and anything else as 0, with its sign. */
static double boxed(double x) { return copysign(isinf(x) ? 1 : 0, x); }
static double nan_as_zero(double x) { return isnan(x) ? copysign(0, x) : x; }

double _Complex __muldc3(double a, double b, double c, double d) {
    const double x = a * c - b * d, y = a * d + b * c;
    const bool left = isinf(a) || isinf(b), right = isinf(c) || isinf(d);
    if (!isnan(x) || !isnan(y) ||
        !(left || right || isinf(a * c) || isinf(b * d) || isinf(a * d) || isinf(b * c)))
        return MAKE(x, y);
    a = left ? boxed(a) : nan_as_zero(a);
    b = left ? boxed(b) : nan_as_zero(b);
    c = right ? boxed(c) : nan_as_zero(c);
    d = right ? boxed(d) : nan_as_zero(d);
    return MAKE(inf * (a * c - b * d), inf * (a * d + b * c));
}

static int exponent_of(double a, double b) {
    const double larger = fmax(fabs(a), fabs(b));
    return isfinite(larger) && larger != 0 ? ilogb(larger) : 0;
}

double _Complex __divdc3(double a, double b, double c, double d) {
    const int above = exponent_of(a, b), below = exponent_of(c, d);
    a = scalbn(a, -above), b = scalbn(b, -above), c = scalbn(c, -below), d = scalbn(d, -below);
    const double norm = c * c + d * d;
    const double x = scalbn((a * c + b * d) / norm, above - below),
                 y = scalbn((b * c - a * d) / norm, above - below);
    if (!isnan(x) || !isnan(y))
        return MAKE(x, y);
    if (norm == 0)
        return MAKE(copysign(inf, c) * a, copysign(inf, c) * b);
    if ((isinf(a) || isinf(b)) && isfinite(c) && isfinite(d))
        return MAKE(inf * (boxed(a) * c + boxed(b) * d), inf * (boxed(b) * c - boxed(a) * d));
    if ((isinf(c) || isinf(d)) && isfinite(a) && isfinite(b))
        return MAKE(0 * (a * boxed(c) + b * boxed(d)), 0 * (b * boxed(c) - a * boxed(d)));
    return MAKE(x, y);
}

static double _Complex times_i(double _Complex z) { return MAKE(-IM(z), RE(z)); }
static double _Complex over_i(double _Complex z) { return MAKE(IM(z), -RE(z)); }

double creal(double _Complex z) { return RE(z); }
double cimag(double _Complex z) { return IM(z); }
double cabs(double _Complex z) { return hypot(RE(z), IM(z)); }
double carg(double _Complex z) { return atan2(IM(z), RE(z)); }
double _Complex conj(double _Complex z) { return MAKE(RE(z), -IM(z)); }
double _Complex cproj(double _Complex z) {
    return isinf(RE(z)) || isinf(IM(z)) ? MAKE(inf, copysign(0, IM(z))) : z;
}

/* factor * exp(x), where exp(x) alone may overflow. */
static double times_exp(double factor, double x) {
    if (factor == 0)
        return factor;
    return x > largest_exponent ? factor * exp(x / 2) * exp(x / 2) : factor * exp(x);
}

double _Complex cexp(double _Complex z) {
    if (isinf(RE(z)) && !isfinite(IM(z)))
        return RE(z) < 0 ? MAKE(0, 0) : MAKE(inf, not_a_number);
    return MAKE(times_exp(cos(IM(z)), RE(z)), times_exp(sin(IM(z)), RE(z)));
}

/* x^2 + y^2 - 1 without cancellation, for x >= y >= 0 near the unit circle. */
static double norm_less_one(double x, double y) {
    const double xx = x * x, yy = y * y;
    if (xx >= 0.5)
        return (xx - 1 + yy) + (fma(x, x, -xx) + fma(y, y, -yy));
    return ((xx - 0.5) + (yy - 0.5)) + (fma(x, x, -xx) + fma(y, y, -yy));
}

double _Complex clog(double _Complex z) {
    const double x = fabs(RE(z)), y = fabs(IM(z)), length = hypot(x, y);
    if (length > 0.7 && length < 1.4)
        return MAKE(log1p(norm_less_one(fmax(x, y), fmin(x, y))) / 2, carg(z));
    const int scale = length > large || length < small ? exponent_of(x, y) : 0;
    return MAKE(log(hypot(scalbn(x, -scale), scalbn(y, -scale))) + scale * M_LN2, carg(z));
}

double _Complex cpow(double _Complex z, double _Complex w) { return cexp(w * clog(z)); }

double _Complex csqrt(double _Complex z) {
    const double x = RE(z), y = IM(z);
    if (isinf(y))
        return MAKE(inf, y);
    if (x == 0 && y == 0)
        return MAKE(0, y);
    const int half = exponent_of(x, y) / 2;
    const double a = scalbn(fabs(x), -2 * half), b = scalbn(y, -2 * half);
    const double larger = scalbn(sqrt((a + hypot(a, b)) / 2), half),
                 smaller = fabs(y) / (2 * larger);
    return x >= 0 ? MAKE(larger, copysign(smaller, y)) : MAKE(smaller, copysign(larger, y));
}

/* (even * cosh x, odd * sinh x), where a zero factor wins over an infinite or unknown one. */
static double _Complex hyperbolic(double x, double even, double odd) {
    if (fabs(x) > largest_exponent)
        return MAKE(times_exp(even / 2, fabs(x)), times_exp(copysign(0.5, x) * odd, fabs(x)));
    return MAKE(even == 0 ? even : even * cosh(x),
                (x == 0 && isnan(odd)) || (odd == 0 && isnan(x)) ? 0 : odd * sinh(x));
}

double _Complex ccosh(double _Complex z) {
    if (isinf(RE(z)) && !isfinite(IM(z)))
        return MAKE(inf, not_a_number);
    return hyperbolic(RE(z), cos(IM(z)), sin(IM(z)));
}

double _Complex csinh(double _Complex z) {
    if (isinf(RE(z)) && !isfinite(IM(z)))
        return MAKE(inf, not_a_number);
    const double _Complex swapped = hyperbolic(RE(z), sin(IM(z)), cos(IM(z)));
    return MAKE(IM(swapped), RE(swapped));
}

double _Complex ctanh(double _Complex z) {
    const double x = RE(z), y = IM(z);
    if (isinf(x) && !isfinite(y))
        return MAKE(copysign(1, x), copysign(0, y));
    if (y == 0)
        return MAKE(tanh(x), y);
    if (x == 0)
        return MAKE(x, tan(y));
    if (fabs(x) > 22 && isfinite(y)) /* tanh x is 1 to the last bit */
        return MAKE(copysign(1, x), 4 * sin(y) * cos(y) * exp(-2 * fabs(x)));
    const double norm = sinh(x) * sinh(x) + cos(y) * cos(y);
    return MAKE(sinh(x) * cosh(x) / norm, sin(y) * cos(y) / norm);
}

double _Complex ccos(double _Complex z) { return ccosh(times_i(z)); }
double _Complex csin(double _Complex z) { return over_i(csinh(times_i(z))); }
double _Complex ctan(double _Complex z) { return over_i(ctanh(times_i(z))); }

/* The inverse functions follow Kahan's formulas in sqrt(1 - z) and sqrt(1 + z). Far from the
 * origin they are log 2z. */
static bool is_far(double _Complex z) { return cabs(z) > large; }
static double log_twice(double _Complex z) { return RE(clog(z)) + M_LN2; }

double _Complex cacos(double _Complex z) {
    if (is_far(z))
        return MAKE(fabs(carg(z)), -copysign(log_twice(z), IM(z)));
    if (RE(z) == 0 && isnan(IM(z)))
        return MAKE(M_PI_2, IM(z));
    const double _Complex minus = csqrt(MAKE(1 - RE(z), -IM(z))),
                          plus = csqrt(MAKE(1 + RE(z), IM(z)));
    return MAKE(2 * atan2(RE(minus), RE(plus)),
                copysign(asinh(RE(plus) * IM(minus) - IM(plus) * RE(minus)), -IM(z)));
}

double _Complex casin(double _Complex z) {
    if (is_far(z))
        return MAKE(atan2(RE(z), fabs(IM(z))), copysign(log_twice(z), IM(z)));
    if (RE(z) == 0)
        return MAKE(RE(z), asinh(IM(z)));
    const double _Complex minus = csqrt(MAKE(1 - RE(z), -IM(z))),
                          plus = csqrt(MAKE(1 + RE(z), IM(z)));
    return MAKE(atan2(RE(z), RE(minus) * RE(plus) - IM(minus) * IM(plus)),
                copysign(asinh(RE(minus) * IM(plus) - IM(minus) * RE(plus)), IM(z)));
}

double _Complex cacosh(double _Complex z) {
    const double _Complex w = cacos(z);
    return MAKE(fabs(IM(w)), copysign(RE(w), IM(z)));
}

double _Complex casinh(double _Complex z) { return over_i(casin(times_i(z))); }

double _Complex catanh(double _Complex z) {
    const double x = fabs(RE(z)), y = fabs(IM(z));
    if (is_far(z))
        return MAKE(copysign(isinf(cabs(z)) ? 0 : x / cabs(z) / cabs(z), RE(z)),
                    isnan(y) ? y : copysign(M_PI_2, IM(z)));
    if (x == 0)
        return MAKE(RE(z), atan(IM(z)));
    const double real =
        x == 1 && y < small ? (M_LN2 - log(y)) / 2 : log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
    const double inside =
        x < 2 && y < 2 ? 0 - norm_less_one(fmax(x, y), fmin(x, y)) : (1 - x) * (1 + x) - y * y;
    return MAKE(copysign(real, RE(z)), copysign(atan2(2 * y, inside) / 2, IM(z)));
}

double _Complex catan(double _Complex z) { return over_i(catanh(times_i(z))); }

#define IN_FLOAT(name) \
    float _Complex name##f(float _Complex z) { return (float _Complex)name((double _Complex)z); }
#define REAL_IN_FLOAT(name) \
    float name##f(float _Complex z) { return (float)name((double _Complex)z); }
// clang-format off
IN_FLOAT(conj) IN_FLOAT(cproj) IN_FLOAT(cexp) IN_FLOAT(clog) IN_FLOAT(csqrt)
IN_FLOAT(ccos) IN_FLOAT(csin) IN_FLOAT(ctan) IN_FLOAT(ccosh) IN_FLOAT(csinh) IN_FLOAT(ctanh)
IN_FLOAT(cacos) IN_FLOAT(casin) IN_FLOAT(catan) IN_FLOAT(cacosh) IN_FLOAT(casinh) IN_FLOAT(catanh)
REAL_IN_FLOAT(creal) REAL_IN_FLOAT(cimag) REAL_IN_FLOAT(cabs) REAL_IN_FLOAT(carg)

float _Complex cpowf(float _Complex z, float _Complex w) {
    return (float _Complex)cpow((double _Complex)z, (double _Complex)w);
}
// clang-format on

float _Complex __mulsc3(float a, float b, float c, float d) {
    return (float _Complex)__muldc3((double)a, (double)b, (double)c, (double)d);
}
float _Complex __divsc3(float a, float b, float c, float d) {
    return (float _Complex)__divdc3((double)a, (double)b, (double)c, (double)d);
}
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
