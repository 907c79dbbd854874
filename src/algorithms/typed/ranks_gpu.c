/* The GPU's sort for keys that are too few to fill it, where launches and waits would take most of
 * a radix sort's time. Each pass merges many runs: a thread finds its key's place by counting, in
 * every run, the keys that come before it. */
#include "algorithms/typed/element.h"

enum {
    TOGETHER = 8,       /* searches that a thread has in flight */
    TWO_PASS_LOG2 = 12, /* more keys take four */
};

typedef struct merge {
    teff_pairs to, from;
    size_t value_size;
    code sign;
    int count, run, merged; /* the lengths of runs before and after: powers of two */
} merge;

/* Whether the key at j is among those up to `last`, and comes before `own`, which is at i. */
TEFF_INLINE bool precedes(const merge *m, int j, int last, code own, int i) {
    const code other = code_of(((const element *)m->from.keys)[j < last ? j : last], m->sign);
    return (j <= last) & (j < i ? other <= own : other < own);
}

TEFF_FOR(sort_by_rank, index, (merge, m)) {
    const int i = (int)index, first = i & -m.merged,
              last = (int)min64(first + m.merged, m.count) - 1;
    const element key = ((const element *)m.from.keys)[i];
    const code own = code_of(key, m.sign);
    int place = first;
    for (int start = first; start <= last; start += TOGETHER * m.run) {
        int before[TOGETHER] = {};
        /* Steps of half a run down to 1, and then one more of 1. */
        for (int span = m.run; span > 0; span /= 2) {
            const int step = (span + 1) / 2;
            for (int k = 0; k < TOGETHER; k++)
                before[k] +=
                    precedes(&m, start + k * m.run + before[k] + step - 1, last, own, i) ? step : 0;
        }
        for (int k = 0; k < TOGETHER; k++)
            place += before[k];
    }
    ((element *)m.to.keys)[place] = key;
    move_value(m.value_size, m.to.values, place, m.from.values, i);
}

/* An even number of passes ends in the items. The first merges most, since it need not search. */
teff_status OF_KIND(teff_sort_few_gpu_)(const teff_sorting *job) {
    const int all_log2 = 64 - __builtin_clzll((uint64_t)job->count - 1),
              passes = all_log2 <= TWO_PASS_LOG2 ? 2 : 4,
              each_log2 = (int)max64(0, all_log2 - 2) / passes;
    merge m = {.value_size = job->value_size,
               .sign = sign_bit(job->is_signed),
               .count = (int)job->count,
               .merged = 1};
    for (int left = passes - 1; left >= 0; left--) {
        m.to = left % 2 ? job->spare : job->items;
        m.from = left % 2 ? job->items : job->spare;
        m.run = m.merged;
        m.merged = 1 << (all_log2 - left * each_log2);
        TEFF_TRY(sort_by_rank(teff_range(job->space, 0, job->count), m));
    }
    return TEFF_OK;
}
