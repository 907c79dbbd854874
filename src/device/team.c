/* Teams on the GPU. A block is a team of whole warps; a thread's lanes are neighbours in a warp. */
#include "device/skeletons.h"

#include <teff/detail/team_loops.h>

TEFF_INLINE int warps(void) { return teff_gpu_threads() / TEFF_WARP; }

TEFF_INLINE uint32_t own_lanes(const teff_team *team) {
    return TEFF_ALL_LANES >> (TEFF_WARP - team->vector_length) << (lane() - team->lane);
}

TEFF_DEVICE_INLINE void teff_team_wait(const teff_team *team TEFF_UNUSED) { teff_gpu_barrier(); }

/* Before each collective whose mask differs between lanes, the GPU spends a slow instruction on
 * comparing the masks. A warp that is here as a whole can do without. */
TEFF_INLINE bool is_whole_warp(void) { return teff_gpu_active() == TEFF_ALL_LANES; }

TEFF_DEVICE_INLINE void teff_lanes_wait(const teff_team *team) {
    if (is_whole_warp())
        teff_gpu_sync_lanes(TEFF_ALL_LANES);
    else
        teff_gpu_sync_lanes(own_lanes(team));
}

/* Each warp has a place in shared memory, which is free between collectives. */
TEFF_INLINE uint64_t *place_of(int of_warp) {
    const uint32_t offset = TEFF_SHARED_HEADER + (uint32_t)of_warp * TEFF_CELL_BYTES;
    return (uint64_t *)(teff_gpu_shared() + offset);
}

TEFF_INLINE void broadcast(void *to, const void *from, size_t size, int source) {
    for (size_t at = 0; at < size; at += TEFF_CELL_BYTES) {
        const size_t part = size - at < TEFF_CELL_BYTES ? size - at : TEFF_CELL_BYTES;
        if (teff_gpu_thread() == source)
            __builtin_memcpy(place_of(0), (const char *)from + at, part);
        teff_gpu_barrier();
        __builtin_memcpy((char *)to + at, place_of(0), part);
        teff_gpu_barrier();
    }
}

TEFF_DEVICE_INLINE void teff_team_share(const teff_team *team, void *value, size_t size,
                                        int thread) {
    broadcast(value, value, size, thread * team->vector_length);
}

TEFF_DEVICE_INLINE void teff_lanes_share(const teff_team *team, void *value, size_t size) {
    shuffle_bytes(own_lanes(team), value, value, size, lane() - team->lane);
}

TEFF_INLINE void scan_across_warps(const teff_reducer *r, void *value, void *before, char *room) {
    char *const other = room, *const own = room + r->size;
    const bool fits = r->size <= TEFF_CELL_BYTES;
    // NOLINTNEXTLINE(clang-analyzer-unix.cstring.NullArg): only `before` may be nullptr
    __builtin_memcpy(own, value, r->size);
    if (fits && lane() == 0)
        __builtin_memcpy(place_of(warp()), own, r->size);
    if (fits)
        teff_gpu_barrier();
    r->init(value);
    ROLLED
    for (int w = 0; w < warps(); w++) {
        if (before && w == warp())
            prepend(r, __builtin_memcpy(other, value, r->size), before);
        if (fits)
            __builtin_memcpy(other, place_of(w), r->size);
        else
            broadcast(other, own, r->size, w * TEFF_WARP);
        r->join(value, other);
    }
    if (fits)
        teff_gpu_barrier();
}

/* Those of a warp who take part in a collective: every `step`-th of `width` lanes. */
typedef struct party {
    int step, width, place;
    uint32_t lanes;
} party;

TEFF_INLINE party party_of(const teff_team *team, teff_level level, bool whole_warp) {
    if (level == TEFF_LEVEL_VECTOR)
        return (party){1, team->vector_length, team->lane,
                       whole_warp ? TEFF_ALL_LANES : own_lanes(team)};
    return (party){level == TEFF_LEVEL_THREAD ? team->vector_length : 1, TEFF_WARP, lane(),
                   TEFF_ALL_LANES};
}

/* Everyone's value becomes the same total, and *before the join of those before them. */
TEFF_INLINE void scan_lanes(party p, const teff_reducer *r, void *value, void *before, char *room) {
    ROLLED
    for (int distance = p.step; distance < p.width; distance *= 2) {
        shuffle_bytes(p.lanes, room, value, r->size, lane() - (p.place >= distance ? distance : 0));
        if (p.place >= distance)
            prepend(r, room, value);
    }
    shuffle_bytes(p.lanes, before, value, r->size, lane() - (p.place >= p.step ? p.step : 0));
    if (p.place < p.step)
        r->init(before);
    shuffle_bytes(p.lanes, value, value, r->size, lane() - p.place + p.width - p.step);
}

/* Both lanes of a pair join in the same order, so all end with the same bits. */
TEFF_INLINE void join_lanes(party p, const teff_reducer *r, void *value, void *room) {
    ROLLED
    for (int distance = p.step; distance < p.width; distance *= 2) {
        shuffle_bytes(p.lanes, room, value, r->size, lane() ^ distance);
        if (lane() & distance)
            prepend(r, room, value);
        else
            r->join(value, room);
    }
}

TEFF_DEVICE_INLINE void teff_team_join(const teff_team *team, teff_level level,
                                       const teff_reducer *reducer, void *value, void *room_for_2) {
    if (level != TEFF_LEVEL_VECTOR || is_whole_warp())
        join_lanes(party_of(team, level, true), reducer, value, room_for_2);
    else
        join_lanes(party_of(team, level, false), reducer, value, room_for_2);
    if (level != TEFF_LEVEL_VECTOR && warps() > 1)
        scan_across_warps(reducer, value, nullptr, room_for_2);
    else if (level == TEFF_LEVEL_THREAD) /* a once-a-thread section joins on lane 0 alone */
        teff_lanes_share(team, value, reducer->size);
}

TEFF_DEVICE_INLINE void teff_team_scan_round(const teff_team *team, teff_level level,
                                             const teff_reducer *reducer, void *value, void *total,
                                             void *room_for_3) {
    char *const room = room_for_3, *const before = room + 2 * reducer->size;
    if (level != TEFF_LEVEL_VECTOR || is_whole_warp())
        scan_lanes(party_of(team, level, true), reducer, value, before, room);
    else
        scan_lanes(party_of(team, level, false), reducer, value, before, room);
    if (level != TEFF_LEVEL_VECTOR && warps() > 1)
        scan_across_warps(reducer, value, before, room);
    prepend(reducer, __builtin_memcpy(room, total, reducer->size), before);
    reducer->join(total, value);
    __builtin_memcpy(value, before, reducer->size);
}

TEFF_DEVICE_INLINE void teff_gpu_iterate_teams(const teff_loop *loop, const teff_gpu_launch *launch,
                                               const void *args, void *value) {
    const teff_gpu_teams *const t = &launch->teams;
    const int thread = teff_gpu_thread(), rank = thread >> t->lanes_log2;
    teff_team team = {.league_size = launch->count,
                      .rank = rank,
                      .size = teff_gpu_threads() >> t->lanes_log2,
                      .lane = thread - (rank << t->lanes_log2),
                      .vector_length = 1 << t->lanes_log2};
    bool has_scratch = false;
    UNROLLED
    for (int level = TEFF_FAST; level <= TEFF_LARGE; level++) {
        const size_t own = t->team_bytes[level], each = t->thread_bytes[level],
                     all = own + (size_t)team.size * each;
        char *const start = level == TEFF_FAST
                                ? teff_gpu_shared() + teff_gpu_team_shared_bytes(teff_gpu_threads())
                                : t->large + (size_t)teff_gpu_block() * all;
        team.teff_scratch[0][level] = (struct teff_scratch){start, own};
        team.teff_scratch[1][level] =
            (struct teff_scratch){start + own + (size_t)rank * each, each};
        has_scratch |= all != 0;
    }
    ROLLED
    for (team.league_rank = teff_gpu_block(); team.league_rank < team.league_size;
         team.league_rank += teff_gpu_blocks()) {
        if (has_scratch && team.league_rank != teff_gpu_block())
            teff_gpu_barrier(); /* the team before may still be using it */
        loop->step(args, &team.league_rank, value, false);
    }
}
