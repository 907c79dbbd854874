/* The kind of element that this file is being compiled for, which the macro KIND names. */
#pragma once

#include "core/targets.h"

#include "algorithms/kind.h"
#include <teff/detail/atomic_job.h>

/* The element, an unsigned integer as wide, whether it is floating, and whether a GPU has it. */
#define KIND_u8 uint8_t, uint8_t, 0, 1
#define KIND_u16 uint16_t, uint16_t, 0, 1
#define KIND_u32 uint32_t, uint32_t, 0, 1
#define KIND_u64 uint64_t, uint64_t, 0, 1
#define KIND_u128 teff_uint128, teff_uint128, 0, 1
#define KIND_f32 float, uint32_t, 1, 1
#define KIND_f64 double, uint64_t, 1, 1
#define KIND_long_double long double, teff_uint128, 1, 0
#define TRAITS TEFF_PP_CAT(KIND_, KIND)

typedef TEFF_PP_FIRST(TRAITS) element;
typedef TEFF_PP_SECOND(TRAITS) code;
#define IS_FLOATING TEFF_PP_SECOND(TEFF_PP_REST(TRAITS))
#define ON_GPU TEFF_PP_SECOND(TEFF_PP_REST(TEFF_PP_REST(TRAITS)))

#define OF_KIND(prefix) TEFF_PP_CAT(prefix, KIND)
#if ON_GPU
#define KERNEL(name) name
#else
#define KERNEL(name) TEFF_HOST_ONLY(name)
#endif

#define SAME(a, b) TEFF_BY_TYPE(TEFF_REAL_TYPES, teff_same_, a)(a, b)
#define ITEM(strided, i) TEFF_ITEM(element, strided, i)

/* x87's long double is padded. */
enum { CODE_BYTES = !ON_GPU && __LDBL_MANT_DIG__ == 64 ? 10 : sizeof(element) };

TEFF_INLINE code sign_bit(bool is_signed) {
    return (code)((code)is_signed << (8 * CODE_BYTES - 1));
}

/* An unsigned integer that sorts as x does. `sign` is sign_bit's. */
TEFF_INLINE code code_of(element x, code sign TEFF_UNUSED) {
#if IS_FLOATING
    code bits = 0;
    __builtin_memcpy(&bits, &x, CODE_BYTES);
    const code top = sign_bit(true), magnitude = bits & (top - 1);
    return x != x ? ~(code)0 : bits & top ? top - magnitude : top + magnitude;
#else
    return x ^ sign;
#endif
}

/* Moves one value of a teff_pairs. */
TEFF_INLINE void move_value(size_t size, void *to, int64_t at, const void *from, int64_t i) {
    if (size == 4)
        ((teff_word4 *)to)[at] = ((const teff_word4 *)from)[i];
    else if (size)
        ((teff_word8 *)to)[at] = ((const teff_word8 *)from)[i];
}
