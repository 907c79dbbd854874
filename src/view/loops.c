#include "view/loops.h"

#include <stdlib.h>

/* Puts an axis among `count` that are in order of the destination's stride. */
static void insert(teff_axis *axes, int count, teff_axis axis) {
    for (; count > 0 && llabs(axes[count - 1].to) > llabs(axis.to); count--)
        axes[count] = axes[count - 1];
    axes[count] = axis;
}

teff_copy_loops teff_copy_loops_of(const teff_view *to, const teff_view *from, size_t widest) {
    const uintptr_t bits =
        to->element_size | widest | (uintptr_t)to->data | (uintptr_t)(from ? from->data : nullptr);
    teff_copy_loops l; /* zeroing its spare axes would show in a small copy */
    l.to = to->data;
    l.from = from ? from->data : nullptr;
    l.word = bits & -bits;
    l.count = 0;
    const int64_t words = (int64_t)(to->element_size >> __builtin_ctzl(bits));
    int count = 0;
    if (words != 1)
        insert(l.axes, count++, (teff_axis){words, 1, from != nullptr});
    for (int d = 0; d < to->rank; d++)
        if (to->dim[d].extent != 1)
            insert(l.axes, count++,
                   (teff_axis){to->dim[d].extent, to->dim[d].stride * words,
                               from ? from->dim[d].stride * words : 0});
    for (const teff_axis *a = l.axes; a < l.axes + count; a++) {
        teff_axis *const last = l.count ? &l.axes[l.count - 1] : nullptr;
        if (last && a->to == last->to * last->extent && a->from == last->from * last->extent)
            last->extent *= a->extent;
        else
            l.axes[l.count++] = *a;
    }
    if (!l.count)
        l.axes[l.count++] = (teff_axis){1, 1, 1};
    return l;
}

bool teff_copy_loops_pair(teff_copy_loops *l) {
    int fastest = 0;
    for (int k = 1; k < l->count; k++)
        if (l->axes[k].from && llabs(l->axes[k].from) < llabs(l->axes[fastest].from))
            fastest = k;
    const teff_axis moved = l->axes[fastest];
    for (int k = fastest; k > 1; k--)
        l->axes[k] = l->axes[k - 1];
    if (fastest)
        l->axes[1] = moved;
    return fastest != 0;
}

bool teff_views_match(const teff_view *a, const teff_view *b) {
    if (a->rank == 1 && a->element_size)
        return a->dim[0].extent == 1 || (a->dim[0].stride == 1 && b->dim[0].stride == 1);
    const teff_copy_loops l = teff_copy_loops_of(a, b, 1);
    return l.count == 1 && l.axes[0].to == 1 && l.axes[0].from == 1;
}
