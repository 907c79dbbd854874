/* A scan in one pass over memory. A block takes a tile, totals it, learns from the other blocks the
 * join of all earlier tiles, and makes the final calls while the tile's input is still in cache.
 *
 * Tiles are handed out by ticket, so a tile waits only for tiles that are already running. They
 * form groups of 32. A tile's prefix is the join of the groups before it, one by one, and then a
 * fixed tree over the tiles before it in its group. Timing decides who computes a join, and never
 * how the joins are grouped, so floating-point results are the same in every run. */
#include "device/skeletons.h"

enum { BATCH = TEFF_SCAN_BATCH, POLL_NS = 40 };

/* A state's tag is twice the epoch plus one of these, so an earlier launch's is never taken. */
enum { OWN_TOTAL = 2, RUNNING_TOTAL = 3 };

/* Cells in shared memory, after those of the warps. */
enum { EARLIER_GROUPS = TEFF_WARPS, EARLIER_TILES };

/* A warp's iterations in a tile. */
typedef struct part {
    int64_t first;
    int count;
} part;

typedef struct scan {
    const teff_loop *loop;
    const teff_reducer *r;
    const teff_gpu_launch *launch;
    const void *args;
    int items;
    uint32_t tiles, epoch;
} scan;

TEFF_INLINE uint64_t *tile_state(const scan *s, uint64_t tile) {
    return (uint64_t *)((char *)s->launch->scratch + tile * teff_gpu_scan_state_bytes(s->r));
}

TEFF_INLINE uint64_t *group_state(const scan *s, uint64_t group) {
    return tile_state(s, s->tiles + group);
}

TEFF_INLINE void publish(const scan *s, uint64_t *state, uint32_t kind, const cell *value) {
    cell_send(s->r, state, 2 * s->epoch + kind, value);
}

/* Returns the state's kind, or 0 if it is not there yet. */
TEFF_INLINE uint32_t poll(const scan *s, const uint64_t *state, cell *value) {
    const uint32_t tag = cell_receive(s->r, value, state);
    return tag / 2 == s->epoch + 1 ? tag - 2 * s->epoch : 0;
}

/* Turns each lane's value into the join of lanes 0 to itself, and gives it that of those before. */
TEFF_INLINE void scan_warp(const teff_reducer *r, cell *value, cell *before) {
    for (int distance = 1; distance < TEFF_WARP; distance *= 2) {
        cell left;
        cell_shuffle(r, &left, value, (lane() - distance) & (TEFF_WARP - 1));
        if (lane() >= distance) {
            r->join(&left, value);
            cell_copy(r, value, &left);
        }
    }
    cell_shuffle(r, before, value, (lane() - 1) & (TEFF_WARP - 1));
    if (lane() == 0)
        cell_init(r, before);
}

/* One warp stores the join of the groups before `group`: the latest running total, then the own
 * totals after it. */
TEFF_INLINE void look_back_over_groups(const scan *s, uint32_t group) {
    const int64_t watched = (int64_t)group - TEFF_WARP + lane();
    cell seen, prefix;
    int latest;
    for (;; teff_gpu_yield(POLL_NS)) {
        cell_init(s->r, &seen);
        const uint32_t kind =
            watched < 0 ? RUNNING_TOTAL : poll(s, group_state(s, (uint64_t)watched), &seen);
        const uint32_t running = teff_gpu_ballot(TEFF_ALL_LANES, kind == RUNNING_TOTAL);
        const uint32_t missing = teff_gpu_ballot(TEFF_ALL_LANES, kind == 0);
        latest = TEFF_WARP - 1 - __builtin_clz(running | 1);
        if (running && missing >> latest == 0)
            break;
    }
    cell_shuffle(s->r, &prefix, &seen, latest);
    ROLLED
    for (int source = latest + 1; source < TEFF_WARP; source++) {
        cell next;
        cell_shuffle(s->r, &next, &seen, source);
        s->r->join(&prefix, &next);
    }
    if (lane() == 0)
        cell_copy(s->r, shared_cell(s->r, EARLIER_GROUPS), &prefix);
}

/* One warp stores the join of the earlier tiles of the group. It is given the tile's total, which
 * in the last lane of a group's last tile becomes the group's. */
TEFF_INLINE void look_back_in_group(const scan *s, uint32_t tile, cell *total) {
    const int place = (int)(tile % TEFF_WARP);
    if (lane() < place)
        while (!poll(s, tile_state(s, tile - (uint32_t)(place - lane())), total))
            teff_gpu_yield(POLL_NS);
    cell before;
    scan_warp(s->r, total, &before);
    if (lane() != place)
        return;
    if (place == TEFF_WARP - 1)
        publish(s, group_state(s, tile / TEFF_WARP), OWN_TOTAL, total);
    cell_copy(s->r, shared_cell(s->r, EARLIER_TILES), &before);
}

/* The block's last warp brings the tile's total. Every thread gets the tile's prefix. */
TEFF_INLINE void look_back(const scan *s, uint32_t tile, cell *total, cell *prefix) {
    const teff_reducer *const r = s->r;
    if (warp() == TEFF_WARPS - 1)
        look_back_in_group(s, tile, total);
    else if (warp() == 0)
        look_back_over_groups(s, tile / TEFF_WARP);
    teff_gpu_barrier();
    cell_copy(r, prefix, shared_cell(r, EARLIER_GROUPS));
    if (teff_gpu_thread() == TEFF_BLOCK - 1 && tile % TEFF_WARP == TEFF_WARP - 1) {
        cell running;
        cell_copy(r, &running, prefix);
        r->join(&running, total);
        publish(s, group_state(s, tile / TEFF_WARP), RUNNING_TOTAL, &running);
    }
    cell_join(r, prefix, shared_cell(r, EARLIER_TILES));
}

/* Each warp has a contiguous part of the tile in shared memory. The body is called with lanes side
 * by side, so that its accesses coalesce; the joins run with each lane on `items` cells in a row,
 * which is an odd number, so that lanes use different banks. */
TEFF_INLINE char *item(const scan *s, int k) {
    return shared_cell(s->r, TEFF_SHARED_CELLS + warp() * TEFF_WARP * s->items + k);
}

/* Stores what the lane's iterations contribute, from the part's k-th on, for as long as they fill a
 * batch. Returns where it stopped. */
TEFF_INLINE int gather(const scan *s, part p, int k, int batch) {
    ROLLED
    for (; k + (batch - 1) * TEFF_WARP < p.count; k += batch * TEFF_WARP) {
        UNROLLED
        for (int u = 0; u < batch * TEFF_WARP; u += TEFF_WARP) {
            cell value;
            cell_init(s->r, &value);
            s->loop->step(s->args, &(int64_t){p.first + k + u}, &value, false);
            cell_copy(s->r, item(s, k + u), &value);
        }
    }
    return k;
}

/* Makes the final calls in the same way. Leaves the value after the last one. */
TEFF_INLINE int finish(const scan *s, part p, int k, int batch, const cell *prefix, cell *value) {
    ROLLED
    for (; k + (batch - 1) * TEFF_WARP < p.count; k += batch * TEFF_WARP) {
        UNROLLED
        for (int u = 0; u < batch * TEFF_WARP; u += TEFF_WARP) {
            teff_gpu_iteration();
            cell_copy(s->r, value, prefix);
            cell_join(s->r, value, item(s, k + u));
            s->loop->step(s->args, &(int64_t){p.first + k + u}, value, true);
        }
    }
    return k;
}

/* Replaces each stored contribution with the join of those before it in the tile, and gives the
 * tile's prefix. The total goes out first, so that other blocks do not wait for the replacing. */
TEFF_INLINE void accumulate(const scan *s, uint32_t tile, cell *prefix) {
    const teff_reducer *const r = s->r;
    const int own = lane() * s->items;
    cell value, before, total;
    cell_copy(r, &value, item(s, own));
    for (int k = 1; k < s->items; k++)
        cell_join(r, &value, item(s, own + k));
    scan_warp(r, &value, &before);
    if (lane() == TEFF_WARP - 1)
        cell_copy(r, shared_cell(r, warp()), &value);
    teff_gpu_barrier();
    cell_init(r, &value);
    for (int w = 0; w < warp(); w++)
        cell_join(r, &value, shared_cell(r, w));
    cell_copy(r, &total, &value);
    cell_join(r, &total, shared_cell(r, warp()));
    if (s->tiles > 1 && teff_gpu_thread() == TEFF_BLOCK - 1)
        publish(s, tile_state(s, tile), OWN_TOTAL, &total);
    r->join(&value, &before);
    for (int k = 0; k < s->items; k++) {
        cell next;
        cell_copy(r, &next, item(s, own + k));
        cell_copy(r, item(s, own + k), &value);
        r->join(&value, &next);
    }
    cell_init(r, prefix);
    if (s->tiles > 1)
        look_back(s, tile, &total, prefix);
}

/* Where the total waits until the whole kernel is done, if it is for the host. */
TEFF_INLINE void *parked_total(const scan *s) {
    return s->tiles > 1 ? (void *)s->launch->counters->total : shared_cell(s->r, EARLIER_GROUPS);
}

TEFF_INLINE void scan_tile(const scan *s, uint32_t tile, unsigned traits) {
    const bool unrolls = teff_gpu_unrolls(s->loop, traits);
    const int room = TEFF_WARP * s->items;
    const uint64_t offset = ((uint64_t)tile * TEFF_WARPS + (uint64_t)warp()) * (uint64_t)room;
    const int64_t left = s->launch->count - (int64_t)offset;
    const part p = {(int64_t)((uint64_t)s->launch->begin + offset), left < 0      ? 0
                                                                    : left < room ? (int)left
                                                                                  : room};
    cell prefix, value;
    cell_init(s->r, &value);
    int k = unrolls ? gather(s, p, lane(), BATCH) : lane();
    ROLLED
    for (k = gather(s, p, k, 1); k < room; k += TEFF_WARP)
        cell_copy(s->r, item(s, k), &value);
    teff_gpu_sync_lanes(TEFF_ALL_LANES);
    accumulate(s, tile, &prefix);
    teff_gpu_sync_lanes(TEFF_ALL_LANES);
    k = unrolls ? finish(s, p, lane(), BATCH, &prefix, &value) : lane();
    finish(s, p, k, 1, &prefix, &value);
    if (p.count ? left > room || lane() != (p.count - 1) % TEFF_WARP : offset || lane())
        return;
    if (s->launch->to_mailbox)
        cell_copy(s->r, parked_total(s), &value);
    else
        teff_gpu_deliver(s->r, s->launch, traits, &value);
}

/* Blocks that loop each draw one ticket too many. Whoever draws the very last starts a new epoch.
 */
TEFF_INLINE uint32_t take_tile(scan *s, bool loops) {
    uint64_t *const counter = &s->launch->counters->ticket, *const ticket =
                                                                (uint64_t *)teff_gpu_shared() + 1;
    if (teff_gpu_thread() == 0) {
        const uint64_t drawn = *ticket = __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
        if ((uint32_t)drawn + 1 == s->tiles + (loops ? (uint32_t)teff_gpu_blocks() : 0))
            teff_gpu_store(counter, tagged(((uint32_t)(drawn >> 32) + 1) % TEFF_SCAN_EPOCHS, 0));
    }
    teff_gpu_barrier();
    s->epoch = (uint32_t)(*ticket >> 32);
    return (uint32_t)*ticket;
}

TEFF_DEVICE_INLINE void teff_gpu_scan(const teff_loop *loop, const teff_gpu_launch *launch,
                                      const void *args, unsigned traits) {
    scan s = {loop, &loop->reducer, launch, args, launch->items, launch->tiles, 0};
    const bool loops = s.tiles > (uint32_t)teff_gpu_blocks();
    for (uint32_t tile; (tile = s.tiles > 1 ? take_tile(&s, loops) : 0) < s.tiles;) {
        scan_tile(&s, tile, traits);
        if (!loops)
            break;
    }
    if (launch->to_mailbox && teff_gpu_is_last_block(launch) && teff_gpu_thread() == 0) {
        cell total;
        cell_copy(s.r, &total, parked_total(&s));
        teff_gpu_deliver(s.r, launch, traits, &total);
    }
}
