/* The radix sort of the CPU. All threads split the keys by their leading bits, and each part is
 * then sorted by one thread, in its cache. Digits are taken from a key's distance above the least,
 * so bits that all keys share cost nothing. */
#include "algorithms/typed/element.h"
#include "core/arithmetic.h"
#include <stdlib.h>
#include <string.h>

enum {
    SHORT_RUN = 24,   /* is sorted by insertion */
    CACHED_BITS = 11, /* the counters of a digit in cache fit the first level */
    SPLIT_BITS = 10,  /* more streams of stores would thrash it */
    SPLIT_PARTS = 1 << SPLIT_BITS,
    CACHED_KEYS = 1 << 17, /* fit the second level, with their spare room */
    KEYS_PER_THREAD = 4096 /* fewer do not pay for a thread's counters */
};

/* Items that are `here`, with as much room `there`. */
typedef struct pile {
    teff_pairs here, there;
    int64_t count;
    size_t value_size;
    code sign;
    bool is_home; /* they are to end here, not there */
} pile;

typedef struct digit {
    code least;
    int shift;
    unsigned mask;
} digit;

TEFF_INLINE code code_at(const pile *p, int64_t i) {
    return code_of(((const element *)p->here.keys)[i], p->sign);
}

TEFF_INLINE unsigned digit_of(code c, digit d) {
    return (unsigned)((code)(c - d.least) >> d.shift) & d.mask;
}

static int bits_in(teff_uint128 x) {
    return x >> 64 ? 128 - __builtin_clzl((uint64_t)(x >> 64))
           : x     ? 64 - __builtin_clzl((uint64_t)x)
                   : 0;
}

static teff_pairs advanced(teff_pairs pairs, int64_t by, size_t value_size) {
    return (teff_pairs){(element *)pairs.keys + by,
                        value_size ? (char *)pairs.values + (size_t)by * value_size : nullptr};
}

static pile part_of(pile p, int64_t first, int64_t last) {
    p.here = advanced(p.here, first, p.value_size);
    p.there = advanced(p.there, first, p.value_size);
    p.count = last - first;
    return p;
}

static pile moved(pile p) {
    return (pile){p.there, p.here, p.count, p.value_size, p.sign, !p.is_home};
}

static pile at_home(pile p) {
    if (p.is_home)
        return p;
    memcpy(p.there.keys, p.here.keys, (size_t)p.count * sizeof(element));
    if (p.value_size)
        memcpy(p.there.values, p.here.values, (size_t)p.count * p.value_size);
    return moved(p);
}

TEFF_INLINE void deal_with(size_t value_size, pile p, digit d, int64_t first, int64_t last,
                           int64_t *restrict next) {
    for (int64_t i = first; i < last; i++) {
        const element key = ((const element *)p.here.keys)[i];
        const int64_t place = next[digit_of(code_of(key, p.sign), d)]++;
        ((element *)p.there.keys)[place] = key;
        move_value(value_size, p.there.values, place, p.here.values, i);
    }
}

/* Sends each of some items to the next place for its digit. */
static void deal(pile p, digit d, int64_t first, int64_t last, int64_t *next) {
    if (p.value_size == 0)
        deal_with(0, p, d, first, last, next);
    else if (p.value_size == 4)
        deal_with(4, p, d, first, last, next);
    else
        deal_with(8, p, d, first, last, next);
}

static void insert_each(pile p) {
    element *const keys = p.here.keys;
    for (int64_t i = 1, j; i < p.count; i++) {
        const element key = keys[i];
        const code c = code_of(key, p.sign);
        move_value(p.value_size, p.there.values, 0, p.here.values, i);
        for (j = i; j > 0 && c < code_at(&p, j - 1); j--) {
            keys[j] = keys[j - 1];
            move_value(p.value_size, p.here.values, j, p.here.values, j - 1);
        }
        keys[j] = key;
        move_value(p.value_size, p.here.values, j, p.there.values, 0);
    }
}

typedef TEFF_VALUE(TEFF_MINMAX(code)) span;

TEFF_WIDEST_VECTORS static span span_of(pile p) {
    code least = (code) ~(code)0, most = 0;
    for (int64_t i = 0; i < p.count; i++) {
        teff_min_update(&least, code_at(&p, i));
        teff_max_update(&most, code_at(&p, i));
    }
    return (span){least, most};
}

/* Sorts by a digit and, if `twice`, by the one above it. Not inlined, so that recursion does not
 * stack up its counters. */
__attribute__((noinline)) static pile sort_by_digits(pile p, digit low, bool twice) {
    const digit high = {low.least, twice ? low.shift + bits_in(low.mask) : 0, low.mask};
    int64_t next[2][1 << CACHED_BITS];
    memset(next[0], 0, (low.mask + 1) * sizeof **next);
    memset(next[1], 0, (low.mask + 1) * sizeof **next);
    for (int64_t i = 0; i < p.count; i++) {
        const code c = code_at(&p, i);
        next[0][digit_of(c, low)]++;
        if (twice)
            next[1][digit_of(c, high)]++;
    }
    for (int pass = 0; pass <= twice; pass++, p = moved(p)) {
        for (int64_t k = 0, before = 0; k <= low.mask; k++) {
            const int64_t count = next[pass][k];
            next[pass][k] = before;
            before += count;
        }
        deal(p, pass ? high : low, 0, p.count, next[pass]);
    }
    return p;
}

/* Two digits tell nearly all keys apart. Those that they do not are sorted again among themselves.
 */
static void sort_alone(pile p) {
    if (p.count <= SHORT_RUN) {
        insert_each(at_home(p));
        return;
    }
    const span s = span_of(p);
    const int bits = bits_in((code)(s.max - s.min)),
              most = (int)min64(bits_in((uint64_t)p.count), CACHED_BITS);
    const int each = bits <= most ? bits : (int)min64(most, (bits + 1) / 2),
              ignored = (int)max64(0, bits - 2 * each);
    p = at_home(bits ? sort_by_digits(p, (digit){s.min, ignored, (1U << each) - 1}, bits > each)
                     : p);
    const digit leading = {s.min, ignored, UINT_MAX};
    for (int64_t first = 0, last; ignored && first < p.count; first = last) {
        const unsigned common = digit_of(code_at(&p, first), leading);
        for (last = first + 1; last < p.count && digit_of(code_at(&p, last), leading) == common;)
            last++;
        if (last - first > 1)
            sort_alone(part_of(p, first, last));
    }
}

/* A pile as one share for each thread. */
typedef struct shares {
    pile all;
    int64_t each;
    int64_t (*next)[SPLIT_PARTS];
} shares;

static int64_t edge(const shares *s, int64_t share) { return min64(share * s->each, s->all.count); }

TEFF_REDUCE(TEFF_HOST_ONLY(sort_measure), k, TEFF_MINMAX(code), whole, (shares, s)) {
    const span own = span_of(part_of(s.all, edge(&s, k), edge(&s, k + 1)));
    teff_min_update(&whole->min, own.min);
    teff_max_update(&whole->max, own.max);
}

TEFF_FOR(TEFF_HOST_ONLY(sort_count), k, (shares, s), (digit, d)) {
    int64_t *const counts = memset(s.next[k], 0, sizeof *s.next);
    for (int64_t i = edge(&s, k), last = edge(&s, k + 1); i < last; i++)
        counts[digit_of(code_at(&s.all, i), d)]++;
}

TEFF_FOR(TEFF_HOST_ONLY(sort_split), k, (shares, s), (digit, d)) {
    deal(s.all, d, edge(&s, k), edge(&s, k + 1), s.next[k]);
}

TEFF_FOR(TEFF_HOST_ONLY(sort_return), k, (shares, s)) {
    at_home(part_of(s.all, edge(&s, k), edge(&s, k + 1)));
}

TEFF_FOR(TEFF_HOST_ONLY(sort_parts), k, (pile, p), (const int64_t *, start), (int64_t, most)) {
    if (start[k + 1] - start[k] <= most)
        sort_alone(part_of(p, start[k], start[k + 1]));
}

/* Whether a launch has run. On an instance it is only submitted. */
static bool ran(teff_space space, teff_status launched, teff_status *status) {
    const teff_status waited = launched ? launched : teff_fence(space);
    *status = *status ? *status : waited;
    return !waited;
}

/* Parts of more than `most` keys are split again. Whatever fails, the items end at home. */
static void sort_together(teff_space space, shares s, int64_t most, teff_status *status) {
    const teff_range threads =
        teff_range(space, 0, clamp64(s.all.count / KEYS_PER_THREAD, 1, space->concurrency));
    s.each = divide_up(s.all.count, threads.end);
    span whole = {0, 0};
    ran(space, sort_measure(threads, &whole, s), status);
    const int bits = bits_in((code)(whole.max - whole.min)),
              taken = (int)min64(bits, s.all.count < CACHED_KEYS ? SPLIT_BITS - 2 : SPLIT_BITS);
    const digit d = {whole.min, bits - taken, (1U << taken) - 1};
    int64_t start[SPLIT_PARTS + 1], placed = 0;
    const bool counted = bits && !*status && ran(space, sort_count(threads, s, d), status);
    for (unsigned k = 0; counted && k <= d.mask; k++) {
        start[k] = placed;
        for (int64_t t = 0; t < threads.end; t++) {
            const int64_t count = s.next[t][k];
            s.next[t][k] = placed;
            placed += count;
        }
        start[k + 1] = placed;
    }
    const bool split = counted && ran(space, sort_split(threads, s, d), status);
    if (split)
        s.all = moved(s.all);
    if (!split || !d.shift) {
        if (!s.all.is_home && (*status || !ran(space, sort_return(threads, s), status)))
            at_home(s.all);
    } else if (!ran(space, sort_parts(teff_range(space, 0, d.mask + 1), s.all, start, most),
                    status)) {
        at_home(s.all);
    } else {
        for (unsigned k = 0; k <= d.mask; k++)
            if (start[k + 1] - start[k] > most)
                sort_together(space, (shares){part_of(s.all, start[k], start[k + 1]), 0, s.next},
                              most, status);
    }
}

teff_status OF_KIND(teff_sort_host_)(const teff_sorting *job) {
    const pile all = {job->items, job->spare, job->count, job->value_size, sign_bit(job->is_signed),
                      true};
    const int64_t threads = job->space->concurrency,
                  fewest = threads > 1 ? 4 * KEYS_PER_THREAD : CACHED_KEYS;
    teff_status status = teff_fence(job->space);
    if (!status && all.count <= fewest) {
        sort_alone(all);
    } else if (!status) {
        const shares s = {all, 0, malloc((size_t)threads * sizeof *s.next)};
        if (!s.next)
            return teff_fail(TEFF_ERROR_MEMORY, "teff_sort: out of host memory");
        sort_together(job->space, s, max64(fewest, all.count / (4 * threads + 12)), &status);
        free((void *)s.next);
    }
    return status;
}
