#include "algorithms/array.h"
#include "core/arithmetic.h"
#include <inttypes.h>
#include <teff/map.h>

TEFF_REDUCE(count_keys, i, TEFF_SUM(int64_t), count, (const uint32_t *, words), (int64_t, stride)) {
    *count += (words[i * stride] & TEFF_SLOT_PHASE) == TEFF_SLOT_LIVE;
}

TEFF_REDUCE(rehash_keys, i, TEFF_BOR(int), full, (teff_table, to), (const char *, from)) {
    const uint32_t *const old = (const uint32_t *)(from + (size_t)i * to.layout.size);
    if ((*old & TEFF_SLOT_PHASE) != TEFF_SLOT_LIVE)
        return;
    uint32_t state = 0;
    uint32_t *const slot =
        teff_table_probe(to, (const char *)old + to.layout.key_offset, true, &state);
    *full |= !slot;
    if (!slot)
        return;
    for (size_t k = (to.layout.key_offset + to.layout.key_size) / 4; k < to.layout.size / 4; k++)
        slot[k] = old[k];
    teff_slot_publish(slot, state);
}

static teff_status slots_for(const char *label, int64_t capacity, int64_t *slots) {
    if (capacity < 0 || __builtin_mul_overflow(max64(capacity, 1), 2, slots))
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "the capacity of '%s', %" PRId64 ", is negative or overflows a size",
                         teff_label_or_default(label), capacity);
    return TEFF_OK;
}

teff_view teff_table_create(teff_space space, const char *label, int64_t capacity,
                            size_t slot_size) {
    int64_t slots;
    return slots_for(label, capacity, &slots)
               ? (teff_view){.data = NULL}
               : teff_view_create(space, 1, slot_size, &slots,
                                  &(teff_view_options){.label = label});
}

static teff_status count(const char *caller, const teff_view *table, int64_t *keys) {
    TEFF_TRY(TEFF_ARRAY_BEGIN(caller, true, table));
    return count_keys(teff_positions(table), keys, (const uint32_t *)table->data,
                      table->dim[0].stride * (int64_t)table->element_size / 4);
}

int64_t teff_table_count(teff_view table) {
    int64_t keys;
    return count("teff_map_count", &table, &keys) ? -1 : keys;
}

teff_status teff_table_clear(teff_view table) {
    TEFF_TRY(teff_view_check(&table, "teff_map_clear"));
    table.dim[0].extent *= (int64_t)table.element_size / 4;
    table.element_size = 4;
    return teff_view_spread(table, &(uint32_t){0});
}

teff_status teff_table_rebuild(void *typed, teff_slot_layout layout, int64_t capacity) {
    const teff_view old = teff_view_erase_(typed, 1, layout.size);
    int64_t keys, slots;
    TEFF_TRY(count("teff_map_reserve", &old, &keys));
    TEFF_TRY(slots_for(teff_view_name(&old), capacity, &slots));
    TEFF_SCOPED const teff_view fresh =
        teff_table_create(old.head.space, teff_view_name(&old), max64(capacity, keys), layout.size);
    if (!fresh.head.space)
        return teff_last_failure();
    int full;
    TEFF_TRY(rehash_keys(teff_positions(&old), &full,
                         (teff_table){fresh.data, teff_length(&fresh), layout}, old.data));
    if (full)
        return teff_fail(
            TEFF_ERROR_ARGUMENT,
            "teff_map_reserve: too many keys of '%s' collide; ask for more than %" PRId64,
            teff_view_name(&old), capacity);
    teff_view_restore_(typed, 1, teff_view_retained(fresh));
    teff_owner_release(old.head.owner);
    return TEFF_OK;
}
