/* The kernels on runs of equal keys. A GPU takes an element at a time. A CPU takes a strip, in
 * which it first lists where runs begin, so that long runs are passed over with vectors. */
#include "algorithms/typed/element.h"
#include "core/arithmetic.h"

enum { STRIP = 256 };

TEFF_INLINE int list_with_stride(const element *keys, int64_t stride, int first, int count,
                                 uint8_t *begins) {
    int differ = 0;
    for (int64_t k = first; k < count; k++)
        differ += !SAME(keys[(k - 1) * stride], keys[k * stride]);
    if (!differ || !begins)
        return differ;
    if (differ == count - first) {
        for (int k = 0; k < differ; k++)
            begins[k] = (uint8_t)(first + k);
        return differ;
    }
    uint8_t is_begin[STRIP] = {};
    for (int64_t k = first; k < count; k++)
        is_begin[k] = !SAME(keys[(k - 1) * stride], keys[k * stride]);
    for (int word = 0; word < count; word += TEFF_HOST_STRIP)
        for (uint64_t bits = teff_bits_of_flags(is_begin + word); bits; bits &= bits - 1)
            *begins++ = (uint8_t)(word + __builtin_ctzll(bits));
    return differ;
}

TEFF_WIDEST_VECTORS static int list_begins(teff_strided keys, int64_t first, int count,
                                           uint8_t *begins, teff_strided to, int64_t place) {
    const int leads = first == 0;
    uint8_t *const rest = begins ? begins + leads : nullptr;
    if (begins)
        begins[0] = 0;
    const int listed =
        leads + (keys.stride == 1
                     ? list_with_stride(&ITEM(keys, first), 1, leads, count, rest)
                     : list_with_stride(&ITEM(keys, first), keys.stride, leads, count, rest));
    if (!begins || !to.data)
        return listed;
    if (listed == count && keys.stride == 1 && to.stride == 1) {
        __builtin_memmove(&ITEM(to, place), &ITEM(keys, first), (size_t)count * sizeof(element));
        return listed;
    }
    for (int k = 0; k < listed; k++)
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): that many are listed
        ITEM(to, place + k) = ITEM(keys, first + begins[k]);
    return listed;
}

TEFF_SCAN(TEFF_HOST_ONLY(unique_strips), s, TEFF_SUM(int64_t), kept, final, (teff_strided, to),
          (teff_strided, from), (int64_t, length)) {
    uint8_t begins[STRIP];
    *kept += list_begins(from, s * STRIP, (int)min64(STRIP, length - s * STRIP),
                         final ? begins : nullptr, to, *kept);
}

TEFF_SCAN(KERNEL(unique_items), i, TEFF_SUM(int64_t), kept, final, (teff_strided, to),
          (teff_strided, from)) {
    const element x = ITEM(from, i);
    const bool begins = (i == 0) | !SAME(ITEM(from, i - (i > 0)), x);
    if (final && begins)
        ITEM(to, *kept) = x;
    *kept += begins;
}

static teff_status unique(teff_range all, int64_t *kept, teff_strided to, teff_strided from) {
    return all.space->backend->is_host
               ? unique_strips(teff_strips_of(all, STRIP), kept, to, from, all.end)
               : unique_items(all, kept, to, from);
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

/* No grouping changes a sum of integers, which lets a brief scan take one pass. */
#define ALONG_RUNS \
    (run_total, along_runs_teff_init, along_runs_teff_join, TEFF_OP_JOIN, !IS_FLOATING, 0)

typedef struct summing {
    teff_runs r;
    teff_strided to, values;
    int64_t length;
} summing;

/* Writes the sum of each run that ends where one of the strip's begins, with no branch on a run's
 * length. Integers wrap, so their sums are differences of one running sum. */
TEFF_INLINE void sum_short_runs(const summing *job, int64_t first, const uint8_t *begins,
                                int listed, run_total total) {
    bool is_begin[STRIP] = {false};
    for (int k = 0; IS_FLOATING && k < listed; k++)
        is_begin[begins[k]] = true;
    element before[STRIP], sum = total.sum, taken = 0;
    for (int k = 0, last = begins[listed - 1]; k <= last; k++) {
        const element kept[] = {sum, 0};
        before[k] = sum;
        sum = (element)(kept[IS_FLOATING && is_begin[k]] + ITEM(job->values, first + k));
    }
    for (int k = first == 0; k < listed; k++) {
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): begins are in order
        ITEM(job->to, total.runs + k - 1) = (element)(before[begins[k]] - taken);
        taken = IS_FLOATING ? 0 : before[begins[k]];
    }
}

TEFF_INLINE void sum_strip(const summing *job, teff_lister *list, int64_t first, run_total *total,
                           bool writes) {
    const int64_t end = min64(first + STRIP, job->length);
    uint8_t begins[STRIP];
    const int listed = list(job->r.keys, first, (int)(end - first), begins,
                            writes ? job->r.to : (teff_strided){nullptr, 0}, total->runs);
    const int64_t last_run = listed ? first + begins[listed - 1] : first;
    element sum = total->sum;
    int64_t i = first;
    if (writes && listed > STRIP / 16) {
        sum_short_runs(job, first, begins, listed, *total);
    } else {
        for (int k = 0; writes && k < listed; k++, sum = 0) {
            for (; i < first + begins[k]; i++)
                sum = (element)(sum + ITEM(job->values, i));
            if (i > 0)
                ITEM(job->to, total->runs + k - 1) = sum;
        }
    }
    sum = listed ? 0 : sum;
    for (i = last_run; i < end; i++)
        sum = (element)(sum + ITEM(job->values, i));
    *total = (run_total){total->runs + listed, sum};
    if (writes && end == job->length)
        ITEM(job->to, total->runs - 1) = sum;
}

/* Each iteration takes `span` elements. */
TEFF_SCAN(TEFF_HOST_ONLY(sum_strips), s, ALONG_RUNS, total, final, (summing, job),
          (teff_lister *, list), (int64_t, span)) {
    for (int64_t first = s * span; first < min64((s + 1) * span, job.length); first += STRIP)
        sum_strip(&job, list, first, total, final && job.r.to.data);
}

/* An iteration on a GPU takes a few neighbours, which spreads the scan's cost over them. The last
 * one's are padded with its last key, and zeros. */
enum { FEW = 4 };

/* How far past `first` the k-th of its neighbours is, or the last element if that is nearer. */
TEFF_INLINE uint32_t reach(const summing *job, int64_t first, uint32_t k) {
    const uint32_t last = (uint32_t)min64(FEW - 1, job->length - 1 - first);
    return k < last ? k : last;
}

/* A bit for each of the keys from `first` on that begins a run. If `writes`, those are copied to
 * `place` and on. */
#define DEFINE_BEGINS(name, K)                                                                 \
    TEFF_INLINE unsigned name(const summing *job, int64_t first, bool writes, int64_t place) { \
        const K *const own = &TEFF_ITEM(K, job->r.keys, first);                                \
        K keys[FEW + 1];                                                                       \
        keys[0] = own[first ? -job->r.keys.stride : 0];                                        \
        for (uint32_t k = 0; k < FEW; k++)                                                     \
            keys[k + 1] = own[reach(job, first, k) * job->r.keys.stride];                      \
        unsigned begins = first == 0;                                                          \
        for (int k = 0; k < FEW; k++) {                                                        \
            begins |= (unsigned)!SAME(keys[k], keys[k + 1]) << k;                              \
            if (writes && begins >> k & 1)                                                     \
                TEFF_ITEM(K, job->r.to, place++) = keys[k + 1];                                \
        }                                                                                      \
        return begins;                                                                         \
    }

DEFINE_BEGINS(begins_u8, uint8_t)
DEFINE_BEGINS(begins_u16, uint16_t)
DEFINE_BEGINS(begins_u32, uint32_t)
DEFINE_BEGINS(begins_u64, uint64_t)
DEFINE_BEGINS(begins_u128, teff_uint128)
DEFINE_BEGINS(begins_f32, float)
DEFINE_BEGINS(begins_f64, double)

TEFF_INLINE unsigned begins_any(const summing *job, int64_t first, bool writes, int64_t place) {
    switch (job->r.kind) {
    case TEFF_KIND_u8: return begins_u8(job, first, writes, place);
    case TEFF_KIND_u16: return begins_u16(job, first, writes, place);
    case TEFF_KIND_u64: return begins_u64(job, first, writes, place);
    case TEFF_KIND_u128: return begins_u128(job, first, writes, place);
    case TEFF_KIND_f32: return begins_f32(job, first, writes, place);
    default: return begins_f64(job, first, writes, place);
    }
}

TEFF_INLINE void sum_few(const summing *job, bool has_u32_keys, int64_t first, run_total *total,
                         bool writes) {
    element values[FEW];
    const element *const own = &ITEM(job->values, first);
    for (uint32_t k = 0; k < FEW; k++) {
        const element value = own[reach(job, first, k) * job->values.stride];
        values[k] = reach(job, first, k) == k ? value : 0;
    }
    const unsigned begins = has_u32_keys ? begins_u32(job, first, writes, total->runs)
                                         : begins_any(job, first, writes, total->runs);
    for (int k = 0; k < FEW; k++) {
        const bool is_begin = begins >> k & 1;
        if (writes && is_begin && first + k > 0)
            ITEM(job->to, total->runs - 1) = total->sum;
        total->sum = (element)((is_begin ? 0 : total->sum) + values[k]);
        total->runs += is_begin;
    }
    if (writes && first + FEW >= job->length)
        ITEM(job->to, total->runs - 1) = total->sum;
}

TEFF_SCAN(KERNEL(sum_by_u32), i, along_runs, total, final, (summing, job)) {
    sum_few(&job, true, i * FEW, total, final && job.r.to.data);
}

TEFF_SCAN(KERNEL(sum_by_other), i, along_runs, total, final, (summing, job)) {
    sum_few(&job, false, i * FEW, total, final && job.r.to.data);
}

static teff_status sum_runs(teff_range all, int64_t *runs, teff_runs r, teff_strided to,
                            teff_strided values) {
    const summing job = {r, to, values, all.end};
    /* What is too short for threads is one iteration, and so one pass. */
    const int64_t span = !all.space->backend->is_host ? FEW : all.chunk ? all.chunk : STRIP;
    const teff_range spans = teff_range(all.space, 0, divide_up(all.end, span));
    run_total total;
    TEFF_TRY(all.space->backend->is_host
                 ? sum_strips(spans, &total, job, teff_runs_for(r.kind)->list_begins, span)
                 : (r.kind == TEFF_KIND_u32 ? sum_by_u32 : sum_by_other)(spans, &total, job));
    *runs = total.runs;
    return TEFF_OK;
}

const teff_run_routines OF_KIND(teff_runs_) = {list_begins, unique, sum_runs};
