/* What one thread does in a merge sort. */
#pragma once

#include <teff/detail/base.h>

/* Always a constant, so inlining specialises the code below. */
typedef struct teff_order {
    size_t size, align;
    bool (*before)(const void *a, const void *b, const void *context);
    void (*copy)(void *to, const void *from);
} teff_order;

/* For each thread. It is odd, so that threads keep to different banks of shared memory. */
TEFF_INLINE int teff_merge_items(size_t size) {
    return size <= 4 ? 15 : (int)(72 / size) >= 9 ? 9 : (int)(72 / size) | 1;
}

TEFF_INLINE int teff_lesser(int a, int b) { return a < b ? a : b; }

#define TEFF_NTH_(o, start, k) ((start) + (ptrdiff_t)(k) * (ptrdiff_t)(o)->size)

/* Of two runs that lie one after the other: whether at most `taken` of the first k merged come from
 * the left. */
#define TEFF_AT_MOST_(o, context, runs, left, k, taken) \
    (o)->before(TEFF_NTH_(o, runs, (left) + (k) - 1 - (taken)), TEFF_NTH_(o, runs, taken), context)

/* How many of them do. */
TEFF_INLINE int teff_split_tile(const teff_order *o, const void *context, const char *runs,
                                int left, int total, int k) {
    int low = k > total - left ? k - (total - left) : 0;
    for (int high = teff_lesser(k, left); low < high;) {
        const int middle = low + ((high - low) >> 1);
        const bool past = TEFF_AT_MOST_(o, context, runs, left, k, middle);
        high = past ? middle : high;
        low = past ? low : middle + 1;
    }
    return low;
}

/* One of two elements of an array. gcc would make a branch of a conditional. */
TEFF_INLINE const char *teff_either(bool first, const char *a, const char *b) {
#ifdef __clang__
    return __builtin_unpredictable(first) ? a : b;
#else
    return b + ((a - b) & -(ptrdiff_t)first);
#endif
}

/* Merges a[0..a_count) and b[0..b_count) on one thread. */
TEFF_INLINE void teff_merge_alone(const teff_order *o, const void *context, char *to, const char *a,
                                  int a_count, const char *b, int b_count) {
    int i = 0, k = 0;
    for (; i < a_count && k - i < b_count; k++) {
        const char *const left = TEFF_NTH_(o, a, i), *const right = TEFF_NTH_(o, b, k - i);
        const bool swap = o->before(right, left, context);
        o->copy(TEFF_NTH_(o, to, k), teff_either(swap, right, left));
        i += !swap;
    }
    for (const char *rest = i < a_count ? TEFF_NTH_(o, a, i) : TEFF_NTH_(o, b, k - i);
         k < a_count + b_count; k++, rest += o->size)
        o->copy(TEFF_NTH_(o, to, k), rest);
}

/* The same for a CPU, where each step waits for the last one's comparison. So it works from both
 * ends at once, for as long as they cannot meet whatever the order says. */
TEFF_INLINE void teff_merge_from_ends(const teff_order *o, const void *context, char *to,
                                      const char *a, int a_count, const char *b, int b_count) {
    ptrdiff_t i = 0, j = 0, a_last = a_count - 1, b_last = b_count - 1;
    if (a_count && b_count && !o->before(b, TEFF_NTH_(o, a, a_last), context)) {
        __builtin_memcpy(to, a, (size_t)a_count * o->size);
        __builtin_memcpy(TEFF_NTH_(o, to, a_count), b, (size_t)b_count * o->size);
        return;
    }
    while (i < a_last && j < b_last) {
        const char *const left = TEFF_NTH_(o, a, i), *const right = TEFF_NTH_(o, b, j),
                          *const last_left = TEFF_NTH_(o, a, a_last),
                          *const last_right = TEFF_NTH_(o, b, b_last);
        const bool swap = o->before(right, left, context),
                   last_swap = o->before(last_right, last_left, context);
        o->copy(TEFF_NTH_(o, to, i + j), teff_either(swap, right, left));
        o->copy(TEFF_NTH_(o, to, a_last + b_last + 1),
                teff_either(last_swap, last_left, last_right));
        i += !swap;
        j += swap;
        a_last -= last_swap;
        b_last -= !last_swap;
    }
    teff_merge_alone(o, context, TEFF_NTH_(o, to, i + j), TEFF_NTH_(o, a, i), (int)(a_last + 1 - i),
                     TEFF_NTH_(o, b, j), (int)(b_last + 1 - j));
}

/* A GPU holds small elements in registers, and then every lane takes the same steps. */
enum { TEFF_MERGE_HELD_BYTES = 8, TEFF_MERGE_MOST_ITEMS = 15 };

typedef union teff_held {
    uint64_t aligned;
    char bytes[TEFF_MERGE_HELD_BYTES];
} teff_held;

/* Merges runs[a..a_end) and runs[b..b_end), which are one thread's share. It reads one past each
 * end. */
TEFF_INLINE void teff_merge_held(const teff_order *o, const void *context, char *to,
                                 const char *runs, int a, int a_end, int b, int b_end) {
    const int count = a_end - a + b_end - b;
    teff_held left, right, next;
    o->copy(&left, TEFF_NTH_(o, runs, a));
    o->copy(&right, TEFF_NTH_(o, runs, b));
#pragma GCC unroll 15
    for (int k = 0; k < teff_merge_items(o->size); k++) {
        if (k >= count)
            break;
        const bool swap = b < b_end && (a == a_end || o->before(&right, &left, context));
        o->copy(TEFF_NTH_(o, to, k), swap ? &right : &left);
        a += !swap;
        b += swap;
        o->copy(&next, TEFF_NTH_(o, runs, swap ? b : a));
        o->copy(&left, swap ? &left : &next);
        o->copy(&right, swap ? &next : &right);
    }
}

/* Odd-even transposition, which is stable. */
TEFF_INLINE void teff_sort_held(const teff_order *o, const void *context, char *to,
                                const char *from) {
    const int items = teff_merge_items(o->size);
    teff_held held[TEFF_MERGE_MOST_ITEMS], lesser;
#pragma GCC unroll 15
    for (int k = 0; k < items; k++)
        o->copy(&held[k], TEFF_NTH_(o, from, k));
#pragma GCC unroll 1
    for (int round = 0; round < items; round += 2)
#pragma GCC unroll 15
        for (int pair = 0; pair < items - 1; pair++) {
            const int k = 2 * pair < items - 1 ? 2 * pair : 2 * pair - items + 2;
            const bool swap = o->before(&held[k + 1], &held[k], context);
            o->copy(&lesser, swap ? &held[k + 1] : &held[k]);
            o->copy(&held[k + 1], swap ? &held[k] : &held[k + 1]);
            o->copy(&held[k], &lesser);
        }
#pragma GCC unroll 15
    for (int k = 0; k < items; k++)
        o->copy(TEFF_NTH_(o, to, k), &held[k]);
}

TEFF_INLINE void teff_merge_insert(const teff_order *o, const void *context, char *to,
                                   const char *from, int count) {
    for (int i = 0, j; i < count; i++) {
        for (j = i; j > 0 && o->before(TEFF_NTH_(o, from, i), TEFF_NTH_(o, to, j - 1), context);
             j--)
            o->copy(TEFF_NTH_(o, to, j), TEFF_NTH_(o, to, j - 1));
        o->copy(TEFF_NTH_(o, to, j), TEFF_NTH_(o, from, i));
    }
}
