/* The arithmetic of atomics and scatter views, for each type. */
#pragma once

#include <teff/detail/types.h>

typedef enum teff_operation {
    TEFF_OP_ADD = 1,
    TEFF_OP_MUL,
    TEFF_OP_MIN,
    TEFF_OP_MAX,
    TEFF_OP_SUB,
    TEFF_OP_DIV,
    TEFF_OP_MOD,
    TEFF_OP_AND,
    TEFF_OP_OR,
    TEFF_OP_XOR,
    TEFF_OP_NAND,
    TEFF_OP_LSHIFT,
    TEFF_OP_RSHIFT,
    TEFF_OP_EXCHANGE,
    TEFF_OP_JOIN,  /* a reducer's */
    TEFF_OP_UPDATE /* the user's own function */
} teff_operation;

#define TEFF_TYPE_TAG_(c, tag, ...) teff_type_##tag,
typedef enum teff_type { TEFF_ARITHMETIC_TYPES(TEFF_TYPE_TAG_, ~) teff_type_other } teff_type;
#define TEFF_TYPE_OF_(x) TEFF_BY_TYPE(TEFF_ARITHMETIC_TYPES, teff_type_, x)

/* *value = *value op *operand. Integers wrap, and min and max pass over NaN. */
typedef void teff_arithmetic(void *value, const void *operand, teff_operation op);

#define TEFF_DEFINE_OPERATIONS_(more, tag, T, W, ...)                                          \
    TEFF_CALLEE void teff_operate_##tag(void *value, const void *operand, teff_operation op) { \
        const T a = *(T *)value, b = *(const T *)operand;                                      \
        const W x = (W)a, y = (W)b;                                                            \
        W result = x;                                                                          \
        if (op == TEFF_OP_ADD)                                                                 \
            result = x + y;                                                                    \
        if (op == TEFF_OP_SUB)                                                                 \
            result = x - y;                                                                    \
        if (op == TEFF_OP_MUL)                                                                 \
            result = x * y;                                                                    \
        if (op == TEFF_OP_DIV)                                                                 \
            result = (W)(a / b);                                                               \
        more(W) * (T *)value = (T)result;                                                      \
    }
#define TEFF_NO_MORE_(W)
#define TEFF_ORDERED_OPERATIONS_(W)                                                           \
    if ((op == TEFF_OP_MIN && (b < a || a != a)) || (op == TEFF_OP_MAX && (b > a || a != a))) \
        result = y;
#define TEFF_INTEGER_OPERATIONS_(W) \
    TEFF_ORDERED_OPERATIONS_(W)     \
    if (op == TEFF_OP_MOD)          \
        result = (W)(a % b);        \
    if (op == TEFF_OP_AND)          \
        result = x & y;             \
    if (op == TEFF_OP_OR)           \
        result = x | y;             \
    if (op == TEFF_OP_XOR)          \
        result = x ^ y;             \
    if (op == TEFF_OP_NAND)         \
        result = ~(x & y);          \
    if (op == TEFF_OP_LSHIFT)       \
        result = x << y;            \
    if (op == TEFF_OP_RSHIFT)       \
        result = (W)(a >> y);

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wfloat-equal"
TEFF_INTEGER_TYPES(TEFF_DEFINE_OPERATIONS_, TEFF_INTEGER_OPERATIONS_)
TEFF_FLOATING_TYPES(TEFF_DEFINE_OPERATIONS_, TEFF_ORDERED_OPERATIONS_)
TEFF_COMPLEX_TYPES(TEFF_DEFINE_OPERATIONS_, TEFF_NO_MORE_)
#pragma GCC diagnostic pop
