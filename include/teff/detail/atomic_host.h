/* Atomics on the CPU. */
#pragma once

#include <teff/detail/atomic_job.h>

/* The process's one table of locks. Taking one is inline, which lets the processor start the next
 * iteration's cache misses early and doubles the speed of scattered updates. In a smaller table,
 * threads take each other's cache lines before those are used. */
enum { TEFF_LOCK_BITS = 19 };
extern TEFF_API bool teff_atomic_locks[1 << TEFF_LOCK_BITS];
TEFF_API void teff_atomic_wait_for(bool *lock);

/* Asks for a line to write to. Unlike a load, this does not wait for earlier locked instructions,
 * and takes the line from another core in one trip. Older x86-64 processors ignore it. */
TEFF_INLINE void teff_prefetch_to_write(const void *address) {
#if defined(__x86_64__)
    __asm__ volatile("prefetchw (%0)" ::"r"(address));
#else
    __builtin_prefetch(address, 1);
#endif
}

/* Intel's processors fetch the line of a compare-exchange early by themselves, and a prefetch then
 * costs them a third. */
TEFF_INLINE bool teff_prefetch_helps_swap(void) {
#if defined(__x86_64__)
    return !__builtin_cpu_is("intel");
#else
    return true;
#endif
}

TEFF_INLINE bool *teff_atomic_lock(const void *object) {
    bool *const lock =
        &teff_atomic_locks[(uintptr_t)object * 0x9e3779b97f4a7c15U >> (64 - TEFF_LOCK_BITS)];
    teff_prefetch_to_write(lock);
    teff_prefetch_to_write(object);
    if (__builtin_expect(__atomic_exchange_n(lock, true, __ATOMIC_ACQUIRE), 0))
        teff_atomic_wait_for(lock);
    return lock;
}

TEFF_INLINE void teff_atomic_unlock(bool *lock) { __atomic_store_n(lock, false, __ATOMIC_RELEASE); }

/* Call after a failed compare-exchange that found `seen`. If this thread keeps failing on an object
 * that keeps changing, it waits for a while, so that another can work with the line in its cache,
 * and returns true. */
TEFF_API bool teff_atomic_back_off(const void *object, uint64_t seen);

/* A lock is faster than x86-64's compare-exchange of 16 bytes, with or without contention. */
enum { TEFF_HOST_ATOMIC_BYTES = 8 };

TEFF_INLINE void teff_atomic_apply(const teff_atomic_job *job, void *object, const void *operand,
                                   void *old, void *work) {
    const size_t size = job->size;
    if (teff_atomic_try_instruction(job, object, operand, old))
        return;
    if (!teff_atomic_is_native(object, size, job->align, TEFF_HOST_ATOMIC_BYTES)) {
        bool *const lock = teff_atomic_lock(object);
        __builtin_memcpy(old, object, size);
        teff_atomic_step(job, object, operand);
        teff_atomic_unlock(lock);
        return;
    }
    if (__builtin_expect(teff_prefetch_helps_swap(), 0))
        teff_prefetch_to_write(object);
    for (uint64_t seen = teff_word_load(object, size);;) {
        const uint64_t before = seen,
                       after =
                           teff_atomic_outcome(job, (teff_bits){before, 0}, operand, old, work).low;
        if (job->op != TEFF_OP_ADD && before == after)
            return;
        seen = teff_word_swap_if(object, size, before, after);
        if (__builtin_expect(before == seen, 1))
            return;
        if (teff_atomic_back_off(object, seen))
            seen = teff_word_load(object, size);
    }
}

TEFF_INLINE void teff_atomic_read(const void *object, void *value, size_t size, size_t align) {
    if (teff_atomic_is_native(object, size, align, TEFF_HOST_ATOMIC_BYTES)) {
        teff_bits_to(value, (teff_bits){teff_word_load(object, size), 0}, size);
        return;
    }
    bool *const lock = teff_atomic_lock(object);
    __builtin_memcpy(value, object, size);
    teff_atomic_unlock(lock);
}

TEFF_INLINE bool teff_atomic_swap_if(void *object, void *expected, const void *desired, size_t size,
                                     size_t align) {
    if (!teff_atomic_is_native(object, size, align, TEFF_HOST_ATOMIC_BYTES)) {
        bool *const lock = teff_atomic_lock(object);
        const bool same = __builtin_memcmp(object, expected, size) == 0;
        __builtin_memcpy(same ? object : expected, same ? desired : object, size);
        teff_atomic_unlock(lock);
        return same;
    }
    const uint64_t wanted = teff_bits_of(expected, size).low;
    uint64_t seen = teff_word_swap_if(object, size, wanted, teff_bits_of(desired, size).low);
    if (seen == wanted)
        return true;
    if (teff_atomic_back_off(object, seen)) {
        const uint64_t later = teff_word_load(object, size);
        seen = later == wanted ? seen : later;
    }
    teff_bits_to(expected, (teff_bits){seen, 0}, size);
    return false;
}
