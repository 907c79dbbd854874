/* What the routines on views of rank 1 share. */
#pragma once

#include "core/arithmetic.h"
#include "view/view.h"
#include <teff/algorithm.h>

/* Checks that the views are valid and that the first one's space reaches them all, and orders that
 * space after the others'. A routine that waits is refused while a graph is being recorded. */
#define TEFF_ARRAY_BEGIN(caller, waits, ...) \
    teff_array_begin(caller, waits, (const teff_view *const[]){__VA_ARGS__, nullptr})
teff_status teff_array_begin(const char *caller, bool waits, const teff_view *const *views);

static inline int64_t teff_length(const teff_view *view) { return view->dim[0].extent; }

static inline teff_strided teff_strided_of(const teff_view *view) {
    return (teff_strided){view->data, view->dim[0].stride};
}

/* For the library's own light kernels, of which a few thousand iterations take less time than
 * waking another thread does. */
static inline teff_range teff_light_range(teff_space space, int64_t length) {
    enum { FEW = 4096 };
    return teff_range(space, 0, length, .chunk = length <= FEW ? FEW : 0);
}

static inline teff_range teff_positions(const teff_view *view) {
    return teff_light_range(view->head.space, teff_length(view));
}

/* An iteration, counted from 0, for each `strip` of the range's. */
static inline teff_range teff_strips_of(teff_range range, int64_t strip) {
    return teff_range(range.space, 0, divide_up(range.end - range.begin, strip),
                      .chunk = range.chunk);
}

teff_status teff_array_check_lengths(const char *caller, const teff_view *a, const teff_view *b);
teff_status teff_array_check_room(const char *caller, const teff_view *to, int64_t needed);

/* Refuses a view of int or int64_t that holds a number outside [0, end). */
teff_status teff_array_check_within(const char *caller, teff_space space, const teff_view *integers,
                                    int64_t end);

/* Waits, and gives the int or int64_t of `bytes` bytes at an address in the space. On a GPU that is
 * faster than a copy. */
teff_status teff_array_read(teff_space space, void *integer, size_t bytes, int64_t *value);

/* Refuses views that share an element. Interleaved ones, such as two columns, pass. */
teff_status teff_array_check_apart(const char *caller, const teff_view *a, const teff_view *b);

/* A dense view that is not zeroed; null on failure. */
teff_view teff_array_temporary(teff_space space, int64_t length, size_t element_size);

typedef struct teff_small_room {
    alignas(TEFF_ALIGNMENT) char bytes[4096];
} teff_small_room;

/* A temporary that is in `small` if it fits, on a host space. The caller must then wait for the
 * work on it before it returns. */
teff_view teff_array_room(teff_space space, int64_t length, size_t element_size,
                          teff_small_room *small);

/* The view itself, borrowed, if it is dense and need not be `separate`; or else a dense copy. */
teff_view teff_array_dense(teff_space space, const teff_view *view, bool separate);

/* A borrowed view of `length` elements from a position on, forward or backward. */
teff_view teff_array_part(const teff_view *view, int64_t first, int64_t length, int step);

/* Submits a gather, with no checks. */
teff_status teff_array_launch_gather(const teff_view *to, const teff_view *from,
                                     const teff_view *positions);

/* Finds the lowest position that a launch gives, or -1. It looks in windows that grow, so that an
 * early match is cheap. A launch gives the least teff_mark. */
typedef teff_status teff_finder(teff_range range, uint32_t *mark, const void *context);
teff_status teff_array_find(teff_range range, teff_finder *finder, const void *context,
                            int64_t *first);
