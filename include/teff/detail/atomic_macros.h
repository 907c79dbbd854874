/* The macros of atomic.h name types and temporaries, and forward. `a` is a unique name for the
 * object's address, from which the temporaries' names are made, so that the macros can nest. */
#pragma once

#include <teff/detail/atomic_job.h>
#include <teff/detail/reducers.h>
#ifndef TEFF_DEVICE_PASS
#include <teff/detail/atomic_host.h>
#endif

#define TEFF_ATOMIC_TYPE_(a) TEFF_VALUE_TYPE_OF(*(a))

/* The job is static, so that the compiler leaves out the cases that do not apply as it inlines. */
#define TEFF_ATOMIC_RUN_(a, result, operand, ...)                                    \
    TEFF_ATOMIC_TYPE_(a) a##_old, a##_work;                                          \
    static const teff_atomic_job a##_job = {sizeof *a, __alignof__(*a), __VA_ARGS__, \
                                            TEFF_WANTS_##result};                    \
    teff_atomic_apply(&a##_job, a, operand, &a##_old, &a##_work);                    \
    TEFF_GIVE_##result(a, operand);

/* For each kind of result, the job's last two fields and the expression's value. POPULAR is NONE,
 * of an object that other lanes are likely to aim at too. */
#define TEFF_WANTS_OLD true, false
#define TEFF_WANTS_NEW true, false
#define TEFF_WANTS_NONE false, false
#define TEFF_WANTS_POPULAR false, true
#define TEFF_GIVE_OLD(a, operand) a##_old
#define TEFF_GIVE_NEW(a, operand) teff_atomic_step(&a##_job, &a##_old, operand), a##_old
#define TEFF_GIVE_NONE(a, operand) (void)0
#define TEFF_GIVE_POPULAR TEFF_GIVE_NONE

#define TEFF_ATOMIC_(types, op, result, p, v) \
    TEFF_ATOMIC_NAMED_(TEFF_PP_UNIQUE(teff_a), TEFF_##types##_TYPES, TEFF_OP_##op, result, p, v)
#define TEFF_ATOMIC_NAMED_(a, ...) TEFF_ATOMIC_ARITHMETIC_(a, __VA_ARGS__)
#define TEFF_ATOMIC_ARITHMETIC_(a, types, op, result, p, v)              \
    __extension__({                                                      \
        const __auto_type a = (p);                                       \
        const TEFF_ATOMIC_TYPE_(a) a##_operand = (v);                    \
        TEFF_ATOMIC_RUN_(a, result, &a##_operand, op, TEFF_TYPE_OF_(*a), \
                         TEFF_BY_TYPE(types, teff_operate_, *a), NULL)   \
    })

#define TEFF_OR_ELSE_(prefix, x, other) \
    _Generic((x)TEFF_ARITHMETIC_TYPES(TEFF_BY_TYPE_, prefix), default: other)

#define TEFF_ATOMIC_ANY_(...) TEFF_ATOMIC_ANY_NAMED_(TEFF_PP_UNIQUE(teff_a), __VA_ARGS__)
#define TEFF_ATOMIC_ANY_NAMED_(a, ...) TEFF_ATOMIC_VALUE_(a, __VA_ARGS__)
#define TEFF_ATOMIC_VALUE_(a, op, function, result, p, ...)                                     \
    __extension__({                                                                             \
        const __auto_type a = (p);                                                              \
        const TEFF_ATOMIC_TYPE_(a) a##_operand = __VA_ARGS__;                                   \
        TEFF_ATOMIC_RUN_(a, result, &a##_operand, op,                                           \
                         op < TEFF_OP_EXCHANGE ? TEFF_OR_ELSE_(teff_type_, *a, teff_type_other) \
                                               : teff_type_other,                               \
                         op < TEFF_OP_EXCHANGE                                                  \
                             ? TEFF_OR_ELSE_(teff_operate_, *a, (teff_arithmetic *)NULL)        \
                             : NULL,                                                            \
                         function)                                                              \
    })

#define TEFF_ATOMIC_JOIN_(reducer, result, p, ...)                                                 \
    __extension__({                                                                                \
        _Static_assert(__builtin_types_compatible_p(                                               \
                           TEFF_REDUCER_PART_(TEFF_REDUCER_TYPE_, reducer), __typeof__(*(p))),     \
                       "the reducer's value must be of the object's type");                        \
        TEFF_ATOMIC_ANY_(TEFF_REDUCER_PART_(TEFF_REDUCER_OP_, reducer),                            \
                         TEFF_REDUCER_PART_(TEFF_REDUCER_JOIN_, reducer), result, p, __VA_ARGS__); \
    })
#define TEFF_REDUCER_OP_(V, init, join, op, exact, array) op
#define TEFF_REDUCER_JOIN_(V, init, join, op, exact, array) join

#define TEFF_ATOMIC_UPDATE_(a, ...) TEFF_ATOMIC_FUNCTION_(a, __VA_ARGS__)
#define TEFF_ATOMIC_FUNCTION_(a, result, p, function, context)                                \
    __extension__({                                                                           \
        const __auto_type a = (p);                                                            \
        TEFF_ATOMIC_RUN_(a, result, context, TEFF_OP_UPDATE, teff_type_other, NULL, function) \
    })

/* A union, because gcc 12 keeps the const on the value of a complex object. */
#define TEFF_ATOMIC_LOAD_(a, p) TEFF_ATOMIC_READ_(a, p)
#define TEFF_ATOMIC_READ_(a, p)                                    \
    __extension__({                                                \
        const __auto_type a = (p);                                 \
        union {                                                    \
            TEFF_ATOMIC_TYPE_(a) value;                            \
            char bytes[sizeof *a];                                 \
        } a##_old;                                                 \
        teff_atomic_read(a, &a##_old, sizeof *a, __alignof__(*a)); \
        a##_old.value;                                             \
    })

#define TEFF_ATOMIC_SWAP_IF_(a, ...) TEFF_ATOMIC_COMPARE_(a, __VA_ARGS__)
#define TEFF_ATOMIC_COMPARE_(a, p, expected, ...)                                  \
    __extension__({                                                                \
        const __auto_type a = (p);                                                 \
        TEFF_ATOMIC_TYPE_(a) *const a##_old = (expected);                          \
        const TEFF_ATOMIC_TYPE_(a) a##_operand = __VA_ARGS__;                      \
        teff_atomic_swap_if(a, a##_old, &a##_operand, sizeof *a, __alignof__(*a)); \
    })
