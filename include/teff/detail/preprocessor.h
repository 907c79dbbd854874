/* Preprocessor plumbing. Trailing `~` arguments keep every `...` non-empty, as C11 asks. */
#pragma once

#include <teff/detail/base.h>
#include <teff/detail/unique.h>

#define TEFF_PP_CAT(a, b) TEFF_PP_CAT_(a, b)
#define TEFF_PP_CAT_(a, b) a##b
#define TEFF_PP_STRING(x) TEFF_PP_STRING_(x)
#define TEFF_PP_STRING_(x) #x
#define TEFF_PP_OPEN(...) __VA_ARGS__
#define TEFF_PP_DROP(...)
#define TEFF_PP_ZERO(...) 0
#define TEFF_PP_LISTED(context, x) x,

#define TEFF_PP_FIRST(...) TEFF_PP_FIRST_(__VA_ARGS__, ~)
#define TEFF_PP_FIRST_(a, ...) a
#define TEFF_PP_REST(...) TEFF_PP_REST_(__VA_ARGS__)
#define TEFF_PP_REST_(a, ...) __VA_ARGS__
#define TEFF_PP_SECOND(...) TEFF_PP_SECOND_(__VA_ARGS__, ~, ~)
#define TEFF_PP_SECOND_(a, b, ...) b

/* Conditions are the tokens 0 and 1. */
#define TEFF_PP_IF(condition) TEFF_PP_CAT(TEFF_PP_IF_, condition)
#define TEFF_PP_IF_0(yes, no) no
#define TEFF_PP_IF_1(yes, no) yes
#define TEFF_PP_NOT(a) TEFF_PP_IF(a)(0, 1)
#define TEFF_PP_AND(a, b) TEFF_PP_IF(a)(b, 0)

/* 1 if the macro `prefix` pasted to x's first token is defined as `~, 1,`. */
#define TEFF_PP_IS_LISTED(prefix, x) TEFF_PP_SECOND(TEFF_PP_CAT(prefix, x), 0)
#define TEFF_PP_IS_TUPLE(x) TEFF_PP_SECOND(TEFF_PP_PROBE x, 0)
#define TEFF_PP_PROBE(...) ~, 1,

/* 1 if x is a parenthesised list whose length is listed under `prefix`. */
#define TEFF_PP_IS_TUPLE_OF(prefix, x) \
    TEFF_PP_IF(TEFF_PP_IS_TUPLE(x))(TEFF_PP_IS_TUPLE_OF_, TEFF_PP_ZERO)(prefix, x)
#define TEFF_PP_IS_TUPLE_OF_(prefix, x) TEFF_PP_IS_LISTED(prefix, TEFF_PP_COUNT x)

/* The number of arguments, up to 33. Past that it is the 34th argument. */
#define TEFF_PP_COUNT(...)                                                                      \
    TEFF_PP_COUNT_(__VA_ARGS__, 33, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, \
                   17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, ~)
#define TEFF_PP_COUNT_(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, \
                       a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32,  \
                       a33, n, ...)                                                                \
    n

/* TEFF_PP_EACH(f, context, a, b) is f(context, a) f(context, b), for 0 to 32 items. */
#define TEFF_PP_EACH(f, ...) TEFF_PP_CAT(TEFF_PP_EACH_, TEFF_PP_COUNT(__VA_ARGS__))(f, __VA_ARGS__)
#define TEFF_PP_EACH_1(f, c)
#define TEFF_PP_EACH_2(f, c, a) f(c, a)
#define TEFF_PP_EACH_3(f, c, a, ...) f(c, a) TEFF_PP_EACH_2(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_4(f, c, a, ...) f(c, a) TEFF_PP_EACH_3(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_5(f, c, a, ...) f(c, a) TEFF_PP_EACH_4(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_6(f, c, a, ...) f(c, a) TEFF_PP_EACH_5(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_7(f, c, a, ...) f(c, a) TEFF_PP_EACH_6(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_8(f, c, a, ...) f(c, a) TEFF_PP_EACH_7(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_9(f, c, a, ...) f(c, a) TEFF_PP_EACH_8(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_10(f, c, a, ...) f(c, a) TEFF_PP_EACH_9(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_11(f, c, a, ...) f(c, a) TEFF_PP_EACH_10(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_12(f, c, a, ...) f(c, a) TEFF_PP_EACH_11(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_13(f, c, a, ...) f(c, a) TEFF_PP_EACH_12(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_14(f, c, a, ...) f(c, a) TEFF_PP_EACH_13(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_15(f, c, a, ...) f(c, a) TEFF_PP_EACH_14(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_16(f, c, a, ...) f(c, a) TEFF_PP_EACH_15(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_17(f, c, a, ...) f(c, a) TEFF_PP_EACH_16(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_18(f, c, a, ...) f(c, a) TEFF_PP_EACH_17(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_19(f, c, a, ...) f(c, a) TEFF_PP_EACH_18(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_20(f, c, a, ...) f(c, a) TEFF_PP_EACH_19(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_21(f, c, a, ...) f(c, a) TEFF_PP_EACH_20(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_22(f, c, a, ...) f(c, a) TEFF_PP_EACH_21(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_23(f, c, a, ...) f(c, a) TEFF_PP_EACH_22(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_24(f, c, a, ...) f(c, a) TEFF_PP_EACH_23(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_25(f, c, a, ...) f(c, a) TEFF_PP_EACH_24(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_26(f, c, a, ...) f(c, a) TEFF_PP_EACH_25(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_27(f, c, a, ...) f(c, a) TEFF_PP_EACH_26(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_28(f, c, a, ...) f(c, a) TEFF_PP_EACH_27(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_29(f, c, a, ...) f(c, a) TEFF_PP_EACH_28(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_30(f, c, a, ...) f(c, a) TEFF_PP_EACH_29(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_31(f, c, a, ...) f(c, a) TEFF_PP_EACH_30(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_32(f, c, a, ...) f(c, a) TEFF_PP_EACH_31(f, c, __VA_ARGS__)
#define TEFF_PP_EACH_33(f, c, a, ...) f(c, a) TEFF_PP_EACH_32(f, c, __VA_ARGS__)

/* An expression of value 0 that does not compile unless the condition holds. */
#define TEFF_REQUIRE_(condition, message) \
    (__extension__({                      \
        TEFF_ASSERT_(condition, message); \
        0;                                \
    }))
