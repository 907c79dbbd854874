/* Open addressing over groups of eight slots. Each slot has a byte of state, and a group's bytes
 * are one word, apart from the slots. The words fit in a cache where the slots do not, and a probe
 * reads one slot as a rule.
 *
 * A slot's key is written once, and is published by a release of its word. No change to a word
 * overwrites another slot's byte, so whoever acquires it can read all keys published there.
 * An erased slot keeps its key, so that no key can ever be in two slots. */
#pragma once

#include <teff/atomic.h>
#include <teff/view_copy.h>

typedef enum teff_insertion { TEFF_INSERTED, TEFF_PRESENT, TEFF_FULL } teff_insertion;

/* A slot's state. A busy one has six bits of the key's hash added, and a live one has seven. */
enum { TEFF_SLOT_UNUSED = 0, TEFF_SLOT_ERASED = 1, TEFF_SLOT_BUSY = 64, TEFF_SLOT_LIVE = 128 };

/* A table within its capacity is two thirds full, and a random hash fills this many groups in a row
 * with a chance below 10^-30. */
enum { TEFF_GROUP = 8, TEFF_MOST_PROBES = 128 };

/* The words follow the slots, in the last elements of the same view. */
typedef struct teff_table {
    char *slots;
    int64_t groups;
    size_t size, key_size; /* of a slot, and of the key at its start */
} teff_table;

/* Where a probe ended. A claimed slot is busy until it is published. */
typedef struct teff_place {
    uint64_t *words;
    int64_t group;
    uint32_t shift, live;
    bool is_claimed;
} teff_place;

TEFF_INLINE teff_table teff_table_of(teff_view_parts view, size_t key_size) {
    const size_t size = view.element_size,
                 groups = (size_t)view.dim[0].extent * size / (TEFF_GROUP * (size + 1));
    return (teff_table){view.data, (int64_t)groups, size, key_size};
}

TEFF_INLINE uint64_t *teff_table_words(teff_table t) {
    return (uint64_t *)(t.slots + (size_t)t.groups * TEFF_GROUP * t.size);
}

TEFF_INLINE uint64_t teff_key_word(const void *key, size_t size, size_t at) {
    uint64_t word = 0;
    __builtin_memcpy(&word, (const char *)key + at, size - at < 8 ? size - at : 8);
    return word;
}

TEFF_INLINE uint64_t teff_key_hash(const void *key, size_t size) {
    uint64_t hash = 0;
    for (size_t at = 0; at < size; at += 8) {
        hash ^= teff_key_word(key, size, at);
        hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
        hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9U;
    }
    return hash;
}

/* A slot is as aligned as its size allows, and a GPU needs to be told. */
TEFF_INLINE char *teff_slot_at(teff_table t, int64_t group, uint32_t shift) {
    char *const slot = t.slots + ((size_t)group * TEFF_GROUP + shift / 8) * t.size;
    return t.size % 8 == 0   ? __builtin_assume_aligned(slot, 8)
           : t.size % 4 == 0 ? __builtin_assume_aligned(slot, 4)
                             : slot;
}

TEFF_INLINE bool teff_keys_match(const void *a, const void *b, size_t size) {
    uint64_t difference = 0;
    for (size_t at = 0; at < size; at += 8)
        difference |= teff_key_word(a, size, at) ^ teff_key_word(b, size, at);
    return !difference;
}

#ifdef TEFF_DEVICE_PASS
void teff_gpu_yield(uint32_t nanoseconds); // NOLINT(readability-redundant-declaration)
#define TEFF_AWAIT_SLOT_() teff_gpu_yield(32)
#define TEFF_FETCH_SLOTS_(slots) (void)0
#else
#define TEFF_AWAIT_SLOT_() teff_cpu_pause()
#define TEFF_FETCH_SLOTS_(slots) __builtin_prefetch(slots)
#endif

/* A bit for each byte that equals `state`, and the shift of the first such byte. A CPU overlaps the
 * cache misses of as many probes as fit its window of instructions, so each instruction counts. */
#if defined(__x86_64__) && !defined(TEFF_DEVICE_PASS)
TEFF_INLINE uint64_t teff_slots_in_state(uint64_t word, uint32_t state) {
    typedef char bytes __attribute__((vector_size(16)));
    typedef uint64_t words __attribute__((vector_size(16)));
    const int equal = __builtin_ia32_pmovmskb128((bytes)((bytes)(words){word, 0} == (char)state));
    return state == TEFF_SLOT_UNUSED ? (uint8_t)equal : (uint32_t)equal;
}

TEFF_INLINE uint32_t teff_first_shift(uint64_t slots) {
    return (uint32_t)__builtin_ctzll(slots) * 8;
}
#else
TEFF_INLINE uint64_t teff_slots_in_state(uint64_t word, uint32_t state) {
    const uint64_t ones = 0x0101010101010101U, low = 127 * ones, x = word ^ state * ones;
    return ~(((x & low) + low) | x | low);
}

TEFF_INLINE uint32_t teff_first_shift(uint64_t slots) {
    return (uint32_t)__builtin_ctzll(slots) & 56;
}
#endif

TEFF_INLINE uint32_t teff_busy_state(uint32_t live) {
    return TEFF_SLOT_BUSY + live % TEFF_SLOT_BUSY;
}

/* The key's live slot, or NULL. If `claims`, it may instead take a slot for the key. The claim
 * fails if any of the group's states has changed since the search. */
TEFF_INLINE void *teff_table_probe(teff_table t, const void *key, bool claims, teff_place *place) {
    const uint64_t hash = teff_key_hash(key, t.key_size);
    const uint32_t live = TEFF_SLOT_LIVE | (uint8_t)(hash >> 20);
    int64_t group = (int64_t)((teff_uint128)hash * (uint64_t)t.groups >> 64);
    *place = (teff_place){.words = teff_table_words(t)};
    for (int left = t.groups < TEFF_MOST_PROBES ? (int)t.groups : TEFF_MOST_PROBES; left > 0;) {
        uint64_t *const word = place->words + group;
        TEFF_FETCH_SLOTS_(teff_slot_at(t, group, 0));
        uint64_t seen = __atomic_load_n(word, __ATOMIC_ACQUIRE),
                 same = teff_slots_in_state(seen, live) |
                        (claims ? teff_slots_in_state(seen, TEFF_SLOT_ERASED) : 0);
        while (same &&
               !teff_keys_match(teff_slot_at(t, group, teff_first_shift(same)), key, t.key_size))
            same &= same - 1;
        if (claims && !same && teff_slots_in_state(seen, teff_busy_state(live))) {
            TEFF_AWAIT_SLOT_();
            continue;
        }
        const uint64_t chosen = same ? same : teff_slots_in_state(seen, TEFF_SLOT_UNUSED);
        if (!chosen) {
            group = group + 1 < t.groups ? group + 1 : 0;
            left--;
            continue;
        }
        const uint32_t shift = teff_first_shift(chosen), state = (uint8_t)(seen >> shift);
        char *const slot = teff_slot_at(t, group, shift);
        *place = (teff_place){place->words, group, shift, live, claims && state != live};
        if (!slot)
            __builtin_unreachable(); /* which spares the caller a test */
        if (!place->is_claimed)
            return same ? slot : NULL;
        if (!__atomic_compare_exchange_n(word, &seen,
                                         seen ^ (uint64_t)(state ^ teff_busy_state(live)) << shift,
                                         false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            continue;
        if (!same)
            __builtin_memcpy(slot, key, t.key_size);
        return slot;
    }
    return NULL;
}

/* x86-64 orders a byte's store before a load of its word. C and ThreadSanitizer do not know that.
 */
TEFF_INLINE void teff_slot_publish(teff_place p) {
#if defined(__x86_64__) && !defined(TEFF_DEVICE_PASS) && !TEFF_THREAD_SANITIZER
    __atomic_store_n((uint8_t *)(p.words + p.group) + p.shift / 8, (uint8_t)p.live,
                     __ATOMIC_RELEASE);
#else
    __atomic_fetch_xor(p.words + p.group, (uint64_t)(teff_busy_state(p.live) ^ p.live) << p.shift,
                       __ATOMIC_RELEASE);
#endif
}

TEFF_INLINE bool teff_slot_erase(teff_place p) {
    for (uint64_t seen = __atomic_load_n(p.words + p.group, __ATOMIC_RELAXED);
         (uint8_t)(seen >> p.shift) == p.live;)
        if (__atomic_compare_exchange_n(p.words + p.group, &seen,
                                        seen ^ (uint64_t)(p.live ^ TEFF_SLOT_ERASED) << p.shift,
                                        false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return true;
    return false;
}

TEFF_INLINE bool teff_slot_is_live(teff_table t, int64_t i) {
    return (uint64_t)i < (uint64_t)t.groups * TEFF_GROUP &&
           __atomic_load_n(teff_table_words(t) + i / TEFF_GROUP, __ATOMIC_ACQUIRE) >>
                   i % TEFF_GROUP * 8 &
               TEFF_SLOT_LIVE;
}

/* Keys are compared as bytes. gcc can clear their padding, and clang can tell that there is some.
 */
#ifdef __clang__
#define TEFF_CLEAR_PADDING_(key) (void)0
#define TEFF_CHECK_KEY_(K)                                                                         \
    __extension__ _Static_assert(                                                                  \
        __builtin_classify_type(*(__typeof__(K) *)0) == 5 /* a pointer */ ||                       \
            __builtin_constant_p(__builtin_bit_cast(                                               \
                                     struct { signed char b[sizeof(K)]; }, (__typeof__(K)){0})     \
                                     .b[0]),                                                       \
        "keys are compared as bytes, so they must have no padding; make a struct key of integers " \
        "and real numbers, with no gaps")
#else
#define TEFF_CLEAR_PADDING_(key) __builtin_clear_padding(key)
#define TEFF_CHECK_KEY_(K) _Static_assert(sizeof(K) > 0, "a key cannot be empty")
#endif

#define TEFF_TABLE_OF_(map) teff_table_of(TEFF_PARTS_(map), sizeof(map).data->key)

/* Probes, and evaluates `then`, which sees the names that are pasted from `s`. */
#define TEFF_PROBE_(...) TEFF_PROBE_NAMED_(TEFF_PP_UNIQUE(teff_s), __VA_ARGS__)
#define TEFF_PROBE_NAMED_(s, ...) TEFF_PROBE_AS_(s, __VA_ARGS__)
#define TEFF_PROBE_AS_(s, map, wanted, claims, before, then, ...)                    \
    __extension__({                                                                  \
        const __auto_type s##_map = (map);                                           \
        TEFF_VALUE_TYPE_OF(s##_map.data->key) s##_key = wanted;                      \
        before(s, __VA_ARGS__) TEFF_CLEAR_PADDING_(&s##_key);                        \
        teff_place s##_place;                                                        \
        __typeof__(s##_map.data) s =                                                 \
            teff_table_probe(TEFF_TABLE_OF_(s##_map), &s##_key, claims, &s##_place); \
        then(s, __VA_ARGS__);                                                        \
    })

#define TEFF_TAKE_VALUE_(s, reducer, ...) \
    const __typeof__(s##_map.data->value) s##_value = __VA_ARGS__;
#define TEFF_THEN_VALUE_(s, ...) s ? &s->value : NULL
#define TEFF_THEN_EXISTS_(s, ...) s != NULL
#define TEFF_THEN_ERASE_(s, ...) s &&teff_slot_erase(s##_place)
#define TEFF_THEN_SETTLE_(s, if_new, if_present)         \
    !s                      ? TEFF_FULL                  \
    : !s##_place.is_claimed ? (if_present, TEFF_PRESENT) \
                            : (if_new, teff_slot_publish(s##_place), TEFF_INSERTED)
#define TEFF_THEN_ADD_(s, ...) TEFF_THEN_SETTLE_(s, (void)0, (void)0)
#define TEFF_THEN_INSERT_(s, ...) TEFF_THEN_SETTLE_(s, s->value = s##_value, (void)0)
#define TEFF_THEN_COMBINE_(s, reducer, ...)    \
    TEFF_THEN_SETTLE_(s, s->value = s##_value, \
                      TEFF_ATOMIC_JOIN_(reducer, POPULAR, &s->value, s##_value))
