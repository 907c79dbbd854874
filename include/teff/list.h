/* A growable array that kernels append to, in any order. */
#pragma once

#include <teff/atomic.h>
#include <teff/view.h>

/* V is a view type of rank 1. The member `room` is a view of the whole capacity. Release that, or
 * declare the list TEFF_SCOPED. */
#define TEFF_LIST_TYPE(name, V)                                                       \
    _Static_assert(TEFF_RANK_OF_(V) == 1, "a list is made of a view type of rank 1"); \
    typedef struct name {                                                             \
        V room;                                                                       \
        int64_t *teff_wanted;                                                         \
    } name

#define teff_list_new(L, space, label, capacity)                               \
    (*(L *)teff_list_create(&(L){.teff_wanted = NULL}, space, label, capacity, \
                            sizeof *((L *)0)->room.data))

/* For kernels. Gives the new element's position, or -1 if the list is full. */
#define teff_list_append(list, ...) TEFF_LIST_APPEND_(TEFF_PP_UNIQUE(teff_l), list, __VA_ARGS__)

/* For host code; each waits. The elements so far, as a slice of `room`; and how many there would be
 * if every append had found room, or -1 on failure. */
#define teff_list_items(list) \
    TEFF_RESTORE_(TEFF_VALUE_TYPE_OF((list).room), teff_list_filled(TEFF_LIST_(list)))
#define teff_list_wanted(list) teff_list_demand(TEFF_LIST_(list))

/* Moves *list to memory with at least this capacity, unless it has that. Appends that failed are
 * forgotten. Other references keep the old memory. */
#define teff_list_reserve(list, capacity) teff_list_grow(list, sizeof *(list)->room.data, capacity)

/* Drops the elements from this position on. This one does not wait. */
#define teff_list_truncate(list, length) teff_list_cut(TEFF_LIST_(list), length)

/* The functions behind the macros. */
TEFF_API void *teff_list_create(void *list, teff_space space, const char *label, int64_t capacity,
                                size_t element_size);
TEFF_API teff_view teff_list_filled(const void *list, size_t element_size);
TEFF_API int64_t teff_list_demand(const void *list, size_t element_size);
TEFF_API teff_status teff_list_grow(void *list, size_t element_size, int64_t capacity);
TEFF_API teff_status teff_list_cut(const void *list, size_t element_size, int64_t length);

#define TEFF_LIST_(list) (const TEFF_VALUE_TYPE_OF(list)[]){list}, sizeof *(list).room.data
#define TEFF_LIST_APPEND_(l, ...) TEFF_LIST_APPEND_TO_(l, __VA_ARGS__)
#define TEFF_LIST_APPEND_TO_(l, list, ...)                                                       \
    __extension__({                                                                              \
        const __auto_type l = (list);                                                            \
        const __typeof__(*l.room.data) l##_value = __VA_ARGS__;                                  \
        const int64_t l##_at = teff_atomic_fetch_inc(l.teff_wanted);                             \
        l##_at < l.room.dim[0].extent ? (l.room.data[l##_at] = l##_value, l##_at) : (int64_t)-1; \
    })
