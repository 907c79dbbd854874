/* Sorting by numeric keys: the radix sorts take dense keys and small values, and all else is
 * brought into that form here. Memory is taken before anything moves, so a lack of it changes
 * nothing. */
#include "algorithms/kind.h"
#include <inttypes.h>
#include <teff/sort.h>

TEFF_FOR(number_items, i, (teff_integers, to)) { teff_integer_set(to, i, i); }

/* The first position from `low` on whose cell is not before `cell`, which is at most `high`. */
TEFF_INLINE int64_t start_of(teff_integers sorted, int64_t cell, int64_t low, int64_t high) {
    const void *const cells = sorted.items.data;
    if (sorted.is_wide)
        return low +
               teff_bound_among_of_long((const long *)cells + low, high - low, 1, cell, false);
    if (cell > INT_MAX)
        return high;
    return low + teff_bound_among_of_int((const int *)cells + low, high - low, 1, (int)cell, false);
}

TEFF_FOR(start_cells, cell, (teff_integers, start), (teff_integers, sorted), (int64_t, length)) {
    teff_integer_set(start, cell, start_of(sorted, cell, 0, length));
}

/* A CPU finds the items of a strip of cells, and then searches among those only. */
enum { STRIP = 32 };

TEFF_FOR(TEFF_HOST_ONLY(start_strips), k, (teff_integers, start), (teff_integers, sorted),
         (int64_t, length), (int64_t, cells)) {
    const int64_t end = min64((k + 1) * STRIP, cells), low = start_of(sorted, k * STRIP, 0, length),
                  high = start_of(sorted, end, 0, length);
    for (int64_t cell = k * STRIP; cell < end; cell++)
        teff_integer_set(start, cell, start_of(sorted, cell, low, high));
}

static teff_status find_starts(teff_space space, const teff_view *start, const teff_view *sorted) {
    const teff_range cells = teff_range(space, 0, teff_length(start));
    const teff_integers to = teff_integers_of(start), from = teff_integers_of(sorted);
    return space->backend->is_host ? start_strips(teff_strips_of(cells, STRIP), to, from,
                                                  teff_length(sorted), cells.end)
                                   : start_cells(cells, to, from, teff_length(sorted));
}

static teff_status dense_sort(const teff_view *keys, teff_number number, const teff_view *values) {
    teff_space space = keys->head.space;
    const int64_t length = teff_length(keys);
    const size_t value_size = values ? values->element_size : 0;
    if (length < 2)
        return TEFF_OK;
    /* One block, with the part that needs the stricter alignment first. A CPU's sort waits for its
     * end. */
    teff_small_room small;
    TEFF_SCOPED const teff_view block =
        teff_array_room(space, length, keys->element_size + value_size, &small);
    if (!block.head.space)
        return teff_last_failure();
    char *const spare = block.data;
    const teff_pairs room = value_size > keys->element_size
                                ? (teff_pairs){spare + (size_t)length * value_size, spare}
                                : (teff_pairs){spare, spare + (size_t)length * keys->element_size};
    const teff_pairs items = {keys->data, values ? values->data : nullptr};
    teff_sorter *const sort = teff_sorter_for(number.kind, space, length);
    return sort(&(teff_sorting){space, length, items, room, value_size, number.is_signed});
}

static teff_status sort_with_words(const teff_view *keys, teff_number number,
                                   const teff_view *values) {
    if (keys->dim[0].stride == 1 && (!values || values->dim[0].stride == 1))
        return dense_sort(keys, number, values);
    teff_space space = keys->head.space;
    TEFF_SCOPED const teff_view dense_keys = teff_array_dense(space, keys, false);
    if (!dense_keys.head.space)
        return teff_last_failure();
    TEFF_SCOPED const teff_view dense_values =
        values ? teff_array_dense(space, values, false) : (teff_view){.data = nullptr};
    if (values && !dense_values.head.space)
        return teff_last_failure();
    TEFF_TRY(dense_sort(&dense_keys, number, values ? &dense_values : nullptr));
    TEFF_TRY(teff_view_submit(space, *keys, dense_keys));
    return values ? teff_view_submit(space, *values, dense_values) : TEFF_OK;
}

/* Sorts the values' positions in their place. */
static teff_status sort_with_records(const teff_view *keys, teff_number number,
                                     const teff_view *values) {
    teff_space space = keys->head.space;
    const int64_t length = teff_length(keys);
    TEFF_SCOPED const teff_view order =
        teff_array_temporary(space, length, length > INT_MAX ? sizeof(int64_t) : sizeof(int));
    if (!order.head.space)
        return teff_last_failure();
    TEFF_SCOPED const teff_view sorted = teff_array_temporary(space, length, values->element_size);
    if (!sorted.head.space)
        return teff_last_failure();
    TEFF_TRY(number_items(teff_positions(&order), teff_integers_of(&order)));
    TEFF_TRY(sort_with_words(keys, number, &order));
    TEFF_TRY(teff_array_launch_gather(&sorted, values, &order));
    return teff_view_submit(space, *values, sorted);
}

teff_status teff_array_sort(teff_view keys, teff_type type, const teff_view *values) {
    const char *const caller = values ? "teff_sort_by_key" : "teff_sort";
    TEFF_TRY(TEFF_ARRAY_BEGIN(caller, true, &keys, values));
    teff_number number;
    TEFF_TRY(teff_number_of(caller, keys.head.space, &keys, type, &number));
    if (values) {
        TEFF_TRY(teff_array_check_lengths(caller, &keys, values));
        TEFF_TRY(teff_array_check_apart(caller, &keys, values));
    }
    const bool are_words = !values || ((values->element_size == 4 || values->element_size == 8) &&
                                       (uintptr_t)values->data % values->element_size == 0);
    TEFF_TRY((are_words ? sort_with_words : sort_with_records)(&keys, number, values));
    return teff_fence(keys.head.space);
}

static teff_status check_holds(const char *caller, const teff_view *positions, int64_t length) {
    if (positions->element_size == sizeof(int64_t) || length <= INT_MAX)
        return TEFF_OK;
    return teff_fail(TEFF_ERROR_ARGUMENT, "%s: '%s' is of int, but %" PRId64 " items need int64_t",
                     caller, teff_view_name(positions), length);
}

static teff_status check_cells(const teff_view *order, const teff_view *cells,
                               const teff_view *start) {
    static const char caller[] = "teff_bin";
    TEFF_TRY(check_holds(caller, start, teff_length(cells)));
    TEFF_TRY(teff_array_check_room(caller, start, 1));
    TEFF_TRY(teff_array_check_apart(caller, start, order));
    TEFF_TRY(teff_array_check_apart(caller, start, cells));
    return teff_array_check_within(caller, order->head.space, cells, teff_length(start) - 1);
}

teff_status teff_array_order(teff_view order, teff_view keys, teff_type type,
                             const teff_view *start) {
    const char *const caller = start ? "teff_bin" : "teff_sort_permutation";
    TEFF_TRY(TEFF_ARRAY_BEGIN(caller, true, &order, &keys, start));
    TEFF_TRY(teff_array_check_lengths(caller, &order, &keys));
    TEFF_TRY(teff_array_check_apart(caller, &order, &keys));
    TEFF_TRY(check_holds(caller, &order, teff_length(&order)));
    if (start)
        TEFF_TRY(check_cells(&order, &keys, start));
    teff_space space = order.head.space;
    teff_number number;
    TEFF_TRY(teff_number_of(caller, space, &keys, type, &number));
    TEFF_SCOPED const teff_view sorted = teff_array_dense(space, &keys, true);
    if (!sorted.head.space)
        return teff_last_failure();
    TEFF_TRY(number_items(teff_positions(&order), teff_integers_of(&order)));
    TEFF_TRY(sort_with_words(&sorted, number, &order));
    if (start)
        TEFF_TRY(find_starts(space, start, &sorted));
    return teff_fence(space);
}
