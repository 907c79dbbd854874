/* Algorithms and containers. */
#include "array_work.h"
#include "rows.h"
#include <teff/algorithm.h>
#include <teff/bitset.h>
#include <teff/list.h>
#include <teff/map.h>
#include <teff/rows.h>
#include <teff/sort.h>

TEFF_VIEW_TYPE(words, uint32_t, 1);
TEFF_LIST_TYPE(word_list, words);
TEFF_MAP_TYPE(word_map, uint32_t, uint32_t);

TEFF_PREDICATE(large, uint32_t, x) { return array_is_large(x); }
TEFF_ORDER(less, uint32_t, a, b) { return *a < *b; }
TEFF_FOR(number, i, (uint32_t *, out)) { out[i] = (uint32_t)i; }
TEFF_FOR(bounds, i, (uint32_t *, out), (words, in), (int64_t, first)) {
    out[i] = (uint32_t)teff_lower_bound(in, array_query(first + i, in.dim[0].extent));
}
TEFF_FOR(set_bits, i, (teff_bitset, bits), (const uint32_t *, in)) { teff_bitset_set(bits, in[i]); }

TEFF_FOR(append_large, i, (word_list, list), (const uint32_t *, in)) {
    if (array_is_large(in[i]))
        teff_list_append(list, in[i]);
}

TEFF_ROWS(repeat, i, words, row, (const uint32_t *, in)) {
    for (uint32_t k = 0, length = array_row_length(in[i]); k < length; k++)
        teff_row_add(row, k);
}

typedef struct arrays {
    words in, out, other;
    teff_bitset bits;
    word_list list;
} arrays;

static teff_int_1d as_ints(words view, int64_t n) {
    return teff_view_slice(teff_int_1d, teff_view_as(teff_int_1d, teff_view_erase(view)),
                           teff_span(0, n));
}

static int64_t build_rows(const arrays *a, int64_t n) {
    TEFF_SCOPED teff_int64_1d start = {.data = nullptr};
    TEFF_SCOPED words entries = {.data = nullptr};
    repeat(upto(n), &start, &entries, a->in.data);
    return teff_view_count(entries);
}

static int64_t apply(array_operation op, const arrays *a, int64_t n) {
    const words in = a->in, out = teff_view_slice(words, a->out, teff_span(0, n));
    switch (op) {
    case array_sort_u32: return teff_sort(out);
    case array_sort_with: return teff_sort_with(out, less());
    case array_sort_by_key: return teff_sort_by_key(a->other, out);
    case array_bin:
        return teff_bin(as_ints(out, n), as_ints(a->other, array_cells(n) + 1), as_ints(in, n));
    case array_copy_if: return teff_copy_if(out, in, large());
    case array_remove_if: return teff_remove_if(out, large());
    case array_partition: return teff_partition(out, large());
    case array_unique: return teff_unique(out);
    case array_reduce_by_key: return teff_reduce_by_key(a->other, out, in, in);
    case array_find: return teff_find(in, ARRAY_SOUGHT);
    case array_count: return teff_count(in, ARRAY_SOUGHT);
    case array_min_element: return teff_min_element(in);
    case array_equal: return teff_equal(in, a->other);
    case array_is_sorted: return teff_is_sorted(in);
    case array_rows: return build_rows(a, n);
    case array_bitset:
        teff_bitset_fill(a->bits, false);
        set_bits(upto(n), a->bits, in.data);
        return teff_bitset_count(a->bits);
    case array_list:
        teff_list_truncate(a->list, 0);
        append_large(upto(n), a->list, in.data);
        return teff_list_wanted(a->list);
    case array_scan: teff_inclusive_scan(out, in); break;
    case array_histogram: teff_histogram(as_ints(a->out, HIST_BINS), in, 0, 0x1p32); break;
    case array_reverse: teff_reverse(out); break;
    case array_rotate: teff_rotate(out, n / 3); break;
    case array_gather: teff_gather(out, in, as_ints(in, n)); break;
    case array_lower_bound: bounds(upto(n), out.data, in, array_first_query()); break;
    }
    return teff_fence(space);
}

static void time_array(array_operation op, int64_t n, bool skewed) {
    TEFF_SCOPED const words in = teff_view_new(words, space, "in", (n)),
                            out = teff_view_new(words, space, "out", (n + HIST_BINS)),
                            other = teff_view_new(words, space, "other", (n));
    TEFF_SCOPED const teff_bitset bits = teff_bitset_new(space, "bits", n);
    TEFF_SCOPED const word_list list = teff_list_new(word_list, space, "list", n);
    const size_t bytes = (size_t)n * sizeof *in.data;
    teff_copy(space, in.data, array_input(op, n, skewed), bytes);
    teff_view_copy(other, in);
    int64_t result = 0;
    BENCH_TIME {
        if (array_consumes(op)) {
            bench_pause();
            if (op == array_sort_by_key)
                number(upto(n), out.data);
            uint32_t *const to = op == array_sort_by_key ? other.data : out.data;
            const int64_t turn = array_turn(op, n);
            teff_copy(space, to, in.data + turn, (size_t)(n - turn) * sizeof *to);
            teff_copy(space, to + n - turn, in.data, (size_t)turn * sizeof *to);
            bench_resume();
        }
        if (array_varies(op, n)) {
            bench_pause();
            teff_copy(space, in.data, array_input(op, n, skewed), bytes);
            bench_resume();
        }
        result = apply(op, &(arrays){in, out, other, bits, list}, n);
    }
    TEFF_SCOPED const words seen = teff_view_mirror_copy(teff_host_space(), out);
    array_check(op, n, result, seen.data);
}

ARRAY_OPERATIONS(ARRAY_ROW)

TEFF_FOR(draw_keys, i, (double *, keys), (int64_t, first)) { keys[i] = work_real_key(first + i); }

TEFF_REDUCE(balance_keys, i, TEFF_SUM(uint64_t), balance, (const double *, keys),
            (int64_t, first)) {
    *balance += (uint64_t)(keys[i] * 0x1p53) - (uint64_t)(work_real_key(first + i) * 0x1p53);
}

BENCH_ROW(sort_f64) {
    TEFF_SCOPED const teff_double_1d keys = teff_view_new(teff_double_1d, space, "keys", (n));
    BENCH_TIME {
        bench_pause();
        draw_keys(upto(n), keys.data, n * bench_repetitions());
        teff_fence(space);
        bench_resume();
        teff_sort(keys);
    }
    uint64_t balance;
    balance_keys(upto(n), &balance, keys.data, n * bench_repetitions());
    bench_check(!balance && teff_is_sorted(keys));
}

TEFF_FOR(insert_keys, i, (word_map, map)) {
    teff_map_insert(map, work_distinct_key(i), (uint32_t)i);
}
TEFF_FOR(count_keys, i, (word_map, map)) {
    teff_map_combine(TEFF_SUM(uint32_t), map, work_skewed_key(i), 1);
}

TEFF_REDUCE(find_keys, i, TEFF_SUM(int64_t), found, (word_map, map)) {
    const uint32_t *const value = teff_map_find(map, work_distinct_key(i));
    *found += value && *value == i;
}

TEFF_REDUCE(sum_counts, i, TEFF_SUM(int64_t), sum, (word_map, map)) {
    *sum += teff_map_holds(map, i) ? TEFF_AT(map, i).value : 0;
}

static void time_insertion(int64_t n, bool skewed) {
    TEFF_SCOPED const word_map map = teff_map_new(word_map, space, "map", n);
    BENCH_TIME {
        bench_pause();
        teff_map_clear(map);
        teff_fence(space);
        bench_resume();
        (skewed ? count_keys : insert_keys)(upto(n), map);
        teff_fence(space);
    }
    int64_t sum;
    sum_counts(teff_range_of(map), &sum, map);
    bench_check(sum == (skewed ? n : n * (n - 1) / 2));
}

BENCH_ROW(map_insert) { time_insertion(n, false); }
BENCH_ROW(map_combine_skewed) { time_insertion(n, true); }

BENCH_ROW(map_find) {
    TEFF_SCOPED const word_map map = teff_map_new(word_map, space, "map", n);
    insert_keys(upto(n), map);
    int64_t found = 0;
    BENCH_TIME { find_keys(upto(n), &found, map); }
    bench_check(found == n);
}
