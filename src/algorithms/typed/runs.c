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
    int listed = 0;
    for (int64_t k = first; k < count; k++) {
        begins[listed] = (uint8_t)k;
        listed += !SAME(keys[(k - 1) * stride], keys[k * stride]);
    }
    return listed;
}

TEFF_WIDEST_VECTORS static int list_begins(teff_strided keys, int64_t first, int count,
                                           uint8_t *begins, teff_strided to, int64_t place) {
    const int leads = first == 0;
    uint8_t *const rest = begins ? begins + leads : NULL;
    if (begins)
        begins[0] = 0;
    const int listed =
        leads + (keys.stride == 1
                     ? list_with_stride(&ITEM(keys, first), 1, leads, count, rest)
                     : list_with_stride(&ITEM(keys, first), keys.stride, leads, count, rest));
    for (int k = 0; begins && to.data && k < listed; k++)
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): that many are listed
        ITEM(to, place + k) = ITEM(keys, first + begins[k]);
    return listed;
}

static teff_range strips_of(teff_range all) {
    return teff_range(all.space, 0, divide_up(all.end, STRIP), .chunk = all.chunk);
}

TEFF_SCAN(TEFF_HOST_ONLY(unique_strips), s, TEFF_SUM(int64_t), kept, final, (teff_strided, to),
          (teff_strided, from), (int64_t, length)) {
    uint8_t begins[STRIP + 1];
    *kept += list_begins(from, s * STRIP, (int)min64(STRIP, length - s * STRIP),
                         final ? begins : NULL, to, *kept);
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
    return all.space->backend->is_host ? unique_strips(strips_of(all), kept, to, from, all.end)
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

typedef struct summing {
    teff_runs r;
    teff_strided to, values;
    int64_t length;
} summing;

TEFF_SCAN(TEFF_HOST_ONLY(sum_strips), s, along_runs, total, final, (summing, job),
          (teff_lister *, list)) {
    const int64_t first = s * STRIP, end = min64(first + STRIP, job.length);
    const bool writes = final && job.r.to.data;
    uint8_t begins[STRIP + 1];
    const int listed = list(job.r.keys, first, (int)(end - first), begins,
                            writes ? job.r.to : (teff_strided){NULL, 0}, total->runs);
    element sum = total->sum;
    int64_t i = first;
    if (writes && listed > STRIP / 16) { /* short runs would be mispredicted */
        bool is_begin[STRIP] = {false};
        for (int k = 0; k < listed; k++)
            is_begin[begins[k]] = true;
        for (int64_t run = total->runs - 1; i < first + begins[listed - 1]; i++) {
            if (run >= 0)
                ITEM(job.to, run) = sum;
            run += is_begin[i - first];
            const element kept[] = {sum, 0};
            ITEM(job.to, run) = sum = (element)(kept[is_begin[i - first]] + ITEM(job.values, i));
        }
    } else {
        for (int k = 0; writes && k < listed; k++, sum = 0) {
            for (; i < first + begins[k]; i++)
                sum = (element)(sum + ITEM(job.values, i));
            if (i > 0)
                ITEM(job.to, total->runs + k - 1) = sum;
        }
    }
    sum = listed ? 0 : sum;
    for (i = listed ? first + begins[listed - 1] : first; i < end; i++)
        sum = (element)(sum + ITEM(job.values, i));
    *total = (run_total){total->runs + listed, sum};
    if (writes && end == job.length)
        ITEM(job.to, total->runs - 1) = sum;
}

/* Whether key i begins a run. If so and if `writes`, it is copied to `place`. */
#define DEFINE_BEGINS(name, K)                                                         \
    TEFF_INLINE bool name(const teff_runs *r, int64_t i, bool writes, int64_t place) { \
        const K key = TEFF_ITEM(K, r->keys, i);                                        \
        const bool begins = (i == 0) | !SAME(TEFF_ITEM(K, r->keys, i - (i > 0)), key); \
        if (begins && writes)                                                          \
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

TEFF_INLINE bool begins_any(const teff_runs *r, int64_t i, bool writes, int64_t place) {
    switch (r->kind) {
    case TEFF_KIND_u8: return begins_u8(r, i, writes, place);
    case TEFF_KIND_u16: return begins_u16(r, i, writes, place);
    case TEFF_KIND_u64: return begins_u64(r, i, writes, place);
    case TEFF_KIND_u128: return begins_u128(r, i, writes, place);
    case TEFF_KIND_f32: return begins_f32(r, i, writes, place);
    default: return begins_f64(r, i, writes, place);
    }
}

#define DEFINE_SUM_BY_KEY(name, begins_run)                                \
    TEFF_SCAN(KERNEL(name), i, along_runs, total, final, (summing, job)) { \
        const bool writes = final && job.r.to.data;                        \
        const element value = ITEM(job.values, i);                         \
        const bool begins = begins_run(&job.r, i, writes, total->runs);    \
        if (writes && begins && i > 0)                                     \
            ITEM(job.to, total->runs - 1) = total->sum;                    \
        total->sum = (element)((begins ? 0 : total->sum) + value);         \
        total->runs += begins;                                             \
        if (writes && i == job.length - 1)                                 \
            ITEM(job.to, total->runs - 1) = total->sum;                    \
    }
DEFINE_SUM_BY_KEY(sum_by_u32, begins_u32)
DEFINE_SUM_BY_KEY(sum_by_other, begins_any)

static teff_status sum_runs(teff_range all, int64_t *runs, teff_runs r, teff_strided to,
                            teff_strided values) {
    const summing job = {r, to, values, all.end};
    run_total total;
    TEFF_TRY(all.space->backend->is_host
                 ? sum_strips(strips_of(all), &total, job, teff_runs_for(r.kind)->list_begins)
                 : (r.kind == TEFF_KIND_u32 ? sum_by_u32 : sum_by_other)(all, &total, job));
    *runs = total.runs;
    return TEFF_OK;
}

const teff_run_routines OF_KIND(teff_runs_) = {list_begins, unique, sum_runs};
