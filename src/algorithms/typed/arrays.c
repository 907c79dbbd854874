/* The kernels that compare or add elements. */
#include "algorithms/typed/element.h"
#include "core/arithmetic.h"

#define BEFORE(a, b) TEFF_BY_TYPE(TEFF_REAL_TYPES, teff_before_, a)(a, b)

/* turned(x, turn_for(...)) is an element that compares as x does, or the other way round. */
#if IS_FLOATING
static element turn_for(bool is_signed TEFF_UNUSED, bool backward) { return backward ? -1 : 1; }
TEFF_INLINE element turned(element x, element turn) { return x * turn; }
#else
static element turn_for(bool is_signed, bool backward) {
    return (element)(backward ? ~sign_bit(is_signed) : sign_bit(is_signed));
}
TEFF_INLINE element turned(element x, element turn) { return x ^ turn; }
#endif

TEFF_REDUCE(KERNEL(first_equal), i, TEFF_MIN(uint32_t), first, (teff_strided, in),
            (element, value)) {
    teff_min_update(first, teff_mark(SAME(ITEM(in, i), value), i));
}

TEFF_REDUCE(KERNEL(first_difference), i, TEFF_MIN(uint32_t), first, (teff_strided, a),
            (teff_strided, b)) {
    teff_min_update(first, teff_mark(!SAME(ITEM(a, i), ITEM(b, i)), i));
}

TEFF_REDUCE(KERNEL(first_descent), i, TEFF_MIN(uint32_t), first, (teff_strided, a),
            (teff_strided, next), (element, turn)) {
    teff_min_update(first,
                    teff_mark(BEFORE(turned(ITEM(next, i), turn), turned(ITEM(a, i), turn)), i));
}

TEFF_REDUCE(KERNEL(count_equal), i, TEFF_SUM(int64_t), count, (teff_strided, in),
            (element, value)) {
    *count += ITEM(in, i) == value;
}

#if IS_FLOATING
TEFF_REDUCE(KERNEL(count_nan), i, TEFF_SUM(int64_t), count, (teff_strided, in)) {
    *count += __builtin_isnan(ITEM(in, i)) != 0;
}
#endif

TEFF_REDUCE(KERNEL(least_element), i, TEFF_MINLOC(element), least, (teff_strided, in),
            (element, turn)) {
    const element x = turned(ITEM(in, i), turn);
    if (__builtin_expect(x <= least->value, 0))
        teff_minloc_update(least, x, i);
}

/* A CPU first looks, with vectors, for whether a strip has any candidate. */
enum { STRIP = 128 };

TEFF_INLINE int place_of_least(const element *strip, element turn) {
    code least = (code) ~(code)0, place = STRIP;
    for (int k = 0; k < STRIP; k++) {
        const code own = code_of(turned(strip[k], turn), 0);
        least = own < least ? own : least;
    }
    for (code k = 0; k < (code)STRIP; k++) {
        const code own = code_of(turned(strip[k], turn), 0) == least ? k : STRIP;
        place = own < place ? own : place;
    }
    return (int)place;
}

TEFF_REDUCE(TEFF_HOST_ONLY(least_in_strips), k, TEFF_MINLOC(element), least, (teff_strided, in),
            (element, turn), (int64_t, length)) {
    const int64_t first = k * STRIP, last = min64(first + STRIP, length);
    const element best = least->value;
    if (in.stride != 1 || last - first < STRIP) {
        for (int64_t i = first; i < last; i++)
            if (__builtin_expect(turned(ITEM(in, i), turn) < least->value || least->index < 0, 0))
                teff_minloc_update(least, turned(ITEM(in, i), turn), i);
        return;
    }
    const element *const strip = &ITEM(in, first);
    code any = least->index < 0;
    for (int i = 0; i < STRIP; i++)
        any |= turned(strip[i], turn) < best;
    if (any) {
        const int place = place_of_least(strip, turn);
        teff_minloc_update(least, turned(strip[place], turn), first + place);
    }
}

static element value_in(const teff_query *query) {
    element value;
    __builtin_memcpy(&value, query->value, sizeof value);
    return value;
}

static teff_status find_value(teff_range range, uint32_t *first, const void *query) {
    return first_equal(range, first, ((const teff_query *)query)->in, value_in(query));
}

static teff_status find_difference(teff_range range, uint32_t *first, const void *query) {
    const teff_query *const q = query;
    return first_difference(range, first, q->in, q->other);
}

static teff_status find_descent(teff_range range, uint32_t *first, const void *query) {
    const teff_query *const q = query;
    return first_descent(range, first, q->in, q->other, turn_for(q->is_signed, false));
}

static teff_status count(teff_range range, int64_t *result, const teff_query *query) {
#if IS_FLOATING
    if (__builtin_isnan(value_in(query)))
        return count_nan(range, result, query->in);
#endif
    return count_equal(range, result, query->in, value_in(query));
}

static teff_status extreme(teff_range range, int64_t *position, const teff_query *query,
                           bool greatest) {
    TEFF_VALUE(TEFF_MINLOC(element)) found;
    const element turn = turn_for(query->is_signed, greatest);
    TEFF_TRY(range.space->backend->is_host
                 ? least_in_strips(teff_strips_of(range, STRIP), &found, query->in, turn, range.end)
                 : least_element(range, &found, query->in, turn));
    *position = found.index;
    return TEFF_OK;
}

/* Returns what goes in the element's place. */
TEFF_INLINE element add_next(element *sum, element next, bool inclusive) {
    const element before = *sum;
    *sum = (element)(before + next);
    return inclusive ? *sum : before;
}

TEFF_SCAN(KERNEL(prefix_sums), i, TEFF_SUM(element), sum, final, (teff_strided, to),
          (teff_strided, from), (bool, inclusive)) {
    const element result = add_next(sum, ITEM(from, i), inclusive);
    if (final)
        ITEM(to, i) = result;
}

/* On a CPU, stepping by two strides would be half of the work. */
TEFF_SCAN(TEFF_HOST_ONLY(dense_prefix_sums), i, TEFF_SUM(element), sum, final, (element *, to),
          (const element *, from), (bool, inclusive)) {
    const element result = add_next(sum, from[i], inclusive);
    if (final)
        to[i] = result;
}

static teff_status scan(teff_range range, teff_strided to, teff_strided from, bool inclusive) {
    return range.space->backend->is_host && to.stride == 1 && from.stride == 1
               ? dense_prefix_sums(range, nullptr, to.data, from.data, inclusive)
               : prefix_sums(range, nullptr, to, from, inclusive);
}

const teff_array_routines OF_KIND(teff_arrays_) = {find_value, find_difference, find_descent,
                                                   count,      extreme,         scan};
