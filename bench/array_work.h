/* The rows of the algorithms and containers: their inputs, and the plain loops that they are
 * checked against. All work on uint32_t. */
#pragma once

#include "harness.h"
#include "work.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each is a row, and with _skewed another. Those before scan have no plain loop. */
// clang-format off
#define ARRAY_OPERATIONS(f) \
    f(sort_u32) f(sort_with) f(sort_by_key) f(bin) f(scan) f(copy_if) f(remove_if) f(partition) \
    f(unique) f(reduce_by_key) f(histogram) f(find) f(count) f(min_element) f(equal) f(is_sorted) \
    f(reverse) f(rotate) f(gather) f(lower_bound) f(bitset) f(list) f(rows)
// clang-format on

#define ARRAY_ENUMERATOR(name) array_##name,
typedef enum array_operation { ARRAY_OPERATIONS(ARRAY_ENUMERATOR) } array_operation;

/* An implementation defines time_array(operation, n, skewed), and then says this. */
#define ARRAY_ROW(name)                                     \
    BENCH_ROW(name) { time_array(array_##name, n, false); } \
    BENCH_ROW(name##_skewed) { time_array(array_##name, n, true); }

enum { ARRAY_SOUGHT = 77, ARRAY_ITEMS_PER_CELL = 8 };

PORTABLE bool array_is_large(uint32_t x) { return x >> 31; }
PORTABLE uint32_t array_row_length(uint32_t x) { return x >> 31 ? 6 : x % 2; }
PORTABLE uint32_t array_query(int64_t i, int64_t n) {
    return (uint32_t)((work_hash((uint64_t)i) >> 32) * (uint64_t)n >> 32);
}
PORTABLE int64_t array_cells(int64_t n) { return n / ARRAY_ITEMS_PER_CELL + 1; }

/* Whether the operation changes its input, which then has to be restored outside the timing. */
static inline bool array_consumes(array_operation op) {
    return op <= array_sort_by_key || op == array_remove_if || op == array_partition ||
           op == array_unique || op == array_reverse || op == array_rotate;
}

/* A sort's input starts here and wraps round, or the branch predictor would learn a small one. */
static inline int64_t array_turn(array_operation op, int64_t n) {
    return op <= array_sort_with ? bench_repetitions() * 389 % n : 0;
}

/* Whether each repetition has new runs or queries, since a branch predictor would learn them. */
static inline bool array_varies(array_operation op, int64_t n) {
    return (op == array_reduce_by_key || op == array_lower_bound) && n < 100000;
}

/* Valid until the next call. */
const uint32_t *array_input(array_operation op, int64_t n, bool skewed);

/* The number of the first query that goes with the last input. */
int64_t array_first_query(void);

/* The plain loop for reduce-by-key. Returns the number of runs. */
int64_t array_sum_runs(const uint32_t *keys, const uint32_t *values, int64_t n, uint32_t *run_keys,
                       uint32_t *sums);

/* Returns the operation's number, or 0. One that consumes works on `out`. */
int64_t array_loop(array_operation op, const uint32_t *in, int64_t n, uint32_t *out);

/* Checks an implementation's number and its n elements of output, for the last input. */
void array_check(array_operation op, int64_t n, int64_t result, const uint32_t *out);

/* For the other rows. */
PORTABLE double work_real_key(int64_t i) {
    return (double)(work_hash((uint64_t)i) >> 11) / 9007199254740992.0;
}

/* A bijection. */
PORTABLE uint32_t work_distinct_key(int64_t i) {
    const uint32_t x = (uint32_t)i * 0x9e3779b1U;
    return (x ^ x >> 15) * 0x85ebca6bU;
}

/* Half of the keys are one of 2^10, and so on. */
PORTABLE uint32_t work_skewed_key(int64_t i) {
    return (uint32_t)work_hash((uint64_t)i) >> (12 + work_hash(~(uint64_t)i) % 20);
}

/* Whether the sum of n draws of this mean and a deviation up to 1 is plausible. */
static inline bool work_is_near(double sum, double mean, int64_t n) {
    return sum != mean * (double)n && fabs(sum - mean * (double)n) < 5 * sqrt((double)n);
}

#ifdef __cplusplus
}
#endif
