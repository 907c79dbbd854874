/* The GPU's sort for keys that are too few to fill it, where launches and waits would take most of
 * a radix sort's time. Each pass merges many runs: a key's place is the count, over all
 * of them, of the keys that come before it. */
#include "algorithms/typed/element.h"
#include "device/protocol.h"
#include <teff/team.h>

enum { TWO_PASS_LOG2 = 12 }; /* more keys take four */

typedef struct merge {
    teff_pairs to, from;
    size_t value_size;
    code sign;
    int count, run, merged; /* the lengths of runs before and after: powers of two */
} merge;

/* How many keys of the run at `start` come before `own`, which is at i. */
TEFF_INLINE int count_before(const merge *m, int start, code own, int i) {
    if (start <= i && i < start + m->run)
        return i - start;
    if (start > i && !own)
        return 0;
    const code most = (code)(own - (start > i));
    const element *const keys = (const element *)m->from.keys + start;
    int count = 0;
    for (int length = (int)min64(m->run, m->count - start); length > 1; length -= length / 2)
        count += code_of(keys[count + length / 2 - 1], m->sign) <= most ? length / 2 : 0;
    return count + (code_of(keys[count], m->sign) <= most);
}

/* Each lane has a key and each warp some runs, so that neighbouring lanes search alike. */
TEFF_TEAM_FOR(sort_by_rank, team, (merge, m)) {
    int *const counts = teff_team_scratch(team, TEFF_FAST, int, TEFF_BLOCK);
    const int warp = team->rank / TEFF_WARP,
              wanted = (int)team->league_rank * TEFF_WARP + team->rank % TEFF_WARP,
              i = (int)min64(wanted, m.count - 1), first = i & -m.merged,
              end = (int)min64(first + m.merged, m.count);
    const element key = ((const element *)m.from.keys)[i];
    int count = 0;
    for (int start = first + warp * m.run; start < end; start += TEFF_WARPS * m.run)
        count += count_before(&m, start, code_of(key, m.sign), i);
    counts[team->rank] = count;
    teff_team_barrier(team);
    if (warp || wanted != i)
        return;
    int place = first;
    for (int k = 0; k < TEFF_BLOCK; k += TEFF_WARP)
        place += counts[k + team->rank];
    ((element *)m.to.keys)[place] = key;
    move_value(m.value_size, m.to.values, place, m.from.values, i);
}

/* An even number of passes ends in the items. The first merges most, since it need not search. */
teff_status OF_KIND(teff_sort_few_gpu_)(const teff_sorting *job) {
    const int all_log2 = 64 - __builtin_clzll((uint64_t)job->count - 1),
              passes = all_log2 <= TWO_PASS_LOG2 ? 2 : 4,
              each_log2 = (int)max64(0, all_log2 - 2) / passes;
    const teff_league warps =
        teff_league(job->space, divide_up(job->count, TEFF_WARP), .team_size = TEFF_BLOCK,
                    .vector_length = 1, .team_scratch = {sizeof(int[TEFF_BLOCK])});
    merge m = {.value_size = job->value_size,
               .sign = sign_bit(job->is_signed),
               .count = (int)job->count,
               .merged = 1};
    for (int left = passes - 1; left >= 0; left--) {
        m.to = left % 2 ? job->spare : job->items;
        m.from = left % 2 ? job->items : job->spare;
        m.run = m.merged;
        m.merged = 1 << (all_log2 - left * each_log2);
        TEFF_TRY(sort_by_rank(warps, m));
    }
    return TEFF_OK;
}
