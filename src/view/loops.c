#include "view/loops.h"

#include <stdlib.h>

static int by_destination(const void *a, const void *b) {
    const int64_t left = llabs(((const teff_axis *)a)->to),
                  right = llabs(((const teff_axis *)b)->to);
    return (left > right) - (left < right);
}

teff_copy_loops teff_copy_loops_of(const teff_view *to, const teff_view *from, size_t widest) {
    const uintptr_t bits =
        to->element_size | widest | (uintptr_t)to->data | (uintptr_t)(from ? from->data : nullptr);
    teff_copy_loops l = {.to = to->data, .from = from ? from->data : nullptr, .word = bits & -bits};
    const int64_t words = (int64_t)(to->element_size / l.word);
    teff_axis all[TEFF_COPY_MAX_AXES] = {{words, 1, from != nullptr}};
    for (int d = 0; d < to->rank; d++)
        all[d + 1] = (teff_axis){to->dim[d].extent, to->dim[d].stride * words,
                                 from ? from->dim[d].stride * words : 0};
    qsort(all, (size_t)to->rank + 1, sizeof *all, by_destination);
    for (const teff_axis *a = all; a <= all + to->rank; a++) {
        teff_axis *const last = l.count ? &l.axes[l.count - 1] : nullptr;
        if (last && a->to == last->to * last->extent && a->from == last->from * last->extent)
            last->extent *= a->extent;
        else if (a->extent != 1)
            l.axes[l.count++] = *a;
    }
    if (!l.count)
        l.axes[l.count++] = (teff_axis){1, 1, 1};
    return l;
}

bool teff_views_match(const teff_view *a, const teff_view *b) {
    const teff_copy_loops l = teff_copy_loops_of(a, b, 1);
    return l.count == 1 && l.axes[0].to == 1 && l.axes[0].from == 1;
}
