/* The kernels that only move elements, each of which is some number of words. */
#include "algorithms/typed/element.h"
#include <teff/team.h>

TEFF_INLINE void swap(element *a, element *b) {
    const element held = *a;
    *a = *b;
    *b = held;
}

TEFF_FOR(reverse_words, i, (element *, first), (element *, last)) { swap(first + i, last - i); }

/* A box, so that a GPU's neighbouring threads take neighbouring words. */
TEFF_FOR(reverse_records, (i, k), (teff_records, r), (int64_t, last)) {
    swap((element *)r.data + i * r.stride + k, (element *)r.data + (last - i) * r.stride + k);
}

static teff_status reverse(teff_range all, teff_records r) {
    const teff_range half = teff_range(all.space, 0, all.end / 2, .chunk = all.chunk);
    if (r.stride == 1 && r.words == 1)
        return reverse_words(half, r.data, (element *)r.data + all.end - 1);
    return reverse_records(
        teff_box(all.space, (0, 0), (half.end, r.words), .order = TEFF_ROW_MAJOR), r, all.end - 1);
}

/* The last group may overlap the one before it. */
TEFF_INLINE void copy_in_groups(element *to, const element *from, int64_t words, int64_t group) {
    const size_t bytes = (size_t)group * sizeof(element);
#pragma GCC unroll 1
    for (int64_t k = 0; k < words; k += group) {
        const int64_t at = min64(k, words - group);
        teff_copy_aligned(to + at, from + at, bytes, sizeof(element));
    }
}

TEFF_INLINE void gather_one(teff_records to, teff_records from, teff_integers positions,
                            int64_t i) {
    element *const target = (element *)to.data + i * to.stride;
    const element *const source =
        (const element *)from.data + teff_integer_at(positions, i) * from.stride;
    if (to.words == 1)
        *target = *source;
    else if (to.words < 4)
        copy_in_groups(target, source, to.words, 2);
    else
        copy_in_groups(target, source, to.words, 4);
}

TEFF_FOR(gather_records, i, (teff_records, to), (teff_records, from), (teff_integers, positions)) {
    gather_one(to, from, positions, i);
}

/* For a GPU, whose neighbouring threads are to take neighbouring words. */
TEFF_FOR(gather_by_words, (i, k), (teff_records, to), (teff_records, from),
         (teff_integers, positions)) {
    ((element *)to.data)[i * to.stride + k] =
        ((const element *)from.data)[teff_integer_at(positions, i) * from.stride + k];
}

TEFF_TEAM_REDUCE(gather_few, team, TEFF_LAND(bool), done, (teff_records, to), (teff_records, from),
                 (teff_integers, positions), (int64_t, length), (int64_t, end)) {
    int outside = 0;
    TEFF_THREAD_REDUCE(team, i, 0, length, TEFF_BOR(int), outside)
        outside |= (uint64_t)teff_integer_at(positions, i) >= (uint64_t)end;
    *done = *done && !outside;
    TEFF_THREAD_FOR(team, i, 0, outside ? 0 : length)
        gather_one(to, from, positions, i);
}

TEFF_FOR(gather_words, i, (element *, to), (const element *, from), (teff_integers, positions)) {
    to[i] = from[teff_integer_at(positions, i)];
}

/* One load that waits for another is too little for a GPU's thread to have in flight. It takes one
 * element from each of several parts of the array. */
enum { PARTS = 4, MANY_WORDS = 1 << 20 };
TEFF_FOR(gather_parts, i, (element *, to), (const element *, from), (teff_integers, positions),
         (int64_t, part), (int64_t, last)) {
    element found[PARTS];
    for (int k = 0; k < PARTS; k++)
        found[k] = from[teff_integer_at(positions, min64(i + k * part, last))];
    for (int k = 0; k < PARTS; k++)
        if (i + k * part <= last)
            to[i + k * part] = found[k];
}

static teff_status gather(teff_range range, teff_records to, teff_records from,
                          teff_integers positions) {
    if (to.words > 1 && !range.space->backend->is_host)
        return gather_by_words(
            teff_box(range.space, (0, 0), (range.end, to.words), .order = TEFF_ROW_MAJOR), to, from,
            positions);
    if (to.stride != 1 || from.stride != 1)
        return gather_records(range, to, from, positions);
    if (range.space->backend->is_host || range.end < MANY_WORDS)
        return gather_words(range, to.data, from.data, positions);
    const int64_t part = divide_up(range.end, (int64_t)PARTS * TEFF_ALIGNMENT) * TEFF_ALIGNMENT;
    return gather_parts(teff_range(range.space, 0, part), to.data, from.data, positions, part,
                        range.end - 1);
}

const teff_word_routines OF_KIND(teff_words_) = {reverse, gather, gather_few};
