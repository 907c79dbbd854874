/* The arithmetic types, as lists for code that is written once for each. An entry is
 * f(context, tag, type, type in which sums wrap, lowest value, highest value). */
#pragma once

#include <limits.h>
#include <teff/detail/base.h>

#define TEFF_INT128_MAX ((teff_int128)(~(teff_uint128)0 >> 1))

/* -ffast-math makes any use of infinity undefined. */
#if __FINITE_MATH_ONLY__
#define TEFF_TOP_FLOAT_ __FLT_MAX__
#define TEFF_TOP_DOUBLE_ __DBL_MAX__
#define TEFF_TOP_LDOUBLE_ __LDBL_MAX__
#else
#define TEFF_TOP_FLOAT_ __builtin_inff()
#define TEFF_TOP_DOUBLE_ __builtin_inf()
#define TEFF_TOP_LDOUBLE_ __builtin_infl()
#endif

// clang-format off
#define TEFF_INTEGER_TYPES(f, c)                                                     \
    f(c, of_bool,    _Bool,              unsigned,           0,         1)              \
    f(c, of_char,    char,               unsigned,           CHAR_MIN,  CHAR_MAX)       \
    f(c, of_schar,   signed char,        unsigned,           SCHAR_MIN, SCHAR_MAX)      \
    f(c, of_uchar,   unsigned char,      unsigned,           0,         UCHAR_MAX)      \
    f(c, of_short,   short,              unsigned,           SHRT_MIN,  SHRT_MAX)       \
    f(c, of_ushort,  unsigned short,     unsigned,           0,         USHRT_MAX)      \
    f(c, of_int,     int,                unsigned,           INT_MIN,   INT_MAX)        \
    f(c, of_uint,    unsigned,           unsigned,           0,         UINT_MAX)       \
    f(c, of_long,    long,               unsigned long,      LONG_MIN,  LONG_MAX)       \
    f(c, of_ulong,   unsigned long,      unsigned long,      0,         ULONG_MAX)      \
    f(c, of_llong,   long long,          unsigned long long, LLONG_MIN, LLONG_MAX)      \
    f(c, of_ullong,  unsigned long long, unsigned long long, 0,         ULLONG_MAX)     \
    f(c, of_int128,  teff_int128,        teff_uint128, -TEFF_INT128_MAX - 1, TEFF_INT128_MAX) \
    f(c, of_uint128, teff_uint128,       teff_uint128,       0,         ~(teff_uint128)0)

#define TEFF_FLOATING_TYPES(f, c)                                                    \
    f(c, of_float,   float,       float,       -TEFF_TOP_FLOAT_, TEFF_TOP_FLOAT_)\
    f(c, of_double,  double,      double,      -TEFF_TOP_DOUBLE_,  TEFF_TOP_DOUBLE_) \
    f(c, of_ldouble, long double, long double, -TEFF_TOP_LDOUBLE_, TEFF_TOP_LDOUBLE_)

#define TEFF_COMPLEX_TYPES(f, c)                                                     \
    f(c, of_cfloat,   float _Complex,       float _Complex,       0, 0)                 \
    f(c, of_cdouble,  double _Complex,      double _Complex,      0, 0)                 \
    f(c, of_cldouble, long double _Complex, long double _Complex, 0, 0)

#define TEFF_REAL_TYPES(f, c) TEFF_INTEGER_TYPES(f, c) TEFF_FLOATING_TYPES(f, c)
#define TEFF_ARITHMETIC_TYPES(f, c) TEFF_REAL_TYPES(f, c) TEFF_COMPLEX_TYPES(f, c)

/* The name `prefix` + tag, for the type of the expression x, which is not evaluated. */
#define TEFF_BY_TYPE(list, prefix, x) _Generic((x) list(TEFF_BY_TYPE_, prefix))
#define TEFF_BY_TYPE_(prefix, tag, T, ...) , T: prefix##tag

/* A null pointer to the type `prefix` + tag, likewise. */
#define TEFF_POINTER_BY_TYPE(list, prefix, x) _Generic((x) list(TEFF_POINTER_BY_TYPE_, prefix))
#define TEFF_POINTER_BY_TYPE_(prefix, tag, T, ...) , T: (prefix##tag *)0

#define TEFF_IS_INTEGER(x) _Generic((x) TEFF_INTEGER_TYPES(TEFF_IS_INTEGER_, ~), default: 0)
#define TEFF_IS_INTEGER_(c, tag, T, ...) , T: 1
// clang-format on
