/* Atomics on the GPU. Lanes of a warp that aim at one address act together: they combine their
 * operands if the operation allows it, and otherwise take turns. */
#include "device/cell.h"

#include <teff/detail/atomic_job.h>

enum {
    /* It takes this many lanes on one address for combining to beat the hardware's own add. */
    CROWD_FOR_INSTRUCTION = 4,
    WAIT_STEP_NS = 32,
    LONGEST_WAIT_NS = 32768
};

TEFF_INLINE bool is_native(const void *object, size_t size, size_t align) {
    return teff_atomic_is_native(object, size, align,
                                 size == 16 && teff_gpu_architecture() >= 90 ? 16 : 8);
}

TEFF_INLINE teff_bits load(const void *object, size_t size) {
    teff_bits bits = {0, 0};
    if (size == 16)
        teff_gpu_load16(object, &bits.low, &bits.high);
    else
        bits.low = teff_word_load(object, size);
    return bits;
}

TEFF_INLINE teff_bits swap_if(void *object, size_t size, teff_bits expected, teff_bits desired) {
    if (size == 16)
        teff_gpu_swap16_if(object, &expected.low, &expected.high, desired.low, desired.high);
    else
        expected.low = teff_word_swap_if(object, size, expected.low, desired.low);
    return expected;
}

TEFF_INLINE void back_off(uint32_t failures) {
    teff_gpu_yield(failures < LONGEST_WAIT_NS / WAIT_STEP_NS ? failures * WAIT_STEP_NS
                                                             : LONGEST_WAIT_NS);
}

/* Neighbouring objects have neighbouring locks, so a warp's attempts coalesce. */
TEFF_INLINE uint32_t *lock(const void *object, size_t size) {
    uint32_t *const word =
        &teff_gpu_globals_address()
             ->table->locks[(uintptr_t)object / (size ? size : 1) % TEFF_GPU_LOCKS];
    for (uint32_t failures = 0; !teff_gpu_claim(word, 1); failures++)
        back_off(failures);
    return word;
}

TEFF_INLINE bool is_floating_add(const teff_atomic_job *job) {
    return (job->op == TEFF_OP_ADD || job->op == TEFF_OP_SUB) &&
           (job->type == teff_type_of_float || job->type == teff_type_of_double);
}

#define FETCH(name, T, sign) \
    (*(T *)old = __atomic_fetch_##name((T *)object, sign * *(const T *)operand, __ATOMIC_RELAXED))
#define FETCH_EXTREME(T) (job->op == TEFF_OP_MIN ? FETCH(min, T, 1) : FETCH(max, T, 1))

TEFF_INLINE bool try_integer_extreme(const teff_atomic_job *job, void *object, const void *operand,
                                     void *old) {
    if (job->op != TEFF_OP_MIN && job->op != TEFF_OP_MAX)
        return false;
    switch (job->type) {
    case teff_type_of_int: FETCH_EXTREME(int); return true;
    case teff_type_of_uint: FETCH_EXTREME(unsigned); return true;
    case teff_type_of_long:
    case teff_type_of_llong: FETCH_EXTREME(long); return true;
    case teff_type_of_ulong:
    case teff_type_of_ullong: FETCH_EXTREME(unsigned long); return true;
    default: return false;
    }
}

TEFF_INLINE bool try_integer_instruction(const teff_atomic_job *job, void *object,
                                         const void *operand, void *old) {
    return teff_atomic_try_instruction(job, object, operand, old) ||
           try_integer_extreme(job, object, operand, old);
}

TEFF_INLINE void apply_alone(const teff_atomic_job *job, void *object, const void *operand,
                             void *old, void *work) {
    const size_t size = job->size;
    if (job->is_popular && try_integer_instruction(job, object, operand, old))
        return;
    if (is_floating_add(job)) {
        if (job->type == teff_type_of_float)
            FETCH(add, float, (job->op == TEFF_OP_SUB ? -1.0F : 1.0F));
        else
            FETCH(add, double, (job->op == TEFF_OP_SUB ? -1.0 : 1.0));
        return;
    }
    if (!is_native(object, size, job->align)) {
        uint32_t *const held = lock(object, size);
        teff_copy_aligned(old, object, size, job->align);
        teff_atomic_step(job, object, operand);
        teff_gpu_unclaim(held);
        return;
    }
    teff_bits seen = load(object, size);
    for (uint32_t failures = 0;; failures++) {
        const teff_bits before = seen, after = teff_atomic_outcome(job, before, operand, old, work);
        if (teff_bits_equal(before, after) ||
            teff_bits_equal(before, seen = swap_if(object, size, before, after)))
            return;
        if (failures >= TEFF_WARP) {
            back_off(failures - TEFF_WARP);
            seen = load(object, size);
        }
    }
}

TEFF_INLINE bool can_combine(const teff_atomic_job *job) {
    const teff_operation op = job->op;
    const bool associative = op == TEFF_OP_ADD || op == TEFF_OP_SUB || op == TEFF_OP_MIN ||
                             op == TEFF_OP_MAX || op == TEFF_OP_AND || op == TEFF_OP_OR ||
                             op == TEFF_OP_XOR || op == TEFF_OP_EXCHANGE || op == TEFF_OP_JOIN;
    return associative && job->type != teff_type_of_bool &&
           !TEFF_GPU_IS_WIDE(job->size, job->align, false);
}

TEFF_INLINE int highest(uint32_t lanes) {
    return lanes ? TEFF_WARP - 1 - __builtin_clz(lanes) : -1;
}

/* Finding all groups is slow when addresses differ, so first see whether the lowest lane has
 * company. */
TEFF_INLINE bool is_crowded(uint32_t active, const void *object, int crowd) {
    const uint32_t own = (uint32_t)(uintptr_t)object;
    return __builtin_popcount(teff_gpu_ballot(
               active, own == teff_gpu_shuffle(active, own, __builtin_ctz(active)))) >= crowd;
}

bool teff_gpu_lanes_meet(const void *object);

/* A cheap guess at whether the warp has a popular object: it asks only neighbouring lanes. */
TEFF_DEVICE_INLINE bool teff_gpu_lanes_meet(const void *object) {
    const uint32_t active = teff_gpu_active(), own = (uint32_t)(uintptr_t)object;
    const int previous = highest(active & ((1U << lane()) - 1));
    const uint32_t other = teff_gpu_shuffle(active, own, previous >= 0 ? previous : lane());
    return teff_gpu_ballot(active, previous >= 0 && other == own);
}

/* Each lane's operand becomes the combination of its group's, up to itself, by pointer jumping. */
TEFF_INLINE void scan_groups(const teff_atomic_job *job, uint32_t active, int previous,
                             cell *operand) {
    teff_atomic_job combine = *job;
    combine.op = job->op == TEFF_OP_SUB ? TEFF_OP_ADD : job->op;
    ROLLED
    while (teff_gpu_ballot(active, previous >= 0)) {
        const int source = previous >= 0 ? previous : lane();
        cell left;
        shuffle_bytes(active, &left, operand, job->size, source);
        const int further = (int)teff_gpu_shuffle(active, (uint32_t)previous, source);
        if (previous >= 0) {
            teff_atomic_step(&combine, &left, operand);
            teff_copy_aligned(operand, &left, job->size, job->align);
        }
        previous = further;
    }
}

/* The last lane of each group acts for it. The others' results are what they would have got had the
 * group's lanes gone one after another. */
TEFF_INLINE void apply_combined(const teff_atomic_job *job, void *object, const void *operand,
                                void *old, void *work) {
    const uint32_t active = teff_gpu_active();
    const bool crowded =
        job->is_popular ||
        is_crowded(active, object, is_floating_add(job) ? CROWD_FOR_INSTRUCTION : 2);
    int previous = -1, last = lane();
    cell total, found;
    __builtin_memset(&total, 0, (job->size + 3) / 4 * 4);
    __builtin_memset(&found, 0, (job->size + 3) / 4 * 4);
    teff_copy_aligned(&total, operand, job->size, job->align);
    if (crowded) {
        const uint32_t group = teff_gpu_match(active, (uintptr_t)object);
        previous = highest(group & ((1U << lane()) - 1));
        last = highest(group);
        scan_groups(job, active, previous, &total);
    }
    if (lane() == last)
        apply_alone(job, object, &total, &found, work);
    if (crowded && job->wants_old) {
        shuffle_bytes(after_loop(active), &found, &found, job->size, last);
        shuffle_bytes(after_loop(active), &total, &total, job->size,
                      previous >= 0 ? previous : lane());
        if (previous >= 0)
            teff_atomic_step(job, &found, &total);
    } else if (crowded) { /* a lane's next access, or fence, must follow its own update */
        teff_gpu_sync_lanes(after_loop(active));
    }
    teff_copy_aligned(old, &found, job->size, job->align);
}

TEFF_INLINE void apply_in_turn(const teff_atomic_job *job, void *object, const void *operand,
                               void *old, void *work) {
    const uint32_t active = teff_gpu_active();
    const bool crowded = is_crowded(active, object, 2);
    int ahead =
        crowded
            ? __builtin_popcount(teff_gpu_match(active, (uintptr_t)object) & ((1U << lane()) - 1))
            : 0;
    ROLLED
    do {
        if (ahead-- == 0)
            apply_alone(job, object, operand, old, work);
    } while (crowded && teff_gpu_ballot(after_loop(active), ahead >= 0));
}

TEFF_DEVICE_INLINE void teff_atomic_apply(const teff_atomic_job *job, void *object,
                                          const void *operand, void *old, void *work) {
    if (teff_gpu_is_private(object)) {
        teff_copy_aligned(old, object, job->size, job->align);
        teff_atomic_step(job, object, operand);
        return;
    }
    if (!job->is_popular && try_integer_instruction(job, object, operand, old))
        return;
    if (can_combine(job))
        apply_combined(job, object, operand, old, work);
    else
        apply_in_turn(job, object, operand, old, work);
}

TEFF_DEVICE_INLINE void teff_atomic_read(const void *object, void *value, size_t size,
                                         size_t align) {
    if (teff_gpu_is_private(object)) {
        teff_copy_aligned(value, object, size, align);
        return;
    }
    if (is_native(object, size, align)) {
        teff_bits_to(value, load(object, size), size);
        return;
    }
    uint32_t *const held = lock(object, size);
    teff_copy_aligned(value, object, size, align);
    teff_gpu_unclaim(held);
}

TEFF_INLINE uint64_t from_lane(uint32_t lanes, uint64_t word, size_t size, int source) {
    shuffle_bytes(lanes, &word, &word, size, source);
    return word;
}

/* Of the lanes that expect the same value at the lowest lane's address, only that one need try: the
 * others fail with whatever it leaves there. */
TEFF_INLINE uint64_t swap_word_together(void *object, size_t size, uint64_t expected,
                                        uint64_t desired) {
    const uint32_t active = teff_gpu_active();
    const int first = __builtin_ctz(active);
    const bool same_object = from_lane(active, (uintptr_t)object, 8, first) == (uintptr_t)object;
    const bool same_hope = from_lane(active, expected, size, first) == expected;
    const bool first_changes = teff_gpu_ballot(active, desired != expected) >> first & 1;
    const bool follows = lane() != first && same_object && same_hope && first_changes;
    const uint64_t seen = follows ? 0 : teff_word_swap_if(object, size, expected, desired);
    const uint64_t left =
        from_lane(after_loop(active), seen == expected ? desired : seen, size, first);
    return follows ? left : seen;
}

TEFF_INLINE bool swap_plainly_if(void *object, void *expected, const void *desired, size_t size,
                                 size_t align) {
    bool same = true;
    for (size_t k = 0; k < size; k++)
        same &= ((const char *)object)[k] == ((const char *)expected)[k];
    if (same)
        teff_copy_aligned(object, desired, size, align);
    else
        teff_copy_aligned(expected, object, size, align);
    return same;
}

TEFF_DEVICE_INLINE bool teff_atomic_swap_if(void *object, void *expected, const void *desired,
                                            size_t size, size_t align) {
    if (teff_gpu_is_private(object))
        return swap_plainly_if(object, expected, desired, size, align);
    if (!is_native(object, size, align)) {
        uint32_t *const held = lock(object, size);
        const bool same = swap_plainly_if(object, expected, desired, size, align);
        teff_gpu_unclaim(held);
        return same;
    }
    const teff_bits wanted = teff_bits_of(expected, size), fresh = teff_bits_of(desired, size);
    const teff_bits seen =
        size <= 8 ? (teff_bits){swap_word_together(object, size, wanted.low, fresh.low), 0}
                  : swap_if(object, size, wanted, fresh);
    if (teff_bits_equal(seen, wanted))
        return true;
    teff_bits_to(expected, seen, size);
    teff_gpu_yield(0);
    return false;
}
