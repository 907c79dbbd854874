#include "algorithms/array.h"
#include "core/arithmetic.h"
#include <inttypes.h>
#include <teff/map.h>

TEFF_REDUCE(count_keys, i, TEFF_SUM(int64_t), count, (const uint64_t *, words)) {
    *count += __builtin_popcountll(words[i] & 0x0101010101010101U * TEFF_SLOT_LIVE);
}

TEFF_FOR(clear_states, i, (uint64_t *, words)) { words[i] = TEFF_SLOT_UNUSED; }

TEFF_REDUCE(rehash_keys, i, TEFF_BOR(int), full, (teff_table, to), (teff_table, from)) {
    if (!teff_slot_is_live(from, i))
        return;
    const char *const old = from.slots + (size_t)i * from.size;
    teff_place place;
    char *const slot = teff_table_probe(to, old, true, &place);
    *full |= !slot;
    if (!slot)
        return;
    __builtin_memcpy(slot + to.key_size, old + to.key_size, to.size - to.key_size);
    teff_slot_publish(place);
}

static teff_status extent_for(const char *label, int64_t capacity, size_t slot_size,
                              int64_t *extent) {
    if (capacity < 0 || capacity > INT64_MAX / 4)
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "the capacity of '%s', %" PRId64 ", is negative or overflows a size",
                         teff_label_or_default(label), capacity);
    const int64_t slots = divide_up(3 * max64(capacity, 1), (int64_t)2 * TEFF_GROUP) * TEFF_GROUP;
    *extent = slots + divide_up(slots, (int64_t)slot_size);
    return TEFF_OK;
}

teff_view teff_table_create(teff_space space, const char *label, int64_t capacity,
                            size_t slot_size) {
    int64_t extent;
    return extent_for(label, capacity, slot_size, &extent)
               ? (teff_view){.data = nullptr}
               : teff_view_create(space, 1, slot_size, &extent,
                                  &(teff_view_options){.label = label});
}

static teff_status count(const char *caller, const teff_view *view, int64_t *keys) {
    TEFF_TRY(TEFF_ARRAY_BEGIN(caller, true, view));
    const teff_table t = teff_table_of(teff_parts_of(view), 0);
    return count_keys(teff_light_range(view->head.space, t.groups), keys, teff_table_words(t));
}

int64_t teff_table_count(teff_view table) {
    int64_t keys;
    return count("teff_map_count", &table, &keys) ? -1 : keys;
}

teff_status teff_table_clear(teff_view table) {
    TEFF_TRY(teff_view_check(&table, "teff_map_clear"));
    const teff_table t = teff_table_of(teff_parts_of(&table), 0);
    return clear_states(teff_light_range(table.head.space, t.groups), teff_table_words(t));
}

teff_status teff_table_rebuild(void *typed, size_t slot_size, size_t key_size, int64_t capacity) {
    const teff_view old = teff_view_erase_(typed, 1, slot_size);
    int64_t keys;
    TEFF_TRY(count("teff_map_reserve", &old, &keys));
    TEFF_SCOPED const teff_view fresh =
        teff_table_create(old.head.space, teff_view_name(&old),
                          capacity < 0 ? capacity : max64(capacity, keys), slot_size);
    if (!fresh.head.space)
        return teff_last_failure();
    int full;
    TEFF_TRY(rehash_keys(teff_positions(&old), &full,
                         teff_table_of(teff_parts_of(&fresh), key_size),
                         teff_table_of(teff_parts_of(&old), key_size)));
    if (full)
        return teff_fail(
            TEFF_ERROR_ARGUMENT,
            "teff_map_reserve: too many keys of '%s' collide; ask for more than %" PRId64,
            teff_view_name(&old), capacity);
    teff_view_restore_(typed, 1, teff_view_retained(fresh));
    teff_owner_release(old.head.owner);
    return TEFF_OK;
}
