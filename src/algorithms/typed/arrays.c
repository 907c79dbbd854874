/* The kernels that compare or add elements. */
#include "algorithms/typed/element.h"

#define SAME(a, b) TEFF_BY_TYPE(TEFF_REAL_TYPES, teff_same_, a)(a, b)
#define BEFORE(a, b) TEFF_BY_TYPE(TEFF_REAL_TYPES, teff_before_, a)(a, b)

/* turned(x, turn_for(...)) is an element that compares as x does, or the other way round. */
#if IS_FLOATING
static element turn_for(bool is_signed TEFF_UNUSED, bool backward) { return backward ? -1 : 1; }
TEFF_INLINE element turned(element x, element turn) { return x * turn; }
TEFF_INLINE double real_value(element x, code sign TEFF_UNUSED) { return (double)x; }
#else
static element turn_for(bool is_signed, bool backward) {
    return (element)(backward ? ~sign_bit(is_signed) : sign_bit(is_signed));
}
TEFF_INLINE element turned(element x, element turn) { return x ^ turn; }
TEFF_INLINE double real_value(element x, code sign) {
    if (sizeof x < sizeof(int64_t))
        return (double)((int64_t)(x ^ sign) - (int64_t)sign);
    return x & sign ? -(double)(element)-x : (double)x;
}
#endif

TEFF_REDUCE(KERNEL(first_equal), i, TEFF_MIN(int64_t), first, (teff_strided, in),
            (element, value)) {
    teff_min_update(first, SAME(ITEM(in, i), value) ? i : INT64_MAX);
}

TEFF_REDUCE(KERNEL(first_difference), i, TEFF_MIN(int64_t), first, (teff_strided, a),
            (teff_strided, b)) {
    teff_min_update(first, SAME(ITEM(a, i), ITEM(b, i)) ? INT64_MAX : i);
}

TEFF_REDUCE(KERNEL(first_descent), i, TEFF_MIN(int64_t), first, (teff_strided, a),
            (teff_strided, next), (element, turn)) {
    teff_min_update(first,
                    BEFORE(turned(ITEM(next, i), turn), turned(ITEM(a, i), turn)) ? i : INT64_MAX);
}

TEFF_REDUCE(KERNEL(count_equal), i, TEFF_SUM(int64_t), count, (teff_strided, in),
            (element, value)) {
    *count += SAME(ITEM(in, i), value);
}

TEFF_REDUCE(KERNEL(least_element), i, TEFF_MINLOC(element), least, (teff_strided, in),
            (element, turn)) {
    const element x = turned(ITEM(in, i), turn);
    if (__builtin_expect(x <= least->value, 0))
        teff_minloc_update(least, x, i);
}

static element value_in(const teff_query *query) {
    element value;
    __builtin_memcpy(&value, query->value, sizeof value);
    return value;
}

static teff_status find_value(teff_range range, int64_t *first, const void *query) {
    return first_equal(range, first, ((const teff_query *)query)->in, value_in(query));
}

static teff_status find_difference(teff_range range, int64_t *first, const void *query) {
    const teff_query *const q = query;
    return first_difference(range, first, q->in, q->other);
}

static teff_status find_descent(teff_range range, int64_t *first, const void *query) {
    const teff_query *const q = query;
    return first_descent(range, first, q->in, q->other, turn_for(q->is_signed, false));
}

static teff_status count(teff_range range, int64_t *result, const teff_query *query) {
    return count_equal(range, result, query->in, value_in(query));
}

static teff_status extreme(teff_range range, int64_t *position, const teff_query *query,
                           bool greatest) {
    TEFF_VALUE(TEFF_MINLOC(element)) found;
    TEFF_TRY(least_element(range, &found, query->in, turn_for(query->is_signed, greatest)));
    *position = found.index;
    return TEFF_OK;
}

TEFF_SCAN(KERNEL(prefix_sums), i, TEFF_SUM(element), sum, final, (teff_strided, to),
          (teff_strided, from), (bool, inclusive)) {
    const element before = *sum;
    *sum = (element)(before + ITEM(from, i));
    if (final)
        ITEM(to, i) = inclusive ? *sum : before;
}

static teff_status scan(teff_range range, teff_strided to, teff_strided from, bool inclusive) {
    return prefix_sums(range, NULL, to, from, inclusive);
}

TEFF_SCAN(KERNEL(keep_unique), i, TEFF_SUM(int64_t), kept, final, (teff_strided, to),
          (teff_strided, from)) {
    const element x = ITEM(from, i);
    const bool is_first = (i == 0) | !SAME(ITEM(from, i - (i > 0)), x);
    element spare, *place;
    if (final && (place = teff_destination(is_first, i, *kept, to, (teff_strided){NULL, 0},
                                           sizeof x, &spare)))
        *place = x;
    *kept += is_first;
}

/* How many runs have begun, and the sum of the last. */
typedef struct run_total {
    int64_t runs;
    element sum;
} run_total;

TEFF_REDUCER(along_runs, run_total, into, next, {0, 0}) {
    into->sum = next->runs ? next->sum : (element)(into->sum + next->sum);
    into->runs += next->runs;
}

/* Whether key i begins a run, in which case it is copied to `place`, unless that is negative. */
#define DEFINE_BEGINS(name, K)                                                         \
    TEFF_INLINE bool name(const teff_runs *r, int64_t i, int64_t place) {              \
        const K key = TEFF_ITEM(K, r->keys, i);                                        \
        const bool begins = (i == 0) | !SAME(TEFF_ITEM(K, r->keys, i - (i > 0)), key); \
        if (begins && place >= 0)                                                      \
            TEFF_ITEM(K, r->to, place) = key;                                          \
        return begins;                                                                 \
    }
DEFINE_BEGINS(begins_u8, uint8_t)
DEFINE_BEGINS(begins_u16, uint16_t)
DEFINE_BEGINS(begins_u32, uint32_t)
DEFINE_BEGINS(begins_u64, uint64_t)
DEFINE_BEGINS(begins_u128, teff_uint128)
DEFINE_BEGINS(begins_f32, float)
DEFINE_BEGINS(begins_f64, double)
#ifdef TEFF_DEVICE_PASS
#define begins_long_double(...) false /* teff_number_of refuses it */
#else
DEFINE_BEGINS(begins_long_double, long double)
#endif

TEFF_INLINE bool begins_run(const teff_runs *r, int64_t i, int64_t place) {
    /* The usual keys are tested first, so that compilers give each a loop of its own. */
    if (__builtin_expect(r->kind == TEFF_KIND_u32, 1))
        return begins_u32(r, i, place);
    if (__builtin_expect(r->kind == TEFF_KIND_u64, 1))
        return begins_u64(r, i, place);
    return r->kind == TEFF_KIND_u8     ? begins_u8(r, i, place)
           : r->kind == TEFF_KIND_u16  ? begins_u16(r, i, place)
           : r->kind == TEFF_KIND_u128 ? begins_u128(r, i, place)
           : r->kind == TEFF_KIND_f32  ? begins_f32(r, i, place)
           : r->kind == TEFF_KIND_f64  ? begins_f64(r, i, place)
                                       : begins_long_double(r, i, place);
}

TEFF_SCAN(KERNEL(sum_by_key), i, along_runs, total, final, (teff_runs, r), (teff_strided, to),
          (teff_strided, values), (int64_t, last)) {
    const bool writes = final && r.to.data;
    const element value = ITEM(values, i);
    const bool begins = begins_run(&r, i, writes ? total->runs : -1);
    if (writes && begins && i > 0)
        ITEM(to, total->runs - 1) = total->sum;
    total->sum = begins ? value : (element)(total->sum + value);
    total->runs += begins;
    if (writes && i == last)
        ITEM(to, total->runs - 1) = total->sum;
}

static teff_status sum_runs(teff_range range, int64_t *runs, teff_runs r, teff_strided to,
                            teff_strided values) {
    run_total total;
    TEFF_TRY(sum_by_key(range, &total, r, to, values, range.end - 1));
    *runs = total.runs;
    return TEFF_OK;
}

/* It divides, as a reciprocal would put a whole number on a bin's edge into the bin below. */
TEFF_FOR(KERNEL(count_in_bins), i, (teff_int_1d_sum, counts), (teff_strided, in), (code, sign),
         (double, low), (double, high)) {
    const int64_t bins = counts.target.dim[0].extent;
    const double x = real_value(ITEM(in, i), sign);
    if (x >= low && x < high) {
        const int64_t bin = (int64_t)((x - low) * (double)bins / (high - low));
        teff_scatter_update(counts, 1, bin < bins ? bin : bins - 1);
    }
}

static teff_status histogram(teff_range range, teff_int_1d_sum counts, const teff_query *query,
                             double low, double high) {
    return count_in_bins(range, counts, query->in, sign_bit(query->is_signed), low, high);
}

const teff_array_routines OF_KIND(teff_arrays_) = {find_value,  find_difference, find_descent,
                                                   count,       extreme,         scan,
                                                   keep_unique, sum_runs,        histogram};
