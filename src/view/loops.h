/* A copy between views as loops over words, from the destination's fastest axis to its slowest. */
#pragma once

#include "view/view.h"

enum { TEFF_COPY_MAX_AXES = TEFF_VIEW_MAX_RANK + 1 }; /* an element may be several words */

typedef struct teff_axis {
    int64_t extent, to, from; /* the strides are in words */
} teff_axis;

typedef struct teff_copy_loops {
    char *to;
    const char *from;
    size_t word;
    int count;
    teff_axis axes[TEFF_COPY_MAX_AXES];
} teff_copy_loops;

/* Sorts the axes, drops those of extent 1, and merges neighbours that both sides step through
 * evenly. The word is as wide as alignment allows, up to `widest`. `from` may be nullptr. */
TEFF_API teff_copy_loops teff_copy_loops_of(const teff_view *to, const teff_view *from,
                                            size_t widest);

/* Whether the loops transpose: the source's fastest axis is not first. It then moves to second
 * place. */
bool teff_copy_loops_pair(teff_copy_loops *l);

/* For host spaces. The second spoils the loops. */
bool teff_host_copy_suits(const teff_copy_loops *l, bool transposes);
teff_status teff_host_copy_tiles(teff_space space, teff_copy_loops *l);

/* For a GPU, and loops that transpose. */
bool teff_gpu_transpose_suits(const teff_copy_loops *l);
teff_status teff_gpu_transpose(teff_space space, const teff_copy_loops *l);

/* Whether a value for the view is one byte, over and over. */
static inline bool teff_is_one_byte(const teff_view *view, const char *value) {
    return !__builtin_memcmp(value, value + 1, view->element_size - 1);
}

/* For dense views of host spaces. A value that is one word, over and over, has another way. */
bool teff_host_fill_suits(const teff_view *to, const void *value, bool is_one_word);
teff_status teff_host_fill(const teff_view *to, const void *value);
