/* The kernels that count values in bins. */
#include "algorithms/typed/element.h"
#include "core/arithmetic.h"

#include <string.h>
#include <teff/team.h>

#if IS_FLOATING
TEFF_INLINE double real_value(element x, code sign TEFF_UNUSED) { return (double)x; }
#else
TEFF_INLINE double real_value(element x, code sign) {
    if (sizeof x < sizeof(int64_t)) /* by way of int32_t, which AVX2 can convert */
        return (int32_t)((uint32_t)(x ^ sign) ^ 0x80000000U) + (0x1p31 - (double)sign);
    return x & sign ? -(double)(element)-x : (double)x;
}
#endif

/* The whole part is the bin, or -1 for a value in none. An inexact inverse would put a
 * whole number on a bin's edge into the bin below. */
TEFF_INLINE double place_of(const teff_binning *b, int64_t i, bool divides) {
    const double x = real_value(ITEM(b->values, i), sign_bit(b->is_signed)),
                 scaled = (x - b->low) * (double)b->bins,
                 place = divides ? scaled / (b->high - b->low) : scaled * b->inverse,
                 last = (double)(b->bins - 1);
    const bool inside = (x >= b->low) & (x < b->high);
    return inside ? place < last ? place : last : -1;
}

TEFF_INLINE int64_t bin_of(const teff_binning *b, int64_t i) {
    return (int64_t)place_of(b, i, true);
}

TEFF_FOR(KERNEL(count_in_bins), i, (teff_int_1d_sum, counts), (teff_binning, binning)) {
    const int64_t bin = bin_of(&binning, i);
    if (bin >= 0)
        teff_scatter_update(counts, 1, bin);
}

TEFF_TEAM_FOR(KERNEL(count_few_in_bins), team, (teff_integers, counts), (teff_binning, binning),
              (int64_t, length)) {
    int *const tally = teff_team_scratch(team, TEFF_FAST, int, (size_t)binning.bins);
    TEFF_THREAD_FOR(team, bin, 0, binning.bins)
        tally[bin] = 0;
    teff_team_barrier(team);
    TEFF_THREAD_FOR(team, i, 0, length) {
        const int64_t bin = bin_of(&binning, i);
        if (bin >= 0)
            teff_atomic_inc(&tally[bin]);
    }
    teff_team_barrier(team);
    TEFF_THREAD_FOR(team, bin, 0, binning.bins)
        teff_integer_set(counts, bin, tally[bin]);
}

/* A CPU finds the bins of a strip with vectors. */
enum { STRIP = 256 };

TEFF_INLINE void find_with_stride(teff_binning b, int64_t stride, int64_t first, int64_t count,
                                  int *restrict bins) {
    b.values.stride = stride;
    if (b.inverse > 0)
        for (int64_t i = 0; i < count; i++)
            bins[i] = (int)place_of(&b, first + i, false);
    else
        for (int64_t i = 0; i < count; i++)
            bins[i] = (int)place_of(&b, first + i, true);
}

TEFF_WIDEST_VECTORS static void find_bins(const teff_binning *b, int64_t first, int64_t count,
                                          int *restrict bins) {
    if (b->values.stride == 1)
        find_with_stride(*b, 1, first, count, bins);
    else
        find_with_stride(*b, b->values.stride, first, count, bins);
}

TEFF_FOR(TEFF_HOST_ONLY(count_strips), k, (teff_int_1d_sum, counts), (teff_binning, binning),
         (int64_t, begin), (int64_t, end)) {
    const int64_t first = begin + k * STRIP, count = min64(STRIP, end - first);
    int bins[STRIP];
    find_bins(&binning, first, count, bins);
    for (int64_t i = 0; i < count; i++)
        if (bins[i] >= 0)
            teff_scatter_update(counts, 1, bins[i]);
}

/* Neighbouring values count in different ways of a bin, so that equal ones do not wait for each
 * other. The first row is for the values in no bin. */
enum { WAYS = 4, PART = 16384 };
typedef struct tally {
    uint16_t count[1 + TEFF_FEW_BINS][WAYS];
} tally;
static_assert(PART <= UINT16_MAX && TEFF_FEW_VALUES <= UINT16_MAX,
              "a tally's counts must not wrap");

TEFF_INLINE void take_tally(tally *t, const teff_binning *b, int64_t first, int64_t last) {
    memset(t, 0, (size_t)(1 + b->bins) * sizeof *t->count);
    for (int bins[STRIP]; first < last; first += STRIP) {
        const int64_t count = min64(STRIP, last - first);
        find_bins(b, first, count, bins);
        for (int64_t i = count; i % WAYS; i++)
            bins[i] = -1;
        for (int64_t i = 0; i < count; i += WAYS)
#pragma GCC unroll 4
            for (int way = 0; way < WAYS; way++)
                t->count[1 + (int64_t)bins[i + way]][way]++;
    }
}

/* The product's top quarter is the sum of the four ways. */
TEFF_INLINE int count_in(const tally *t, int64_t bin) {
    uint64_t ways;
    memcpy(&ways, t->count[1 + bin], sizeof ways);
    return (int)(ways * 0x0001000100010001U >> 48);
}

TEFF_FOR(TEFF_HOST_ONLY(tally_parts), k, (teff_int_1d_sum, counts), (teff_binning, binning),
         (int64_t, begin), (int64_t, end)) {
    tally t;
    take_tally(&t, &binning, begin + k * PART, min64(begin + (k + 1) * PART, end));
    for (int64_t bin = 0; bin < binning.bins; bin++)
        teff_scatter_update(counts, count_in(&t, bin), bin);
}

TEFF_FOR(TEFF_HOST_ONLY(tally_all), only, (teff_integers, counts), (teff_binning, binning),
         (int64_t, length)) {
    tally t;
    take_tally(&t, &binning, 0, length);
    for (int64_t bin = 0; bin < binning.bins; bin++)
        teff_integer_set(counts, bin, count_in(&t, bin));
}

static teff_status add_to_bins(teff_range range, teff_int_1d_sum counts, teff_binning binning) {
    if (!range.space->backend->is_host || binning.bins > INT_MAX)
        return count_in_bins(range, counts, binning);
    if (binning.bins > TEFF_FEW_BINS)
        return count_strips(teff_strips_of(range, STRIP), counts, binning, range.begin, range.end);
    return tally_parts(teff_strips_of(range, PART), counts, binning, range.begin, range.end);
}

static teff_status count_few(teff_space space, teff_integers counts, teff_binning binning,
                             int64_t length) {
    if (space->backend->is_host)
        return tally_all(teff_range(space, 0, 1), counts, binning, length);
    return count_few_in_bins(teff_league(space, 1, .team_size = space->limits.lanes,
                                         .team_scratch = {(size_t)binning.bins * sizeof(int)}),
                             counts, binning, length);
}

const teff_bin_routines OF_KIND(teff_bins_) = {add_to_bins, count_few};
