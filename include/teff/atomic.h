/* Atomic operations on plain pointers, to objects of any size and alignment, in host code and in
 * kernels. They are relaxed, and atomic against each other within one space. Each argument is
 * evaluated once. For a view's element, pass &TEFF_AT(view, i, j).
 *
 * fetch_op returns the value from before, op_fetch the value from after, and plain op nothing. */
#pragma once

#include <teff/detail/atomic_macros.h>

/* For any object. */
#define teff_atomic_load(p) TEFF_ATOMIC_LOAD_(TEFF_PP_UNIQUE(teff_a), p)
#define teff_atomic_store(p, ...) TEFF_ATOMIC_ANY_(TEFF_OP_EXCHANGE, NULL, NONE, p, __VA_ARGS__)
#define teff_atomic_exchange(p, ...) TEFF_ATOMIC_ANY_(TEFF_OP_EXCHANGE, NULL, OLD, p, __VA_ARGS__)

/* Strong. Compares bytes, padding included. On failure, *expected gets the object's value. */
#define teff_atomic_compare_exchange(p, expected, ...) \
    TEFF_ATOMIC_SWAP_IF_(TEFF_PP_UNIQUE(teff_a), p, expected, __VA_ARGS__)

/* Joins a value on the right. The reducer's value must be of the object's type. */
#define teff_atomic_fetch_join(reducer, p, ...) TEFF_ATOMIC_JOIN_(reducer, OLD, p, __VA_ARGS__)
#define teff_atomic_join_fetch(reducer, p, ...) TEFF_ATOMIC_JOIN_(reducer, NEW, p, __VA_ARGS__)
#define teff_atomic_join(reducer, p, ...) TEFF_ATOMIC_JOIN_(reducer, NONE, p, __VA_ARGS__)

/* Calls the named `void function(void *value, const void *context)` to change the object's value.
 * It may be called again on a fresher value, so it must do nothing else, and must not use atomics.
 */
#define teff_atomic_fetch_update(p, function, context) \
    TEFF_ATOMIC_UPDATE_(TEFF_PP_UNIQUE(teff_a), OLD, p, function, context)
#define teff_atomic_update(p, function, context) \
    TEFF_ATOMIC_UPDATE_(TEFF_PP_UNIQUE(teff_a), NONE, p, function, context)

/* For any arithmetic type. Integers wrap. */
#define teff_atomic_fetch_add(p, v) TEFF_ATOMIC_(ARITHMETIC, ADD, OLD, p, v)
#define teff_atomic_add_fetch(p, v) TEFF_ATOMIC_(ARITHMETIC, ADD, NEW, p, v)
#define teff_atomic_add(p, v) TEFF_ATOMIC_(ARITHMETIC, ADD, NONE, p, v)
#define teff_atomic_fetch_sub(p, v) TEFF_ATOMIC_(ARITHMETIC, SUB, OLD, p, v)
#define teff_atomic_sub_fetch(p, v) TEFF_ATOMIC_(ARITHMETIC, SUB, NEW, p, v)
#define teff_atomic_sub(p, v) TEFF_ATOMIC_(ARITHMETIC, SUB, NONE, p, v)
#define teff_atomic_fetch_mul(p, v) TEFF_ATOMIC_(ARITHMETIC, MUL, OLD, p, v)
#define teff_atomic_mul_fetch(p, v) TEFF_ATOMIC_(ARITHMETIC, MUL, NEW, p, v)
#define teff_atomic_mul(p, v) TEFF_ATOMIC_(ARITHMETIC, MUL, NONE, p, v)
#define teff_atomic_fetch_div(p, v) TEFF_ATOMIC_(ARITHMETIC, DIV, OLD, p, v)
#define teff_atomic_div_fetch(p, v) TEFF_ATOMIC_(ARITHMETIC, DIV, NEW, p, v)
#define teff_atomic_div(p, v) TEFF_ATOMIC_(ARITHMETIC, DIV, NONE, p, v)
#define teff_atomic_fetch_inc(p) teff_atomic_fetch_add(p, 1)
#define teff_atomic_inc_fetch(p) teff_atomic_add_fetch(p, 1)
#define teff_atomic_inc(p) teff_atomic_add(p, 1)
#define teff_atomic_fetch_dec(p) teff_atomic_fetch_sub(p, 1)
#define teff_atomic_dec_fetch(p) teff_atomic_sub_fetch(p, 1)
#define teff_atomic_dec(p) teff_atomic_sub(p, 1)

/* For any type but the complex ones. They pass over NaN. */
#define teff_atomic_fetch_min(p, v) TEFF_ATOMIC_(REAL, MIN, OLD, p, v)
#define teff_atomic_min_fetch(p, v) TEFF_ATOMIC_(REAL, MIN, NEW, p, v)
#define teff_atomic_min(p, v) TEFF_ATOMIC_(REAL, MIN, NONE, p, v)
#define teff_atomic_fetch_max(p, v) TEFF_ATOMIC_(REAL, MAX, OLD, p, v)
#define teff_atomic_max_fetch(p, v) TEFF_ATOMIC_(REAL, MAX, NEW, p, v)
#define teff_atomic_max(p, v) TEFF_ATOMIC_(REAL, MAX, NONE, p, v)

/* For integers. */
#define teff_atomic_fetch_mod(p, v) TEFF_ATOMIC_(INTEGER, MOD, OLD, p, v)
#define teff_atomic_mod_fetch(p, v) TEFF_ATOMIC_(INTEGER, MOD, NEW, p, v)
#define teff_atomic_mod(p, v) TEFF_ATOMIC_(INTEGER, MOD, NONE, p, v)
#define teff_atomic_fetch_and(p, v) TEFF_ATOMIC_(INTEGER, AND, OLD, p, v)
#define teff_atomic_and_fetch(p, v) TEFF_ATOMIC_(INTEGER, AND, NEW, p, v)
#define teff_atomic_and(p, v) TEFF_ATOMIC_(INTEGER, AND, NONE, p, v)
#define teff_atomic_fetch_or(p, v) TEFF_ATOMIC_(INTEGER, OR, OLD, p, v)
#define teff_atomic_or_fetch(p, v) TEFF_ATOMIC_(INTEGER, OR, NEW, p, v)
#define teff_atomic_or(p, v) TEFF_ATOMIC_(INTEGER, OR, NONE, p, v)
#define teff_atomic_fetch_xor(p, v) TEFF_ATOMIC_(INTEGER, XOR, OLD, p, v)
#define teff_atomic_xor_fetch(p, v) TEFF_ATOMIC_(INTEGER, XOR, NEW, p, v)
#define teff_atomic_xor(p, v) TEFF_ATOMIC_(INTEGER, XOR, NONE, p, v)
#define teff_atomic_fetch_nand(p, v) TEFF_ATOMIC_(INTEGER, NAND, OLD, p, v)
#define teff_atomic_nand_fetch(p, v) TEFF_ATOMIC_(INTEGER, NAND, NEW, p, v)
#define teff_atomic_nand(p, v) TEFF_ATOMIC_(INTEGER, NAND, NONE, p, v)
#define teff_atomic_fetch_lshift(p, v) TEFF_ATOMIC_(INTEGER, LSHIFT, OLD, p, v)
#define teff_atomic_lshift_fetch(p, v) TEFF_ATOMIC_(INTEGER, LSHIFT, NEW, p, v)
#define teff_atomic_lshift(p, v) TEFF_ATOMIC_(INTEGER, LSHIFT, NONE, p, v)
#define teff_atomic_fetch_rshift(p, v) TEFF_ATOMIC_(INTEGER, RSHIFT, OLD, p, v)
#define teff_atomic_rshift_fetch(p, v) TEFF_ATOMIC_(INTEGER, RSHIFT, NEW, p, v)
#define teff_atomic_rshift(p, v) TEFF_ATOMIC_(INTEGER, RSHIFT, NONE, p, v)

/* As C11's atomic_thread_fence with acquire, release and seq_cst. */
TEFF_INLINE void teff_atomic_fence_acquire(void) { __atomic_thread_fence(__ATOMIC_ACQUIRE); }
TEFF_INLINE void teff_atomic_fence_release(void) { __atomic_thread_fence(__ATOMIC_RELEASE); }
TEFF_INLINE void teff_atomic_fence(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
