/* The routines that keep some elements. */
#include "algorithms/kind.h"

/* Copies the matches to the start of `to`, or else the others, and counts them. */
static teff_status select_into(const teff_view *to, const teff_view *from, teff_search how,
                               int64_t *count, teff_runner *run, const void *context) {
    teff_space space = to->head.space;
    teff_selection s = {how, teff_range(space, 0, teff_length(from)), count, teff_strided_of(from),
                        teff_strided_of(to)};
    if (space->backend->is_host || from->element_size <= TEFF_SELECT_COPIED_BYTES ||
        how == TEFF_SEARCH_PARTITION)
        return run(&s, context);
    TEFF_SCOPED const teff_view positions =
        teff_array_temporary(space, min64(teff_length(to), teff_length(from)), sizeof(int64_t));
    if (!positions.head.space)
        return teff_last_failure();
    s.to = teff_strided_of(&positions);
    TEFF_TRY(run(&s, context));
    const teff_view filled = teff_array_part(to, 0, *count, 1);
    TEFF_TRY(teff_array_launch_gather(&filled, from, &positions));
    return teff_fence(space);
}

int64_t teff_array_copy_if(teff_view to, teff_view from, teff_runner *run, const void *context) {
    static const char caller[] = "teff_copy_if";
    if (TEFF_ARRAY_BEGIN(caller, true, &to, &from) || teff_array_check_apart(caller, &to, &from))
        return -1;
    int64_t count;
    const teff_selection s = {TEFF_SEARCH_COUNT,
                              teff_range(to.head.space, 0, teff_length(&from)),
                              &count,
                              teff_strided_of(&from),
                              {}};
    if (teff_length(&to) < teff_length(&from) &&
        (run(&s, context) || teff_array_check_room(caller, &to, count)))
        return -1;
    return select_into(&to, &from, TEFF_SEARCH_KEEP, &count, run, context) ? -1 : count;
}

/* Where to gather the elements that are kept. One thread can close the gaps in place. */
static teff_view room_to_keep(const teff_view *view, bool only_removes, teff_small_room *small) {
    if (only_removes && view->head.space->concurrency == 1)
        return teff_array_part(view, 0, teff_length(view), 1);
    return teff_array_room(view->head.space, teff_length(view), view->element_size, small);
}

/* On the host it waits, since the part may be on the stack. */
static teff_status put_back(const teff_view *view, int64_t first, teff_view part) {
    teff_space space = view->head.space;
    TEFF_TRY(teff_view_submit(space, teff_array_part(view, first, teff_length(&part), 1), part));
    return space->backend->is_host ? teff_fence(space) : TEFF_OK;
}

int64_t teff_array_partition(teff_view view, bool remove, teff_runner *run, const void *context) {
    if (TEFF_ARRAY_BEGIN(remove ? "teff_remove_if" : "teff_partition", true, &view))
        return -1;
    teff_small_room small;
    TEFF_SCOPED const teff_view room = room_to_keep(&view, remove, &small);
    if (!room.head.space)
        return -1;
    const int64_t length = teff_length(&view);
    int64_t first;
    if (select_into(&room, &view, remove ? TEFF_SEARCH_DROP : TEFF_SEARCH_PARTITION, &first, run,
                    context) ||
        put_back(&view, 0, teff_array_part(&room, 0, first, 1)))
        return -1;
    return !remove && put_back(&view, first, teff_array_part(&room, length - 1, length - first, -1))
               ? -1
               : first;
}

int64_t teff_array_unique(teff_view view, teff_type type) {
    teff_number number;
    if (TEFF_ARRAY_BEGIN("teff_unique", true, &view) ||
        teff_number_of("teff_unique", view.head.space, &view, type, &number))
        return -1;
    teff_small_room small;
    TEFF_SCOPED const teff_view room = room_to_keep(&view, true, &small);
    int64_t kept;
    return !room.head.space ||
                   teff_runs_for(number.kind)
                       ->unique(teff_positions(&view), &kept, teff_strided_of(&room),
                                teff_strided_of(&view)) ||
                   (kept < teff_length(&view) &&
                    put_back(&view, 0, teff_array_part(&room, 0, kept, 1)))
               ? -1
               : kept;
}
