/* Maps, sets, bitsets, lists and compressed rows. */
#include "arrays.h"
#include <teff/bitset.h>
#include <teff/list.h>
#include <teff/map.h>
#include <teff/rows.h>
#include <teff/sort.h>

typedef struct cell {
    int x, y, z;
} cell;
TEFF_MAP_TYPE(cell_map, cell, int64_t);
TEFF_SET_TYPE(byte_set, unsigned char);

static inline int key_of(int64_t i, int keys) { return (int)(mix((uint64_t)i) % (uint64_t)keys); }
static inline cell cell_of(int key) { return (cell){key % 7, -key / 7, 0}; }

TEFF_REDUCE(tally, i, TEFF_SUM(int64_t), fresh, (cell_map, map), (int, keys)) {
    *fresh +=
        teff_map_combine(TEFF_SUM(int64_t), map, cell_of(key_of(i, keys)), i) == TEFF_INSERTED;
}

TEFF_FOR(look_up, key, (int64_t *, values), (cell_map_const, map)) {
    const int64_t *const found = teff_map_find(map, cell_of((int)key));
    values[key] = found ? *found + 1 : 0;
}

TEFF_REDUCE(erase_odd, i, TEFF_SUM(int64_t), erased, (cell_map, map), (int, keys)) {
    *erased += key_of(i, keys) % 2 && teff_map_erase(map, cell_of(key_of(i, keys)));
}

TEFF_REDUCE(sum_values, i, TEFF_SUM(int64_t), sum, (cell_map, map)) {
    if (teff_map_holds(map, i))
        *sum += TEFF_AT(map, i).value;
}

static void assert_holds(cell_map map, const int64_t *expected, int keys) {
    int64_t *const values = zeroed((size_t)keys * 8);
    look_up(teff_range(space, 0, keys), values, map.as_const);
    assert_memory_equal(download(values, (size_t)keys * 8), expected, (size_t)keys * 8);
}

TEST(a_map_follows_a_plain_table) {
    const int64_t n = SCALED(300000, 3000);
    for (int keys = 3; keys < 2 * n; keys *= 50) {
        TEFF_SCOPED cell_map map = teff_map_new(cell_map, space, "cells", keys);
        int64_t *const expected = scratch((size_t)keys * 8),
                       *const even = scratch((size_t)keys * 8), distinct = 0, odd = 0, count;
        for (int64_t i = 0; i < n; i++) {
            const int key = key_of(i, keys);
            distinct += !expected[key];
            odd += !expected[key] && key % 2;
            expected[key] += i + !expected[key];
            even[key] = key % 2 ? 0 : expected[key];
        }
        tally(teff_range(space, 0, n), &count, map, keys);
        assert_true(count == distinct && teff_map_count(map) == distinct);
        assert_holds(map, expected, keys);
        sum_values(teff_range_of(map), &count, map);
        assert_int_equal(count, n * (n - 1) / 2);

        erase_odd(teff_range(space, 0, n), &count, map, keys);
        assert_true(count == odd && teff_map_count(map) == distinct - odd);
        assert_holds(map, even, keys);
        TEFF_SCOPED const cell_map old = teff_view_retain(map);
        teff_map_reserve(&map, 0);
        assert_holds(map, even, keys);
        tally(teff_range(space, 0, n), &count, old, keys);
        assert_true(count == odd && teff_map_count(old) == distinct);
        teff_map_clear(map);
        assert_int_equal(teff_map_count(map), 0);
    }
}

TEFF_REDUCE(put, i, TEFF_SUM(int64_t), refused, (cell_map, map), (int64_t, scale)) {
    *refused += teff_map_insert(map, ((cell){(int)i, 0, 0}), i * scale) == TEFF_FULL;
}

TEST(a_full_map_says_so_and_grows) {
    const int64_t n = SCALED(20000, 300);
    TEFF_SCOPED cell_map map = teff_map_new(cell_map, space, "cells", 10);
    int64_t refused, rounds = 0, sum;
    for (; put(teff_range(space, 0, n), &refused, map, 1), refused; rounds++) {
        assert_int_equal(teff_map_count(map) + refused, n);
        teff_map_reserve(&map, 4 * teff_map_capacity(map));
    }
    put(teff_range(space, 0, n), &refused, map, 2);
    sum_values(teff_range_of(map), &sum, map);
    assert_true(rounds > 1 && sum == n * (n - 1) / 2);
    assert_error(teff_map_reserve(&map, -1), "'cells'", "negative");
    assert_int_equal(teff_map_count(map), n);
}

TEST(a_map_holds_the_capacity_that_was_asked_for) {
    for (int64_t n = 0; n < SCALED(300000, 600); n += 1 + n / 2) {
        TEFF_SCOPED const cell_map map = teff_map_new(cell_map, space, "cells", n);
        int64_t refused;
        assert_in_range(teff_map_capacity(map), n, n + 8);
        put(teff_range(space, 0, teff_map_capacity(map)), &refused, map, 1);
        assert_true(!refused && teff_map_count(map) == teff_map_capacity(map));
    }
}

TEFF_REDUCE(churn, i, TEFF_SUM(int64_t), net, (byte_set, set)) {
    const unsigned char key = (unsigned char)(mix((uint64_t)i) % 20);
    *net += i % 3 ? teff_set_insert(set, key) == TEFF_INSERTED : -(int)teff_map_erase(set, key);
}

TEST(inserts_and_erases_can_race) {
    TEFF_SCOPED byte_set set = teff_map_new(byte_set, space, "bytes", 20);
    int64_t net, present = 0;
    churn(teff_range(space, 0, SCALED(100000, 3000)), &net, set);
    teff_map_reserve(&set, 100);
    TEFF_SCOPED const byte_set host = teff_view_mirror_copy(teff_host_space(), set);
    for (int key = 0; key < 256; key++)
        present += teff_map_contains(host, (unsigned char)key);
    assert_true(net == present && teff_map_count(set) == net);
}

TEFF_REDUCE(mark, i, TEFF_SUM(int64_t), changed, (teff_bitset, bits), (bool, value)) {
    const int at = key_of(i, (int)bits.size);
    *changed += value ? !teff_bitset_set(bits, at) : teff_bitset_reset(bits, at);
    *changed += teff_bitset_test(bits, at) != value;
}

TEST(bitsets) {
    for (int size = 1; size < SCALED(200000, 2000); size = size * 31 + 1) {
        TEFF_SCOPED const teff_bitset bits = teff_bitset_new(space, "bits", size);
        bool *const seen = scratch((size_t)size);
        int64_t distinct = 0, changed;
        for (int i = 0; i < size; i++)
            distinct += !seen[key_of(i, size)], seen[key_of(i, size)] = true;
        mark(teff_range(space, 0, size), &changed, bits, true);
        assert_true(changed == distinct && teff_bitset_count(bits) == distinct);
        teff_bitset_fill(bits, true);
        mark(teff_range(space, 0, size), &changed, bits, false);
        assert_true(changed == distinct && teff_bitset_count(bits) == size - distinct);
    }
    assert_error(teff_bitset_new(space, "bits", -1), "'bits'", "negative");
}

TEFF_LIST_TYPE(int_list, teff_int_1d);

TEFF_REDUCE(append_even, i, TEFF_SUM(int64_t), refused, (int_list, list)) {
    if (i % 2 == 0)
        *refused += teff_list_append(list, (int)i / 2) < 0;
}

TEST(lists_grow) {
    const int64_t n = SCALED(100000, 1000);
    TEFF_SCOPED int_list list = teff_list_new(int_list, space, "found", 0);
    int64_t refused;
    teff_list_reserve(&list, 15);
    append_even(teff_range(space, 0, 20), &refused, list);
    append_even(teff_range(space, 20, 2 * n), &refused, list);
    assert_true(refused == n - 15 && teff_list_wanted(list) == n &&
                teff_view_count(teff_list_items(list)) == 15);
    teff_list_reserve(&list, teff_list_wanted(list));
    teff_list_truncate(list, 10);
    append_even(teff_range(space, 20, 2 * n), &refused, list);
    const teff_int_1d items = teff_list_items(list);
    assert_true(refused == 0 && teff_view_count(items) == n);
    teff_sort(items);
    const int *const got = ITEMS_OF(items);
    for (int i = 0; i < n; i++)
        assert_int_equal(got[i], i);
    assert_error(teff_list_reserve(&list, INT64_MAX), "'found'", "overflows");
    assert_error(teff_list_truncate(list, -1), "negative");
}

TEFF_ROWS(divisors, i, teff_int_1d, row, (int, least)) {
    for (int d = least; d <= i; d++)
        if (i % d == 0)
            teff_row_add(row, d);
}

TEFF_ROWS(fickle, i, teff_int_1d, row, (int *, calls)) {
    for (int k = i == 3 ? 1000 * calls[i]++ : 0; k >= 0; k--)
        teff_row_add(row, k);
}

TEST(rows_are_counted_and_filled) {
    const int end = SCALED(3000, 200);
    TEFF_SCOPED teff_int64_1d start = {.data = nullptr};
    TEFF_SCOPED teff_int_1d entries = {.data = nullptr};
    assert_error(fickle(teff_range(space, 0, 5), &start, &entries, zeroed(20)), "fickle", "row 3");
    assert_null(start.data);
    divisors(teff_range(space, -2, end), &start, &entries, 2);
    const int64_t *const s = ITEMS_OF(start) + 2;
    const int *const e = ITEMS_OF(entries);
    int64_t k = 0;
    for (int i = -2; i < end; i++) {
        assert_int_equal(s[i], k);
        for (int d = 2; d <= i; d++)
            assert_true(i % d || e[k++] == d);
    }
    assert_true(teff_view_get(start, end) == k && teff_view_count(entries) == k);
}

TEST_MAIN(run_on_each_space, a_map_follows_a_plain_table, a_full_map_says_so_and_grows,
          a_map_holds_the_capacity_that_was_asked_for, inserts_and_erases_can_race, bitsets,
          lists_grow, rows_are_counted_and_filled)
