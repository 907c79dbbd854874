/* Scatter views on the GPU. A block's private copy is a cache in shared memory: an update claims a
 * line for its part of the target, lines are never evicted, and an update that finds no room goes
 * straight to the target. A small target fits whole. The block joins its lines into the target as
 * it ends, so there is nothing left to contribute. */
#include "device/cell.h"

#include <teff/detail/scatter_update.h>

enum { PROBES = 3, PROBE_STEP = 21, NEAR_ELEMENTS = 4 * TEFF_CACHE_LINE, NEAR_LANES = 8 };

/* Each is the tag of the target's line that it holds, or 0. */
TEFF_INLINE uint32_t *tags_of(uint32_t offset) { return (uint32_t *)(teff_gpu_shared() + offset); }

/* The last index of the line. */
TEFF_INLINE uint32_t tag_of(uint32_t index) { return index | (TEFF_CACHE_LINE - 1); }

TEFF_INLINE char *element_of(uint32_t offset, uint32_t lines, uint32_t element, uint32_t size) {
    const uint32_t at = offset + (uint32_t)teff_gpu_cache_tag_bytes(lines) + element * size;
    return teff_gpu_shared() + at;
}

/* Whether several lanes are near the lowest one's element, and yet spread out. Scattered updates
 * never come back to a line, and lanes that meet on an element do better to combine. */
TEFF_INLINE bool suits_cache(uint32_t active, uint32_t index) {
    const int lowest = __builtin_ctz(active);
    const uint32_t first = teff_gpu_shuffle(active, index, lowest),
                   distance = index < first ? first - index : index - first;
    const uint32_t near = teff_gpu_ballot(active, distance <= NEAR_ELEMENTS &&
                                                      distance >= (uint32_t)(lane() - lowest));
    return near == active || __builtin_popcount(near) >= NEAR_LANES;
}

TEFF_INLINE int probe_for_line(uint32_t cache_offset, uint32_t lines, uint32_t wanted) {
    ROLLED
    for (uint32_t probe = 0; probe < PROBES; probe++) {
        const uint32_t slot = (wanted / TEFF_CACHE_LINE + probe * PROBE_STEP) & (lines - 1);
        uint32_t *const tag = tags_of(cache_offset) + slot;
        uint64_t seen = teff_word_load(tag, sizeof *tag);
        if (!seen)
            seen = teff_word_swap_if(tag, sizeof *tag, 0, wanted);
        if (!seen || seen == wanted)
            return (int)slot;
    }
    return -1;
}

/* Returns the element's place in the cache, which is negative if there is none. One lane asks for
 * all that want its line. */
static __attribute__((noinline)) int claim_line(uint32_t cache_offset, uint32_t lines,
                                                uint32_t index, bool is_optional) {
    const uint32_t active = teff_gpu_active(), tag = tag_of(index);
    if (is_optional && !suits_cache(active, index))
        return -1;
    const int leader = __builtin_ctz(teff_gpu_match(active, tag));
    const int slot = lane() == leader ? probe_for_line(cache_offset, lines, tag) : 0;
    return (int)(teff_gpu_shuffle(after_loop(active), (uint32_t)slot, leader) * TEFF_CACHE_LINE +
                 index % TEFF_CACHE_LINE);
}

/* Shared memory adds only 32-bit integers in one instruction. For the rest, lanes seldom collide,
 * so they look for company only after a first try has failed. */
TEFF_INLINE void apply_in_cache(const teff_atomic_job *job, void *element, const void *operand,
                                void *old, void *work) {
    if (job->type != teff_type_of_int && job->type != teff_type_of_uint) {
        const teff_bits before = {teff_word_load(element, job->size), 0},
                        after = teff_atomic_outcome(job, before, operand, old, work);
        if (__builtin_expect(
                teff_word_swap_if(element, job->size, before.low, after.low) == before.low, 1))
            return;
    }
    teff_atomic_apply(job, element, operand, old, work);
}

TEFF_DEVICE_INLINE void teff_scatter_apply(const teff_atomic_job *job,
                                           const teff_scatter_head *head, void *data,
                                           ptrdiff_t offset, const void *operand,
                                           const void *identity TEFF_UNUSED, void *old,
                                           void *work) {
    const uint32_t lines = head->cache_lines;
    if (teff_gpu_can_cache(job->type) && lines) {
        const uint32_t index =
            (uint32_t)((size_t)((char *)data - head->start) / job->size) + (uint32_t)offset;
        const bool whole = head->count <= (int64_t)lines * TEFF_CACHE_LINE;
        int place = (int)(index & (whole ? UINT32_MAX : lines * TEFF_CACHE_LINE - 1));
        const uint32_t *const tag =
            tags_of(head->cache_offset + (uint32_t)place / TEFF_CACHE_LINE * 4);
        if (__builtin_expect(whole || teff_word_load(tag, sizeof *tag) == tag_of(index), 1) ||
            (place = claim_line(head->cache_offset, lines, index, !head->strategy)) >= 0) {
            apply_in_cache(
                job, element_of(head->cache_offset, lines, (uint32_t)place, (uint32_t)job->size),
                operand, old, work);
            return;
        }
    }
    teff_atomic_apply(job, (char *)data + offset * (ptrdiff_t)job->size, operand, old, work);
}

/* teffcc calls these for each scatter view among a kernel's arguments, with a barrier between them
 * and the loop. */
void teff_gpu_scatter_begin(const teff_scatter_head *head),
    teff_gpu_scatter_end(const teff_scatter_head *head);

TEFF_DEVICE_INLINE void teff_gpu_scatter_begin(const teff_scatter_head *head) {
    const uint32_t lines = head->cache_lines, thread = (uint32_t)teff_gpu_thread(),
                   threads = (uint32_t)teff_gpu_threads();
    const bool whole = head->count <= (int64_t)lines * TEFF_CACHE_LINE;
    const uint64_t identities =
        head->size == 8 ? head->identity : head->identity << 32 | head->identity;
    uint64_t *const words = (uint64_t *)element_of(head->cache_offset, lines, 0, 0);
    ROLLED
    for (uint32_t k = thread; k < lines; k += threads)
        tags_of(head->cache_offset)[k] = whole ? tag_of(k * TEFF_CACHE_LINE) : 0;
    ROLLED
    for (uint32_t k = thread; k < lines * TEFF_CACHE_LINE * head->size / 8; k += threads)
        words[k] = identities;
}

TEFF_INLINE void operate(teff_type type, teff_operation op, uint64_t *value, uint64_t operand) {
    switch (type) {
    case teff_type_of_int: teff_operate_of_int(value, &operand, op); break;
    case teff_type_of_uint: teff_operate_of_uint(value, &operand, op); break;
    case teff_type_of_float: teff_operate_of_float(value, &operand, op); break;
    case teff_type_of_double: teff_operate_of_double(value, &operand, op); break;
    case teff_type_of_long:
    case teff_type_of_llong: teff_operate_of_long(value, &operand, op); break;
    default: teff_operate_of_ulong(value, &operand, op);
    }
}

/* Each operation is named, or division's registers would count against every kernel. */
static __attribute__((noinline)) void join_slowly(void *element, uint64_t operand, teff_type type,
                                                  teff_operation op, size_t size) {
    for (uint64_t before = teff_word_load(element, size == 8 ? 8 : 4), seen;; before = seen) {
        uint64_t after = before;
        if (op == TEFF_OP_MUL)
            operate(type, TEFF_OP_MUL, &after, operand);
        else if (op == TEFF_OP_MIN)
            operate(type, TEFF_OP_MIN, &after, operand);
        else
            operate(type, TEFF_OP_MAX, &after, operand);
        if (after == before ||
            (seen = teff_word_swap_if(element, size == 8 ? 8 : 4, before, after)) == before)
            return;
    }
}

TEFF_INLINE void join_element(const teff_scatter_head *head, void *element, uint64_t bits) {
    if (head->op != TEFF_OP_ADD)
        join_slowly(element, bits, head->type, head->op, head->size);
    else if (head->type == teff_type_of_double)
        __atomic_fetch_add((double *)element, *(double *)&bits, __ATOMIC_RELAXED);
    else if (head->type == teff_type_of_float)
        __atomic_fetch_add((float *)element, *(float *)&bits, __ATOMIC_RELAXED);
    else if (head->size == 8)
        __atomic_fetch_add((uint64_t *)element, bits, __ATOMIC_RELAXED);
    else
        __atomic_fetch_add((uint32_t *)element, (uint32_t)bits, __ATOMIC_RELAXED);
}

TEFF_DEVICE_INLINE void teff_gpu_scatter_end(const teff_scatter_head *head) {
    const uint32_t lines = head->cache_lines;
    ROLLED
    for (uint32_t k = (uint32_t)teff_gpu_thread(); k < lines * TEFF_CACHE_LINE;
         k += (uint32_t)teff_gpu_threads()) {
        const uint32_t tag = tags_of(head->cache_offset)[k / TEFF_CACHE_LINE];
        if (!tag)
            continue;
        const char *const cached = element_of(head->cache_offset, lines, k, head->size);
        const uint64_t bits =
            head->size == 8 ? *(const uint64_t *)cached : *(const uint32_t *)cached;
        if (bits != head->identity)
            join_element(head,
                         head->start + (size_t)(tag - (TEFF_CACHE_LINE - 1) + k % TEFF_CACHE_LINE) *
                                           head->size,
                         bits);
    }
}
