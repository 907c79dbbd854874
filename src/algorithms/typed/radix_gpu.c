/* The radix sort of the GPU. One kernel counts every digit. Each pass then reads and writes the
 * keys once: a tile learns where its keys go from the tiles before it, as a scan does. */
#include "algorithms/typed/element.h"
#include "core/arithmetic.h"
#include "device/primitives.h"
#include "device/protocol.h"
#include <teff/instance.h>
#include <teff/team.h>

enum {
    BINS = TEFF_BLOCK, /* a digit is a byte, and each has a thread */
    DIGITS = sizeof(code),
    ITEMS = sizeof(code) <= 4   ? 24
            : sizeof(code) == 8 ? 16
                                : 8,         /* in each thread's registers */
    PAIR_ITEMS = sizeof(code) <= 8 ? 12 : 8, /* with values, a tile then fits every GPU's scratch */
    SURVEY_ITEMS = 8,
    LOOK_BACK = 4, /* tiles at a time */
    SHORT_RUN = 16
};

#define UNROLLED _Pragma("GCC unroll 32")

typedef struct pass {
    teff_pairs to, from;
    int64_t count;
    size_t value_size;
    code sign;
    int shift;
    unsigned flip; /* the digit of `sign` at that shift */
} pass;

TEFF_INLINE code code_at(const pass *p, int64_t i) {
    return code_of(((const element *)p->from.keys)[i], p->sign);
}

TEFF_INLINE void move_item(const pass *p, int64_t place, int64_t i) {
    ((element *)p->to.keys)[place] = ((const element *)p->from.keys)[i];
    move_value(p->value_size, p->to.values, place, p->from.values, i);
}

/* Finishes keys that are in order but for their bits below p.shift. Each short run of keys that
 * agree above is ranked by comparison. A long one stays, and is reported unless it is in order. */
TEFF_REDUCE(sort_runs, i, TEFF_BOR(int), unfinished, (pass, p)) {
    const code own = code_at(&p, i);
    int64_t first = i, last = i + 1, place = i;
    for (code other; first > 0 && i - first < SHORT_RUN &&
                     !(((other = code_at(&p, first - 1)) ^ own) >> p.shift);
         first--)
        place -= other > own;
    for (code other; last < p.count && last - first <= SHORT_RUN &&
                     !(((other = code_at(&p, last)) ^ own) >> p.shift);
         last++)
        place += other < own;
    const bool is_long = last - first > SHORT_RUN;
    *unfinished |= is_long && first < i && code_at(&p, i - 1) > own;
    move_item(&p, is_long ? i : place, i);
}

/* What the kernels share. The states follow: one for each bin of each tile. */
typedef struct tallies {
    uint64_t bins[DIGITS][BINS]; /* counts, and then where each bin starts */
    uint64_t tickets[2 * DIGITS];
} tallies;

TEFF_INLINE void count_one(uint32_t *counter) { __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED); }

TEFF_TEAM_FOR(sort_survey, team, (pass, p), (tallies *, all)) {
    uint32_t *const counts = teff_team_scratch(team, TEFF_FAST, uint32_t, DIGITS *BINS);
    TEFF_THREAD_FOR(team, k, 0, DIGITS * BINS)
        counts[k] = 0;
    teff_team_barrier(team);
    const int64_t span = (int64_t)SURVEY_ITEMS * TEFF_BLOCK;
    for (int64_t first = team->league_rank * span + team->rank; first < p.count;
         first += team->league_size * span) {
        code codes[SURVEY_ITEMS];
        UNROLLED
        for (int64_t j = 0; j < SURVEY_ITEMS; j++)
            codes[j] = code_at(&p, min64(first + j * TEFF_BLOCK, p.count - 1));
        UNROLLED
        for (int64_t j = 0; j < SURVEY_ITEMS; j++) {
            if (first + j * TEFF_BLOCK >= p.count)
                break;
            UNROLLED
            for (int d = 0; d < DIGITS; d++)
                count_one(&counts[d * BINS + (uint8_t)(codes[j] >> 8 * d)]);
        }
    }
    teff_team_barrier(team);
    TEFF_THREAD_FOR(team, k, 0, DIGITS * BINS) {
        if (counts[k])
            __atomic_fetch_add(&all->bins[k / BINS][k % BINS], counts[k], __ATOMIC_RELAXED);
    }
}

/* A tile's scratch memory. Its keys follow, and then its values. */
typedef struct tile_memory {
    uint32_t next[TEFF_WARPS][BINS]; /* each warp's counts, and then its next place in the tile */
    int64_t offset[BINS];            /* from a place in the tile to the place in the output */
} tile_memory;

#ifdef TEFF_DEVICE_PASS
/* A state is a count above a tag, which tells this pass's from any other's, and whether it covers
 * just the tile or all up to its end. It is one word, so it needs no fence. */
enum { TAG_BITS = 8, OF_TILE = 1, OF_PREFIX = 2, TAGS = 4 };

TEFF_INLINE void publish(uint64_t *state, uint64_t count, int turn, int covers) {
    teff_gpu_store(state, count << TAG_BITS | (uint64_t)(turn * TAGS + covers));
}

/* Tiles are taken in order, so every one before this has started. */
TEFF_INLINE uint64_t look_back(const uint64_t *bin_states, int64_t tile, int turn) {
    for (uint64_t sum = 0;;) {
        uint64_t seen[LOOK_BACK];
        UNROLLED
        for (int k = 0; k < LOOK_BACK; k++)
            seen[k] = teff_gpu_load(bin_states + max64(0, tile - 1 - k) * BINS);
        UNROLLED
        for (int k = 0; k < LOOK_BACK; k++, tile--) {
            const int covers = (uint8_t)seen[k] - turn * TAGS;
            if (covers < OF_TILE) {
                teff_gpu_yield(0);
                break;
            }
            sum += seen[k] >> TAG_BITS;
            if (covers == OF_PREFIX)
                return sum;
        }
    }
}

/* Gives a warp's keys places in the order of its lanes. */
TEFF_INLINE uint32_t take_place(uint32_t *next, unsigned digit, int lane) {
    const uint32_t peers = teff_gpu_match_byte(digit);
    const uint32_t place = next[digit] + (uint32_t)__builtin_popcount(peers & ((1U << lane) - 1));
    teff_gpu_sync_lanes(TEFF_ALL_LANES);
    if (peers >> lane == 1)
        next[digit] = place + 1;
    teff_gpu_sync_lanes(TEFF_ALL_LANES);
    return place;
}

TEFF_INLINE unsigned digit_of(const pass *p, element key) {
    return (uint8_t)((unsigned)(code_of(key, 0) >> p->shift) ^ p->flip);
}

/* The same digit, if `zero` is 0. A compiler that cannot tell works it out afresh, and does not
 * spill registers to keep it from earlier. */
TEFF_INLINE unsigned fresh_digit_of(pass p, element key, uint32_t zero) {
    if (IS_FLOATING) {
        code bits;
        __builtin_memcpy(&bits, &key, sizeof bits);
        bits ^= (code)zero;
        __builtin_memcpy(&key, &bits, sizeof bits);
    } else {
        p.shift += (int)zero;
    }
    return digit_of(&p, key);
}

/* Loads that have a condition can end up waiting for each other, so a whole tile's have none. */
TEFF_INLINE void load_keys(element *keys, int items, const element *from, int left, code sign) {
    element filler;
    __builtin_memcpy(&filler, &(code){(code)~sign}, sizeof filler);
    if (left > (items - 1) * TEFF_WARP) {
        UNROLLED
        for (int j = 0; j < items; j++)
            keys[j] = from[j * TEFF_WARP];
    } else {
        UNROLLED
        for (int j = 0; j < items; j++)
            keys[j] = j * TEFF_WARP < left ? from[j * TEFF_WARP] : filler;
    }
}

/* All loads come first, so that they are in flight together. */
TEFF_INLINE void stage_values(size_t size, const pass *p, void *values, const uint32_t *places,
                              int64_t first, int left) {
    uint64_t held[PAIR_ITEMS] = {};
    UNROLLED
    for (int j = 0; j < PAIR_ITEMS; j++)
        if (j * TEFF_WARP < left)
            move_value(size, &held[j], 0, p->from.values, first + (int64_t)j * TEFF_WARP);
    UNROLLED
    for (int j = 0; j < PAIR_ITEMS; j++)
        move_value(size, values, places[j], &held[j], 0);
}

/* The last tile is filled up with a key of the last bin, which is then not written. */
TEFF_INLINE void deal_tile(teff_team *team, const pass *p, tallies *all, int turn,
                           bool has_values) {
    const int items = has_values ? PAIR_ITEMS : ITEMS, tile_size = items * TEFF_BLOCK;
    teff_keep_lean();
    __builtin_assume(team->size == TEFF_BLOCK && team->vector_length == 1);
    tile_memory *const m = teff_team_scratch(team, TEFF_FAST, tile_memory, 1);
    element *const staged = (element *)(m + 1);
    int64_t tile =
        team->rank ? 0 : (int64_t)__atomic_fetch_add(&all->tickets[turn], 1, __ATOMIC_RELAXED);
    UNROLLED
    for (int w = 0; w < TEFF_WARPS; w++)
        m->next[w][team->rank] = 0;
    teff_team_broadcast(team, &tile, 0);
    const int length = (int)min64(tile_size, p->count - tile * tile_size);

    const int bin = team->rank, warp = bin / TEFF_WARP, lane = bin % TEFF_WARP,
              own = warp * TEFF_WARP * items + lane;
    element keys[ITEMS];
    load_keys(keys, items, (const element *)p->from.keys + tile * tile_size + own, length - own,
              p->sign);
    UNROLLED
    for (int j = 0; j < items; j++)
        count_one(&m->next[warp][digit_of(p, keys[j])]);
    teff_team_barrier(team);

    uint32_t count = 0, start = 0, sum = 0;
    UNROLLED
    for (int w = 0; w < TEFF_WARPS; w++)
        count += m->next[w][bin];
    uint64_t *const states = (uint64_t *)(all + 1) + bin;
    if (tile > 0)
        publish(states + tile * BINS, count, turn, OF_TILE);
    TEFF_THREAD_SCAN(team, k, 0, BINS, TEFF_SUM(uint32_t), sum, final) {
        start = final ? sum : start;
        sum += count;
    }
    sum = start;
    UNROLLED
    for (int w = 0; w < TEFF_WARPS; w++) {
        const uint32_t of_warp = m->next[w][bin];
        m->next[w][bin] = sum;
        sum += of_warp;
    }
    teff_team_barrier(team);

    const uint32_t zero = sum >> 31; /* the sum is at most a tile's size */
    uint32_t places[ITEMS];
    UNROLLED
    for (int j = 0; j < items; j++) {
        places[j] = take_place(m->next[warp], fresh_digit_of(*p, keys[j], zero), lane);
        staged[places[j]] = keys[j];
    }
    if (has_values && p->value_size == 4)
        stage_values(4, p, staged + tile_size, places, tile * tile_size + own, length - own);
    else if (has_values)
        stage_values(8, p, staged + tile_size, places, tile * tile_size + own, length - own);
    const uint64_t before = tile ? look_back(states, tile, turn) : all->bins[p->shift / 8][bin];
    publish(states + tile * BINS, before + count, turn, OF_PREFIX);
    m->offset[bin] = (int64_t)before - start;
    teff_team_barrier(team);

    _Pragma("GCC unroll 4") for (int k = bin; k < length; k += TEFF_BLOCK) {
        const element key = staged[k];
        const int64_t place = m->offset[digit_of(p, key)] + k;
        ((element *)p->to.keys)[place] = key;
        move_value(has_values ? p->value_size : 0, p->to.values, place, staged + tile_size, k);
    }
}
#else
#define deal_tile(...) (void)0
#endif

TEFF_TEAM_FOR(sort_keys, team, (pass, p), (tallies *, all), (int, turn)) {
    deal_tile(team, &p, all, turn, false);
}
TEFF_TEAM_FOR(sort_pairs, team, (pass, p), (tallies *, all), (int, turn)) {
    deal_tile(team, &p, all, turn, true);
}

/* Which digits vary, and the lowest of them that is likely to be needed to tell keys apart. */
typedef struct outlook {
    bool varies[DIGITS];
    int needed;
} outlook;

/* Also turns the counts into starts. */
static outlook assess(tallies *t, int64_t count) {
    outlook o = {.needed = DIGITS};
    double twins = (double)count; /* of a key, by the digits so far, if those are independent */
    int spared = 0;
    for (int d = DIGITS - 1; d >= 0; d--) {
        double squares = 0;
        uint64_t before = 0;
        for (uint64_t *bin = t->bins[d]; bin < t->bins[d] + BINS; bin++) {
            const uint64_t own = *bin;
            o.varies[d] |= own && own != (uint64_t)count;
            squares += (double)own * (double)own;
            *bin = before;
            before += own;
        }
        if (twins > 0.5)
            o.needed = d;
        else
            spared += o.varies[d];
        twins *= squares / ((double)count * (double)count);
    }
    if (spared < 2) /* sort_runs costs as much as a pass */
        o.needed = 0;
    return o;
}

static void turn_round(pass *p) {
    const teff_pairs from = p->to;
    p->to = p->from;
    p->from = from;
}

static int tile_of(const pass *p) { return (p->value_size ? PAIR_ITEMS : ITEMS) * TEFF_BLOCK; }

static teff_league blocks(teff_space space, int64_t count, size_t scratch) {
    return teff_league(space, count, .team_size = TEFF_BLOCK, .vector_length = 1,
                       .team_scratch = {scratch});
}

static teff_status run_passes(teff_space space, pass *p, tallies *all, const outlook *o,
                              int *turn) {
    const teff_league tiles =
        blocks(space, divide_up(p->count, tile_of(p)),
               sizeof(tile_memory) + (size_t)tile_of(p) * (sizeof(element) + p->value_size));
    for (int d = o->needed; d < DIGITS; d++)
        if (o->varies[d]) {
            p->shift = 8 * d;
            p->flip = IS_FLOATING ? 0 : (uint8_t)(p->sign >> p->shift);
            TEFF_TRY((p->value_size ? sort_pairs : sort_keys)(tiles, *p, all, (*turn)++));
            turn_round(p);
        }
    return TEFF_OK;
}

/* Leaves the items in p->from. */
static teff_status sort_many(teff_space space, pass *p, tallies *all) {
    /* Enough to fill the GPU, and for no team's 32-bit counts to overflow. */
    const int64_t surveyors = min64(divide_up(p->count, (int64_t)SURVEY_ITEMS * TEFF_BLOCK),
                                    space->concurrency / TEFF_BLOCK + p->count / INT32_MAX + 1);
    TEFF_TRY(sort_survey(blocks(space, surveyors, sizeof(uint32_t[DIGITS][BINS])), *p, all));
    tallies known;
    TEFF_TRY(teff_copy(space, known.bins, all->bins, sizeof known.bins));
    outlook o = assess(&known, p->count);
    TEFF_TRY(teff_copy(space, all->bins, known.bins, sizeof known.bins));
    int turn = 0, unfinished;
    TEFF_TRY(run_passes(space, p, all, &o, &turn));
    if (!o.needed)
        return TEFF_OK;
    p->shift = 8 * o.needed;
    TEFF_TRY(sort_runs(teff_range(space, 0, p->count), &unfinished, *p));
    turn_round(p);
    o.needed = 0;
    return unfinished ? run_passes(space, p, all, &o, &turn) : TEFF_OK;
}

teff_status OF_KIND(teff_sort_gpu_)(const teff_sorting *job) {
    teff_space space = job->space;
    pass p = {job->spare, job->items, job->count, job->value_size, sign_bit(job->is_signed), 0, 0};
    tallies *const all =
        teff_alloc(space, "a sort's counts",
                   sizeof *all + (size_t)divide_up(p.count, tile_of(&p)) * BINS * sizeof(uint64_t));
    const teff_status status = all ? sort_many(space, &p, all) : teff_last_failure();
    teff_free(space, all);
    if (p.from.keys != job->items.keys) {
        TEFF_TRY(teff_copy_async(space, p.to.keys, p.from.keys, (size_t)p.count * sizeof(element)));
        TEFF_TRY(
            teff_copy_async(space, p.to.values, p.from.values, (size_t)p.count * p.value_size));
    }
    return status;
}
