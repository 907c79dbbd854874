/* Open addressing with linear probing. A slot's key is written once, and is published by a release
 * of its state; whoever acquires a state with the right tag can then read the key. An erased slot
 * keeps its key, so that no key can ever be in two slots. */
#pragma once

#include <teff/atomic.h>
#include <teff/view_copy.h>

typedef enum teff_insertion { TEFF_INSERTED, TEFF_PRESENT, TEFF_FULL } teff_insertion;

/* A state is 0 while the slot is unused, and then 30 bits of the key's hash above one of these. */
enum { TEFF_SLOT_BUSY = 1, TEFF_SLOT_LIVE = 2, TEFF_SLOT_ERASED = 3, TEFF_SLOT_PHASE = 3 };

/* At half load the longest probe is about 3.6 log2(keys) for a random hash, far short of this. */
enum { TEFF_MOST_PROBES = 512 };

typedef struct teff_slot_layout {
    size_t size, key_offset, key_size;
} teff_slot_layout;

typedef struct teff_table {
    char *slots;
    int64_t count;
    teff_slot_layout layout;
} teff_table;

/* A const map is only searched. */
TEFF_INLINE char *teff_unconst(const void *slots) {
    char *writable;
    __builtin_memcpy((void *)&writable, (const void *)&slots, sizeof slots);
    return writable;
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

TEFF_INLINE bool teff_keys_match(const void *a, const void *b, size_t size) {
    uint64_t difference = 0;
    for (size_t at = 0; at < size; at += 8)
        difference |= teff_key_word(a, size, at) ^ teff_key_word(b, size, at);
    return !difference;
}

#ifdef TEFF_DEVICE_PASS
void teff_gpu_yield(uint32_t nanoseconds); // NOLINT(readability-redundant-declaration)
#define TEFF_AWAIT_SLOT_() teff_gpu_yield(32)
#else
#define TEFF_AWAIT_SLOT_() teff_cpu_pause()
#endif

/* The key's live slot, or NULL. If `claims`, it may instead take a slot for the key, which it
 * leaves busy. *state gets the slot's. */
TEFF_INLINE void *teff_table_probe(teff_table t, const void *key, bool claims, uint32_t *state) {
    const uint64_t hash = teff_key_hash(key, t.layout.key_size);
    const uint32_t tag = (uint32_t)hash & ~(uint32_t)TEFF_SLOT_PHASE;
    int64_t at = (int64_t)((teff_uint128)hash * (uint64_t)t.count >> 64);
    for (int left = t.count < TEFF_MOST_PROBES ? (int)t.count : TEFF_MOST_PROBES; left > 0;) {
        char *const slot = t.slots + (size_t)at * t.layout.size;
        uint32_t *const word = (uint32_t *)slot;
        uint32_t seen = __atomic_load_n(word, __ATOMIC_ACQUIRE);
        if (seen == (tag | TEFF_SLOT_BUSY)) {
            TEFF_AWAIT_SLOT_();
            continue;
        }
        if (seen && ((seen ^ tag) > TEFF_SLOT_PHASE ||
                     !teff_keys_match(slot + t.layout.key_offset, key, t.layout.key_size))) {
            at = at + 1 < t.count ? at + 1 : 0;
            left--;
            continue;
        }
        *state = seen;
        if (seen == (tag | TEFF_SLOT_LIVE))
            return slot;
        if (!claims)
            return NULL;
        *state = tag | TEFF_SLOT_BUSY;
        if (!__atomic_compare_exchange_n(word, &seen, *state, false, __ATOMIC_RELAXED,
                                         __ATOMIC_RELAXED))
            continue;
        if (!seen)
            __builtin_memcpy(slot + t.layout.key_offset, key, t.layout.key_size);
        return slot;
    }
    return NULL;
}

TEFF_INLINE void teff_slot_publish(void *slot, uint32_t busy) {
    __atomic_store_n((uint32_t *)slot, busy + (TEFF_SLOT_LIVE - TEFF_SLOT_BUSY), __ATOMIC_RELEASE);
}

TEFF_INLINE bool teff_slot_erase(void *slot, uint32_t live) {
    return slot && __atomic_compare_exchange_n((uint32_t *)slot, &live, live | TEFF_SLOT_ERASED,
                                               false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

TEFF_INLINE bool teff_slot_is_live(const void *slot) {
    return (__atomic_load_n((const uint32_t *)slot, __ATOMIC_ACQUIRE) & TEFF_SLOT_PHASE) ==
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

#define TEFF_SLOT_LAYOUT_(Slot) \
    ((teff_slot_layout){sizeof(Slot), offsetof(Slot, key), sizeof(((Slot *)0)->key)})

/* Probes, and evaluates `then`, which sees the names that are pasted from `s`. */
#define TEFF_PROBE_(...) TEFF_PROBE_NAMED_(TEFF_PP_UNIQUE(teff_s), __VA_ARGS__)
#define TEFF_PROBE_NAMED_(s, ...) TEFF_PROBE_AS_(s, __VA_ARGS__)
#define TEFF_PROBE_AS_(s, map, wanted, claims, before, then, ...)                            \
    __extension__({                                                                          \
        const __auto_type s##_map = (map);                                                   \
        TEFF_VALUE_TYPE_OF(s##_map.data->key) s##_key = wanted;                              \
        before(s, __VA_ARGS__) TEFF_CLEAR_PADDING_(&s##_key);                                \
        uint32_t s##_state = 0;                                                              \
        __typeof__(s##_map.data) s =                                                         \
            teff_table_probe((teff_table){teff_unconst(s##_map.data), s##_map.dim[0].extent, \
                                          TEFF_SLOT_LAYOUT_(__typeof__(*s))},                \
                             &s##_key, claims, &s##_state);                                  \
        then(s, __VA_ARGS__);                                                                \
    })

#define TEFF_TAKE_VALUE_(s, reducer, ...) \
    const __typeof__(s##_map.data->value) s##_value = __VA_ARGS__;
#define TEFF_THEN_VALUE_(s, ...) s ? &s->value : NULL
#define TEFF_THEN_EXISTS_(s, ...) s != NULL
#define TEFF_THEN_ERASE_(s, ...) teff_slot_erase(s, s##_state)
#define TEFF_THEN_SETTLE_(s, if_new, if_present)      \
    !s ? TEFF_FULL                                    \
    : (s##_state & TEFF_SLOT_PHASE) == TEFF_SLOT_LIVE \
        ? (if_present, TEFF_PRESENT)                  \
        : (if_new, teff_slot_publish(s, s##_state), TEFF_INSERTED)
#define TEFF_THEN_ADD_(s, ...) TEFF_THEN_SETTLE_(s, (void)0, (void)0)
#define TEFF_THEN_INSERT_(s, ...) TEFF_THEN_SETTLE_(s, s->value = s##_value, (void)0)
#define TEFF_THEN_COMBINE_(s, reducer, ...) \
    TEFF_THEN_SETTLE_(s, s->value = s##_value, teff_atomic_join(reducer, &s->value, s##_value))
