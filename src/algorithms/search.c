/* The routines that only read. */
#include "algorithms/kind.h"

int64_t teff_array_search(teff_search how, teff_view view, teff_type type, const void *value) {
    static const char *const names[] = {"teff_find", "teff_count", "teff_min_element",
                                        "teff_max_element"};
    teff_number number;
    if (TEFF_ARRAY_BEGIN(names[how], true, &view) ||
        teff_number_of(names[how], view.head.space, &view, type, &number))
        return -1;
    const teff_array_routines *const typed = teff_arrays_for(number.kind);
    const teff_query query = {
        .in = teff_strided_of(&view), .value = value, .is_signed = number.is_signed};
    const teff_range all = teff_positions(&view);
    int64_t result;
    return (how == TEFF_SEARCH_FIND ? teff_array_find(all, typed->find_value, &query, &result)
            : how == TEFF_SEARCH_COUNT
                ? typed->count(all, &result, &query)
                : typed->extreme(all, &result, &query, how == TEFF_SEARCH_MAX))
               ? -1
               : result;
}

typedef struct test {
    teff_search how;
    teff_strided in;
    teff_runner *run;
    const void *context;
} test;

static teff_status apply(teff_range range, void *result, const test *t) {
    range.chunk = 0; /* the predicate may be slow */
    return t->run(&(teff_selection){.how = t->how, .range = range, .result = result, .from = t->in},
                  t->context);
}

static teff_status find(teff_range range, uint32_t *mark, const void *t) {
    return apply(range, mark, t);
}

int64_t teff_array_search_if(teff_search how, teff_view view, teff_runner *run,
                             const void *context) {
    if (TEFF_ARRAY_BEGIN(how == TEFF_SEARCH_FIND ? "teff_find_if" : "teff_count_if", true, &view))
        return -1;
    const test t = {how, teff_strided_of(&view), run, context};
    int64_t result;
    return (how == TEFF_SEARCH_FIND ? teff_array_find(teff_positions(&view), find, &t, &result)
                                    : apply(teff_positions(&view), &result, &t))
               ? -1
               : result;
}

static bool has_none(const teff_view *a, const teff_view *b, teff_number number,
                     teff_finder *finder) {
    const teff_query query = {teff_strided_of(a), teff_strided_of(b), nullptr, number.is_signed};
    int64_t first;
    return !teff_array_find(teff_positions(b), finder, &query, &first) && first < 0;
}

bool teff_array_equal(teff_view a, teff_view b, teff_type type) {
    teff_number number;
    if (TEFF_ARRAY_BEGIN("teff_equal", true, &a, &b) ||
        teff_number_of("teff_equal", a.head.space, &a, type, &number))
        return false;
    b.head.space = a.head.space;
    return teff_length(&a) == teff_length(&b) &&
           has_none(&a, &b, number, teff_arrays_for(number.kind)->find_difference);
}

bool teff_array_is_sorted(teff_view view, teff_type type) {
    teff_number number;
    if (TEFF_ARRAY_BEGIN("teff_is_sorted", true, &view) ||
        teff_number_of("teff_is_sorted", view.head.space, &view, type, &number))
        return false;
    const teff_view next =
        teff_array_part(&view, 1, teff_length(&view) - (teff_length(&view) > 0), 1);
    return has_none(&view, &next, number, teff_arrays_for(number.kind)->find_descent);
}
