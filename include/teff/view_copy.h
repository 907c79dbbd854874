/* Moving the elements of views. These are for host code. */
#pragma once

#include <teff/view.h>

/* Copies each element to the same position, between any layouts and spaces; the extents must be
 * equal. It follows the work submitted to both spaces and is done on return. Views that overlap
 * are copied as if through a temporary. */
#define teff_view_copy(to, from) \
    teff_view_transfer(          \
        teff_view_erase(to),     \
        TEFF_COPYABLE_(TEFF_VALUE_TYPE_OF(to), TEFF_VALUE_TYPE_OF(from), teff_view_erase(from)))

/* The same, submitted to `space` and ordered only with its work, as teff_copy_async is. If elements
 * would have to be staged, as for a strided copy to another memory, it is teff_view_copy. */
#define teff_view_copy_async(space, to, from) \
    teff_view_submit(                         \
        space, teff_view_erase(to),           \
        TEFF_COPYABLE_(TEFF_VALUE_TYPE_OF(to), TEFF_VALUE_TYPE_OF(from), teff_view_erase(from)))

/* Sets every element. It is launched on the view's space, as a kernel is. */
#define teff_view_fill(view, ...)           \
    teff_view_spread(teff_view_erase(view), \
                     TEFF_ELEMENT_VALUE_(TEFF_VALUE_TYPE_OF(view), __VA_ARGS__))

/* teff_view_get(view, i, j) and teff_view_set(view, value, i, j) copy one element from or to any
 * space, and check the indices. A failed get gives zeros. */
#define teff_view_get(...) TEFF_GET_(TEFF_VALUE_TYPE_OF(TEFF_PP_FIRST(__VA_ARGS__)), __VA_ARGS__)
#define teff_view_set(view, ...)                                                       \
    teff_view_write(teff_view_erase(view),                                             \
                    TEFF_INTEGERS_(TEFF_VALUE_TYPE_OF(view), TEFF_REST_(__VA_ARGS__)), \
                    TEFF_ELEMENT_VALUE_(TEFF_VALUE_TYPE_OF(view), TEFF_PP_FIRST(__VA_ARGS__)))

/* A view with the same indices and order that `space` can reach: the same memory if it can reach
 * that, or else new memory, zeroed or holding a copy. Either way it must be released. */
#define teff_view_mirror(space, view) \
    TEFF_RESTORE_(TEFF_VALUE_TYPE_OF(view), teff_view_reflect(space, teff_view_erase(view), false))
#define teff_view_mirror_copy(space, view) \
    TEFF_RESTORE_(TEFF_VALUE_TYPE_OF(view), teff_view_reflect(space, teff_view_erase(view), true))

/* teff_view_resize(&view, (rows, columns)) replaces the view with a new one that has the same
 * label, begins, order and kind of memory. Elements that both have are kept, and the rest are zero.
 * Other references keep the old memory. */
#define teff_view_resize(view, extents)                                    \
    teff_view_replace(view, teff_view_rank(*(view)), sizeof *(view)->data, \
                      TEFF_INTEGERS_(TEFF_VALUE_TYPE_OF(*(view)), extents))

/* The functions behind the macros. */

TEFF_API teff_status teff_view_transfer(teff_view to, teff_view from);
TEFF_API teff_status teff_view_submit(teff_space space, teff_view to, teff_view from);
TEFF_API teff_status teff_view_spread(teff_view view, const void *value);
TEFF_API void *teff_view_read(teff_view view, const int64_t *index, void *value);
TEFF_API teff_status teff_view_write(teff_view view, const int64_t *index, const void *value);
TEFF_API teff_view teff_view_reflect(teff_space space, teff_view view, bool copy);
TEFF_API teff_status teff_view_replace(void *typed, int rank, size_t element_size,
                                       const int64_t *extents);

#define TEFF_COPYABLE_(To, From, view)                                          \
    ((void)(TEFF_REQUIRE_WRITABLE_(To) + TEFF_REQUIRE_SAME_ELEMENT_(To, From) + \
            TEFF_REQUIRE_(TEFF_RANK_OF_(To) == TEFF_RANK_OF_(From),             \
                          "the two views must have the same rank")),            \
     view)
#define TEFF_ELEMENT_VALUE_(V, ...)                                                         \
    (TEFF_LISTED_(TEFF_ELEMENT_OF_(V), __VA_ARGS__) +                                       \
     TEFF_REQUIRE_(TEFF_LENGTH_(TEFF_ELEMENT_OF_(V), __VA_ARGS__) == 1, "give one value") + \
     TEFF_REQUIRE_WRITABLE_(V))
#define TEFF_GET_(V, ...)                                                                \
    (*(TEFF_ELEMENT_OF_(V) *)teff_view_read(teff_view_erase(TEFF_PP_FIRST(__VA_ARGS__)), \
                                            TEFF_INTEGERS_(V, TEFF_REST_(__VA_ARGS__)),  \
                                            TEFF_ROOM_FOR_(TEFF_VALUE_TYPE_OF(*((V *)0)->data))))
