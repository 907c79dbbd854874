/* A list's counter lies ahead of its elements, in one allocation and on a cache line of its own. */
#include "algorithms/array.h"
#include "core/arithmetic.h"
#include <inttypes.h>
#include <stdckdint.h>
#include <string.h>
#include <teff/list.h>

enum { HEADER_BYTES = 128 };

static int64_t *counter_of(const teff_view *room) { return (int64_t *)(room->data - HEADER_BYTES); }

static void store(void *list, const teff_view *room) {
    const int64_t *const counter = room->data ? counter_of(room) : nullptr;
    memcpy((char *)teff_view_restore_(list, 1, *room) + teff_view_bytes_(1), (const void *)&counter,
           sizeof counter);
}

/* Holds the first `length` elements of `old`. Null on failure. */
static teff_view new_room(teff_space space, const char *label, int64_t capacity,
                          const teff_view *old, int64_t length) {
    int64_t bytes;
    if (capacity < 0 || ckd_mul(&bytes, capacity, old->element_size) ||
        ckd_add(&bytes, bytes, HEADER_BYTES + 1)) {
        teff_fail(TEFF_ERROR_ARGUMENT,
                  "the capacity of '%s', %" PRId64 ", is negative or overflows a size",
                  teff_label_or_default(label), capacity);
        return (teff_view){.data = nullptr};
    }
    TEFF_SCOPED teff_view room = teff_view_create(
        space, 1, 1, &bytes, &(teff_view_options){.label = label, .uninitialized = true});
    if (!room.data || teff_copy(space, room.data, &length, sizeof length) ||
        teff_copy(space, room.data + HEADER_BYTES, old->data, (size_t)length * old->element_size))
        return (teff_view){.data = nullptr};
    room.data += HEADER_BYTES;
    room.dim[0].extent = capacity;
    room.element_size = old->element_size;
    return teff_view_retained(room);
}

void *teff_list_create(void *list, teff_space space, const char *label, int64_t capacity,
                       size_t element_size) {
    const teff_view room =
        new_room(space, label, capacity, &(teff_view){.element_size = element_size}, 0);
    store(list, &room);
    return list;
}

TEFF_FOR(limit_list_counter, once, (int64_t *, counter), (int64_t, most)) {
    *counter = min64(*counter, most);
}

static teff_status read_counter(const char *caller, const teff_view *room, int64_t *wanted) {
    TEFF_TRY(TEFF_ARRAY_BEGIN(caller, true, room));
    return teff_array_read(room->head.space, counter_of(room), sizeof *wanted, wanted);
}

int64_t teff_list_demand(const void *list, size_t element_size) {
    const teff_view room = teff_view_erase_(list, 1, element_size);
    int64_t wanted;
    return read_counter("teff_list_wanted", &room, &wanted) ? -1 : wanted;
}

teff_view teff_list_filled(const void *list, size_t element_size) {
    const teff_view room = teff_view_erase_(list, 1, element_size);
    int64_t wanted;
    return read_counter("teff_list_items", &room, &wanted)
               ? (teff_view){.data = nullptr}
               : teff_array_part(&room, 0, min64(wanted, teff_length(&room)), 1);
}

static teff_status keep_at_most(const teff_view *room, int64_t length) {
    return limit_list_counter(teff_range(room->head.space, 0, 1), counter_of(room),
                              min64(length, teff_length(room)));
}

teff_status teff_list_cut(const void *list, size_t element_size, int64_t length) {
    const teff_view room = teff_view_erase_(list, 1, element_size);
    TEFF_TRY(TEFF_ARRAY_BEGIN("teff_list_truncate", false, &room));
    if (length < 0)
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "teff_list_truncate: the length for '%s', %" PRId64 ", is negative",
                         teff_view_name(&room), length);
    return keep_at_most(&room, length);
}

teff_status teff_list_grow(void *list, size_t element_size, int64_t capacity) {
    const teff_view old = teff_view_erase_(list, 1, element_size);
    int64_t wanted;
    TEFF_TRY(read_counter("teff_list_reserve", &old, &wanted));
    if (capacity >= 0 && capacity <= teff_length(&old))
        return keep_at_most(&old, wanted);
    const teff_view room = new_room(old.head.space, teff_view_name(&old), capacity, &old,
                                    min64(wanted, teff_length(&old)));
    if (!room.data)
        return teff_last_failure();
    store(list, &room);
    teff_owner_release(old.head.owner);
    return TEFF_OK;
}
