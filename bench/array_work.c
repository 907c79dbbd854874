#include "array_work.h"
#include <stdlib.h>
#include <string.h>

static uint32_t *input;
static int64_t first;

static uint32_t element(array_operation op, int64_t i, int64_t n, bool skewed) {
    const bool has_runs = op == array_unique || op == array_reduce_by_key;
    const uint64_t bits = work_hash((uint64_t)(has_runs ? (first + i) / (skewed ? 1000 : 2) : i));
    const uint32_t x = (uint32_t)(bits >> 32) >> (skewed ? bits % 32 : 0);
    switch (op) {
    case array_unique:
    case array_reduce_by_key: return x % 4;
    case array_bin: return (uint32_t)(x * (uint64_t)array_cells(n) >> 32);
    case array_gather:
    case array_bitset: return (uint32_t)(x * (uint64_t)n >> 32);
    case array_is_sorted:
    case array_lower_bound: return (uint32_t)(skewed ? i / 1000 * 1000 : i);
    default: return x;
    }
}

const uint32_t *array_input(array_operation op, int64_t n, bool skewed) {
    free(input);
    if (!(input = malloc((size_t)n * sizeof *input)))
        abort();
    first = array_varies(op, n) ? n * bench_repetitions() : 0;
    for (int64_t i = 0; i < n; i++)
        input[i] = element(op, i, n, skewed);
    return input;
}

int64_t array_first_query(void) { return first; }

static int64_t keep(uint32_t *out, const uint32_t *in, int64_t n, bool large) {
    int64_t kept = 0;
    for (int64_t i = 0; i < n; i++)
        if (array_is_large(in[i]) == large)
            out[kept++] = in[i];
    return kept;
}

static int64_t search(array_operation op, const uint32_t *in, int64_t n) {
    int64_t result = 0;
    for (int64_t i = 0; op == array_count && i < n; i++)
        result += in[i] == ARRAY_SOUGHT;
    for (int64_t i = 0; op == array_min_element && i < n; i++)
        result = in[i] < in[result] ? i : result;
    while (op == array_find && result < n && in[result] != ARRAY_SOUGHT)
        result++;
    return result == n && op == array_find ? -1 : result;
}

static void place(array_operation op, const uint32_t *in, int64_t n, uint32_t *out) {
    for (int64_t i = 0; op == array_reverse && i < n; i++)
        out[i] = in[n - 1 - i];
    for (int64_t i = 0; op == array_rotate && i < n; i++)
        out[i] = in[i + n / 3 < n ? i + n / 3 : i + n / 3 - n];
    for (int64_t i = 0; op == array_gather && i < n; i++)
        out[i] = in[in[i]];
    for (int64_t i = 0; op == array_lower_bound && i < n; i++) {
        int64_t low = 0;
        for (int64_t high = n; low < high;)
            if (in[(low + high) / 2] < array_query(first + i, n))
                low = (low + high) / 2 + 1;
            else
                high = (low + high) / 2;
        out[i] = (uint32_t)low;
    }
}

int64_t array_sum_runs(const uint32_t *keys, const uint32_t *values, int64_t n, uint32_t *run_keys,
                       uint32_t *sums) {
    int64_t runs = 0;
    for (int64_t i = 0; i < n; runs++) {
        const uint32_t key = keys[i];
        uint32_t sum = 0;
        while (i < n && keys[i] == key)
            sum += values[i++];
        run_keys[runs] = key;
        sums[runs] = sum;
    }
    return runs;
}

int64_t array_loop(array_operation op, const uint32_t *in, int64_t n, uint32_t *out) {
    int64_t count = 0;
    uint32_t sum = 0;
    switch (op) {
    case array_scan:
        for (int64_t i = 0; i < n; i++)
            out[i] = sum += in[i];
        return 0;
    case array_list:
    case array_copy_if: return keep(out, in, n, true);
    case array_remove_if: return keep(out, in, n, false);
    case array_partition:
        count = keep(out, in, n, true);
        keep(out + count, in, n, false);
        return count;
    case array_unique:
        for (int64_t i = 0; i < n; i++)
            if (i == 0 || in[i] != in[i - 1])
                out[count++] = in[i];
        return count;
    case array_reduce_by_key: return array_sum_runs(in, in, n, out, out);
    case array_histogram:
        memset(out, 0, HIST_BINS * sizeof *out);
        for (int64_t i = 0; i < n; i++)
            out[(int)(in[i] * (double)HIST_BINS / 0x1p32)]++;
        return 0;
    case array_bitset:
        memset(out, 0, (size_t)n * sizeof *out);
        for (int64_t i = 0; i < n; i++)
            count += !out[in[i]]++;
        return count;
    case array_rows:
        for (int64_t i = 0; i < n; i++)
            count += array_row_length(in[i]);
        return count;
    case array_equal:
    case array_is_sorted: return 1;
    case array_find:
    case array_count:
    case array_min_element: return search(op, in, n);
    default: place(op, in, n, out); return 0;
    }
}

/* The output is the keys, or their positions. */
static bool is_sorted(const uint32_t *out, int64_t n, bool positions) {
    uint64_t balance = 0;
    bool right = true;
    for (int64_t i = 0; i < n; i++)
        balance += work_hash(out[i]) - work_hash(positions ? (uint64_t)i : input[i]);
    for (int64_t i = 1; !balance && i < n; i++)
        right &= positions ? input[out[i - 1]] <= input[out[i]] : out[i - 1] <= out[i];
    return right && !balance;
}

void array_check(array_operation op, int64_t n, int64_t result, const uint32_t *out) {
    if (op < array_scan) {
        bench_check(is_sorted(out, n, op >= array_sort_by_key));
        return;
    }
    uint32_t *const expected = malloc((size_t)(n + HIST_BINS) * sizeof *expected);
    if (!expected)
        abort();
    bench_check(result == array_loop(op, input, n, expected));
    const int64_t written = op == array_histogram ? HIST_BINS
                            : op == array_scan || op == array_partition ||
                                    (op >= array_reverse && op <= array_lower_bound)
                                ? n
                            : op <= array_reduce_by_key && result > 0 ? result
                                                                      : 0;
    bench_check(memcmp(out, expected, (size_t)written * sizeof *out) == 0);
    free(expected);
}
