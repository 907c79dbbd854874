/* The kernels of a TEFF_ORDER. Teams sort tiles in scratch memory, and sorted runs are then merged
 * in pairs, with a team for each tile of the output.
 *
 * Work is divided by searching for where each share begins in the two runs. An inconsistent order
 * can make shares overlap, which would lose elements. Such a tile stays unsorted, such a merging
 * pass is void, and no later pass runs.
 */
#pragma once

#include <teff/detail/array_macros.h>
#include <teff/detail/merge_steps.h>
#include <teff/team.h>

enum { TEFF_MERGE_THREADS = 256, TEFF_MERGE_SEARCHES = 16 }; /* each for a team */

/* The threads that a team really has. */
#ifdef TEFF_DEVICE_PASS
enum { TEFF_MERGE_WIDTH = TEFF_MERGE_THREADS };
#else
enum { TEFF_MERGE_WIDTH = 1 };
#endif

typedef struct teff_merge {
    const void *from;
    void *to;
    int64_t count, width; /* of the sorted runs in `from`; 0 if there are none yet */
    int64_t *splits;      /* for each tile: how many of those before it come from the left run */
    int *broken,
        pass;      /* the pass that found the order inconsistent, if any; and this one, from 1 */
    int ways_log2; /* a search for a split divides its interval in so many */
    int span;      /* the elements in a tile of this pass */
} teff_merge;

typedef struct teff_merge_job {
    teff_league tiles, searches; /* with no space, the caller sorts by insertion */
    teff_merge merge;
} teff_merge_job;

TEFF_INLINE int teff_merge_tile(size_t size) { return TEFF_MERGE_THREADS * teff_merge_items(size); }
TEFF_INLINE teff_scratch_level teff_merge_level(size_t size) {
    return size <= 88 ? TEFF_FAST : TEFF_LARGE; /* two tiles then fit on every GPU */
}

/* Each thread's split, two tiles, and room to align them or to read one past them. */
TEFF_INLINE size_t teff_merge_scratch_bytes(size_t size) {
    return TEFF_MERGE_THREADS * sizeof(int) + 2 * (size_t)teff_merge_tile(size) * size + 64;
}

TEFF_INLINE bool teff_merge_holds(const teff_order *o) {
    return TEFF_MERGE_WIDTH > 1 && o->size <= TEFF_MERGE_HELD_BYTES;
}

typedef struct teff_merge_room {
    int *splits;
    char *from, *to;
} teff_merge_room;

TEFF_INLINE teff_merge_room teff_merge_room_of(const teff_order *o, teff_team *team) {
    int *const splits =
        (int *)teff_scratch_take(team, false, teff_merge_level(o->size),
                                 teff_merge_scratch_bytes(o->size), __FILE__, __LINE__);
    char *tiles = (char *)(splits + TEFF_MERGE_THREADS);
    if (o->align > 16)
        tiles += -(uintptr_t)tiles & (o->align - 1);
    return (teff_merge_room){splits, tiles, TEFF_NTH_(o, tiles, teff_merge_tile(o->size))};
}

/* A GPU moves large elements a word at a time, so that neighbouring threads have neighbouring
 * addresses. */
TEFF_INLINE bool teff_merge_by_words(const teff_order *o) {
    return TEFF_MERGE_WIDTH > 1 && o->size > 16 && o->align >= 4;
}

TEFF_INLINE void teff_merge_copy(const teff_order *o, const teff_team *team, char *to,
                                 const char *from, int count) {
    if (teff_merge_by_words(o)) {
        const size_t word = o->align < 8 ? 4 : 8;
#pragma GCC unroll 4
        for (size_t at = (size_t)team->rank * word; at < (size_t)count * o->size;
             at += TEFF_MERGE_WIDTH * word)
            teff_copy_aligned(to + at, from + at, word, word);
        return;
    }
#pragma GCC unroll 4
    for (int k = teff_team_place(team, TEFF_LEVEL_THREAD); k < count; k += TEFF_MERGE_WIDTH)
        o->copy(TEFF_NTH_(o, to, k), TEFF_NTH_(o, from, k));
}

TEFF_INLINE bool teff_merge_is_void(const teff_merge *m) {
    const int broken = __atomic_load_n(m->broken, __ATOMIC_RELAXED);
    return broken && broken < m->pass;
}

TEFF_INLINE void teff_merge_break(const teff_merge *m) {
    __atomic_store_n(m->broken, m->pass, __ATOMIC_RELAXED);
}

/* This thread's share in merging the two runs that begin at `first` in the room. Returns whether
 * the order is inconsistent. */
TEFF_INLINE bool teff_merge_share(const teff_order *o, const void *context, const teff_team *team,
                                  teff_merge_room room, int first, int left, int total) {
    const int items = teff_merge_items(o->size), k = teff_lesser(team->rank * items - first, total),
              end = teff_lesser(k + items, total);
    const char *const runs = TEFF_NTH_(o, room.from, first);
    char *const to = TEFF_NTH_(o, room.to, first + k);
    const int own = room.splits[team->rank] = teff_split_tile(o, context, runs, left, total, k);
    teff_team_barrier(team);
    const int taken = (end == total ? left : room.splits[team->rank + 1]) - own;
    const bool broken = taken < 0 || taken > end - k;
    if (broken)
        for (int j = k; j < end; j++) /* so that later rounds compare real elements */
            o->copy(TEFF_NTH_(o, to, j - k), TEFF_NTH_(o, runs, j));
    else if (teff_merge_holds(o))
        teff_merge_held(o, context, to, runs, own, own + taken, left + k - own,
                        left + end - own - taken);
    else
        teff_merge_alone(o, context, to, TEFF_NTH_(o, runs, own), taken,
                         TEFF_NTH_(o, runs, left + k - own), end - k - taken);
    return broken;
}

/* How many of `count` elements lie from `first` on, up to `most`. */
TEFF_INLINE int teff_merge_length(int64_t count, int64_t first, int most) {
    return count - first >= most ? most : count > first ? (int)(count - first) : 0;
}

/* How many elements are sorted before any merging. On a CPU, shorter merges would not pay. */
TEFF_INLINE int teff_merge_first_run(const teff_order *o) {
    enum { SHORTEST = 8 };
    const int items = teff_merge_items(o->size);
    return TEFF_MERGE_WIDTH == 1 && items < SHORTEST ? SHORTEST : items;
}

/* Works in place too. Returns whether the order is inconsistent. */
TEFF_INLINE int teff_merge_sort_tile(const teff_order *o, const void *context, const teff_merge *m,
                                     teff_team *team) {
    const int items = teff_merge_first_run(o), tile = teff_merge_tile(o->size);
    const int64_t start = team->league_rank * tile;
    const int count = teff_merge_length(m->count, start, tile);
    teff_merge_room room = teff_merge_room_of(o, team);
    teff_merge_copy(o, team, room.from, TEFF_NTH_(o, (const char *)m->from, start), count);
    teff_team_barrier(team);
    TEFF_THREAD_FOR(team, k, 0, (count + items - 1) / items) {
        char *const to = TEFF_NTH_(o, room.to, k * items);
        const char *const from = TEFF_NTH_(o, room.from, k * items);
        const int length = teff_merge_length(count, k * items, items);
        if (length == items && teff_merge_holds(o))
            teff_sort_held(o, context, to, from);
        else
            teff_merge_insert(o, context, to, from, length);
    }
    teff_team_barrier(team);
    int own_broken = 0, broken = 0;
    for (int threads = 1, width = items; width < count; threads *= 2, width *= 2) {
        room = (teff_merge_room){room.splits, room.to, room.from};
        if (TEFF_MERGE_WIDTH > 1) {
            const int first = (team->rank & -(2 * threads)) * items;
            own_broken |= teff_merge_share(o, context, team, room, first,
                                           teff_merge_length(count, first, width),
                                           teff_merge_length(count, first, 2 * width));
        } else {
            for (int first = 0; first < count; first += 2 * width)
                teff_merge_from_ends(
                    o, context, TEFF_NTH_(o, room.to, first), TEFF_NTH_(o, room.from, first),
                    teff_merge_length(count, first, width), TEFF_NTH_(o, room.from, first + width),
                    teff_merge_length(count, first + width, width));
        }
        teff_team_barrier(team);
    }
    TEFF_THREAD_REDUCE(team, k, 0, team->size, TEFF_BOR(int), broken)
        broken |= own_broken;
    if (broken)
        teff_merge_copy(o, team, room.to, TEFF_NTH_(o, (const char *)m->from, start), count);
    teff_merge_copy(o, team, TEFF_NTH_(o, (char *)m->to, start), room.to, count);
    return broken;
}

TEFF_INLINE int teff_merge_span(const teff_order *o, const teff_merge *m) {
    return TEFF_MERGE_WIDTH > 1 ? teff_merge_tile(o->size) : m->span;
}

/* The two runs that a tile of the output is part of. */
typedef struct teff_run_pair {
    const char *runs;
    int64_t left, total, k; /* the tile begins at the k-th merged element */
} teff_run_pair;

TEFF_INLINE teff_run_pair teff_run_pair_of(const teff_order *o, const teff_merge *m, int64_t tile) {
    const int64_t size = teff_merge_span(o, m), first = (tile & -(2 * m->width / size)) * size,
                  rest = m->count - first;
    return (teff_run_pair){TEFF_NTH_(o, (const char *)m->from, first),
                           rest < m->width ? rest : m->width,
                           rest < 2 * m->width ? rest : 2 * m->width, tile * size - first};
}

/* Each step waits for memory, so a thread's lanes try several places at once. */
TEFF_INLINE int64_t teff_split_runs(const teff_order *o, const void *context, const teff_team *team,
                                    teff_run_pair p, int ways_log2) {
    int64_t low = p.k > p.total - p.left ? p.k - (p.total - p.left) : 0;
    for (int64_t high = p.k < p.left ? p.k : p.left; low < high;) {
        const int64_t span = high - low;
        int passed = 0;
        TEFF_VECTOR_REDUCE(team, way, 1, 1 << ways_log2, TEFF_SUM(int), passed)
            passed +=
                !TEFF_AT_MOST_(o, context, p.runs, p.left, p.k, low + (span * way >> ways_log2));
        high = low + (span * (passed + 1) >> ways_log2);
        low += (span * passed >> ways_log2) + (passed > 0);
    }
    return low;
}

TEFF_INLINE void teff_merge_split(const teff_order *o, const void *context, const teff_merge *m,
                                  const teff_team *team) {
    const int64_t first = team->league_rank * TEFF_MERGE_SEARCHES;
    if (teff_merge_is_void(m))
        return;
    TEFF_THREAD_FOR(team, tile, first, first + TEFF_MERGE_SEARCHES) {
        if (tile * teff_merge_span(o, m) >= m->count)
            break;
        const int64_t split =
            teff_split_runs(o, context, team, teff_run_pair_of(o, m, tile), m->ways_log2);
        TEFF_ONCE_PER_THREAD(team)
            m->splits[tile] = split;
    }
}

TEFF_INLINE void teff_merge_into_tile(const teff_order *o, const void *context, const teff_merge *m,
                                      teff_team *team) {
    if (teff_merge_is_void(m))
        return;
    const int64_t tile = team->league_rank, own = m->splits[tile];
    const teff_run_pair p = teff_run_pair_of(o, m, tile);
    const int count = teff_merge_length(p.total, p.k, teff_merge_span(o, m));
    const int64_t taken = (p.k + count == p.total ? p.left : m->splits[tile + 1]) - own;
    if (taken < 0 || taken > count) {
        teff_merge_break(m);
        return;
    }
    const int left = (int)taken;
    const char *const a = TEFF_NTH_(o, p.runs, own), *const b =
                                                         TEFF_NTH_(o, p.runs, p.left + p.k - own);
    char *const to = TEFF_NTH_(o, (char *)m->to, tile * teff_merge_span(o, m));
    if (TEFF_MERGE_WIDTH == 1) {
        teff_merge_from_ends(o, context, to, a, left, b, count - left);
        return;
    }
    const teff_merge_room room = teff_merge_room_of(o, team);
    if (teff_merge_by_words(o)) {
        teff_merge_copy(o, team, room.from, a, left);
        teff_merge_copy(o, team, TEFF_NTH_(o, room.from, left), b, count - left);
    }
#pragma GCC unroll 15
    for (int j = 0; !teff_merge_by_words(o) && j < teff_merge_items(o->size); j++) {
        /* With no branch, the loads start together. */
        const int place = j * TEFF_MERGE_THREADS + team->rank, k = teff_lesser(place, count - 1);
        o->copy(TEFF_NTH_(o, room.from, place),
                k < left ? TEFF_NTH_(o, a, k) : TEFF_NTH_(o, b, k - left));
    }
    teff_team_barrier(team);
    if (teff_merge_share(o, context, team, room, 0, left, count))
        teff_merge_break(m);
    teff_team_barrier(team);
    teff_merge_copy(o, team, to, room.to, count);
}

// clang-format off
#define TEFF_DEFINE_ORDER_(name, T, a, ...) \
    TEFF_DECLARE_CONTEXT_(name, __VA_ARGS__) \
    TEFF_CALLEE bool name##_teff_body(const __typeof__(T) *const a, \
                                      const __typeof__(T) *const TEFF_PP_FIRST(__VA_ARGS__) \
                                      TEFF_PP_EACH(TEFF_PARAMETER_, __VA_ARGS__)); \
    TEFF_CALLEE bool name##_teff_before(const void *teff_a, const void *teff_b, \
                                        const void *teff_context) { \
        const name##_teff_context *const teff_args TEFF_UNUSED = teff_context; \
        return name##_teff_body(teff_a, teff_b TEFF_PP_EACH(TEFF_LOAD_, __VA_ARGS__)); \
    } \
    TEFF_CALLEE void name##_teff_copy(void *teff_to, const void *teff_from) { \
        *(__typeof__(T) *)teff_to = *(const __typeof__(T) *)teff_from; \
    } \
    static const teff_order name##_teff_order = { \
        sizeof(T), _Alignof(T), name##_teff_before, name##_teff_copy}; \
    TEFF_TEAM_REDUCE(name##_in_tiles, teff_t, TEFF_BOR(int), teff_broken,                          \
                     (name##_teff_context, arguments), (teff_merge, teff_m)) {                     \
        *teff_broken |= teff_merge_sort_tile(&name##_teff_order, &arguments, &teff_m, teff_t);     \
    }                                                                                              \
    TEFF_TEAM_FOR(name##_in_splits, teff_t, (name##_teff_context, arguments),                      \
                  (teff_merge, teff_m)) {                                                          \
        teff_merge_split(&name##_teff_order, &arguments, &teff_m, teff_t);                         \
    }                                                                                              \
    TEFF_TEAM_FOR(name##_in_merges, teff_t, (name##_teff_context, arguments), \
                  (teff_merge, teff_m)) { \
        teff_merge_into_tile(&name##_teff_order, &arguments, &teff_m, teff_t); \
    } \
    static teff_status name##_teff_launch(const void *teff_job, const void *teff_context) { \
        const teff_merge_job *const teff_j = teff_job; \
        const name##_teff_context *const teff_c = teff_context; \
        if (!teff_j->tiles.space) { \
            teff_merge_insert(&name##_teff_order, teff_c, teff_j->merge.to, teff_j->merge.from, \
                              (int)teff_j->merge.count); \
            return TEFF_OK; \
        } \
        if (!teff_j->merge.width) \
            return name##_in_tiles(teff_j->tiles, teff_j->merge.broken, *teff_c, teff_j->merge);   \
        const teff_status teff_s = name##_in_splits(teff_j->searches, *teff_c, teff_j->merge);     \
        return teff_s ? teff_s : name##_in_merges(teff_j->tiles, *teff_c, teff_j->merge); \
    } \
    TEFF_DEFINE_BINDER_(name, T, order, __VA_ARGS__) \
    TEFF_CALLEE bool name##_teff_body(const __typeof__(T) *const a, \
                                      const __typeof__(T) *const TEFF_PP_FIRST(__VA_ARGS__) \
                                      TEFF_PP_EACH(TEFF_PARAMETER_, __VA_ARGS__))
// clang-format on
