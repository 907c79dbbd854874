/* The routines that rearrange elements of any type. */
#include "core/targets.h"

#include "algorithms/kind.h"
#include <inttypes.h>
#include <teff/team.h>

static teff_records records_of(const teff_view *view, teff_kind word) {
    const int64_t words = (int64_t)(view->element_size >> (word - TEFF_KIND_u8));
    return (teff_records){view->data, view->dim[0].stride * words, words};
}

static teff_status reverse(teff_view view) {
    const teff_kind word = teff_word_of(&view, &view);
    return teff_length(&view) > 1 && view.element_size
               ? teff_words_for(word)->reverse(teff_positions(&view), records_of(&view, word))
               : TEFF_OK;
}

teff_status teff_array_reverse(teff_view view) {
    TEFF_TRY(TEFF_ARRAY_BEGIN("teff_reverse", false, &view));
    return reverse(view);
}

teff_status teff_array_rotate(teff_view view, int64_t first) {
    TEFF_TRY(TEFF_ARRAY_BEGIN("teff_rotate", false, &view));
    const int64_t length = teff_length(&view);
    if (first < 0 || first > length)
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "teff_rotate: the position %" PRId64 " is outside '%s', which has %" PRId64
                         " elements",
                         first, teff_view_name(&view), length);
    if (first == 0 || first == length)
        return TEFF_OK;
    TEFF_TRY(reverse(teff_array_part(&view, 0, first, 1)));
    TEFF_TRY(reverse(teff_array_part(&view, first, length - first, 1)));
    return reverse(view);
}

TEFF_REDUCE(read_integer, i, TEFF_SUM(int64_t), value, (teff_integers, in)) {
    *value += teff_integer_at(in, i);
}

teff_status teff_array_read(teff_space space, void *integer, size_t bytes, int64_t *value) {
    return read_integer(teff_range(space, 0, 1), value,
                        (teff_integers){{integer, 1}, bytes == sizeof(int64_t)});
}

/* Read as unsigned, a negative number is the largest. */
TEFF_REDUCE(largest_narrow, i, TEFF_MAX(uint32_t), largest, (teff_strided, in)) {
    teff_max_update(largest, TEFF_ITEM(uint32_t, in, i));
}
TEFF_REDUCE(largest_wide, i, TEFF_MAX(uint64_t), largest, (teff_strided, in)) {
    teff_max_update(largest, TEFF_ITEM(uint64_t, in, i));
}

teff_status teff_array_check_within(const char *caller, teff_space space, const teff_view *integers,
                                    int64_t end) {
    const teff_integers in = teff_integers_of(integers);
    const teff_range all = teff_light_range(space, teff_length(integers));
    uint64_t wide = 0;
    uint32_t narrow = 0;
    TEFF_TRY(in.is_wide ? largest_wide(all, &wide, in.items)
                        : largest_narrow(all, &narrow, in.items));
    const int64_t worst = in.is_wide ? (int64_t)wide : (int)narrow;
    if (!all.end || (worst >= 0 && worst < end))
        return TEFF_OK;
    return teff_fail(TEFF_ERROR_ARGUMENT,
                     "%s: '%s' holds %" PRId64 ", which is outside [0, %" PRId64 ")", caller,
                     teff_view_name(integers), worst, end);
}

teff_status teff_array_launch_gather(const teff_view *to, const teff_view *from,
                                     const teff_view *positions) {
    const teff_kind word = teff_word_of(to, from);
    return to->element_size
               ? teff_words_for(word)->gather(teff_positions(to), records_of(to, word),
                                              records_of(from, word), teff_integers_of(positions))
               : TEFF_OK;
}

/* On a GPU, checking and moving a few words together saves a launch and a wait. */
static teff_status gather_if_few(const teff_view *to, const teff_view *from,
                                 const teff_view *positions, bool *done) {
    enum { FEW_WORDS = 4096 };
    teff_space space = to->head.space;
    const teff_kind word = teff_word_of(to, from);
    const teff_records target = records_of(to, word);
    if (space->backend->is_host || !target.words || teff_length(to) > FEW_WORDS / target.words)
        return TEFF_OK;
    return teff_words_for(word)->gather_few(
        teff_league(space, 1, .team_size = space->limits.lanes), done, target,
        records_of(from, word), teff_integers_of(positions), teff_length(to), teff_length(from));
}

teff_status teff_array_gather(teff_view to, teff_view from, teff_view positions) {
    static const char caller[] = "teff_gather";
    TEFF_TRY(TEFF_ARRAY_BEGIN(caller, true, &to, &from, &positions));
    TEFF_TRY(teff_array_check_lengths(caller, &to, &positions));
    TEFF_TRY(teff_array_check_apart(caller, &to, &from));
    TEFF_TRY(teff_array_check_apart(caller, &to, &positions));
    bool done = false;
    TEFF_TRY(gather_if_few(&to, &from, &positions, &done));
    if (done)
        return TEFF_OK;
    TEFF_TRY(teff_array_check_within(caller, to.head.space, &positions, teff_length(&from)));
    return teff_array_launch_gather(&to, &from, &positions);
}
