/* One atomic read-modify-write, described by constants, and what the host and the GPU share in
 * carrying it out. */
#pragma once

#include <teff/detail/operations.h>

typedef struct teff_atomic_job {
    size_t size, align;
    teff_operation op;
    teff_type type;
    teff_arithmetic *arithmetic;
    void (*function)(void *value, const void *operand); /* for a join or an update */
    bool wants_old;
    bool is_popular; /* other lanes of a GPU are likely to aim at the same object */
} teff_atomic_job;

TEFF_INLINE void teff_atomic_step(const teff_atomic_job *job, void *value, const void *operand) {
    if (job->arithmetic)
        job->arithmetic(value, operand, job->op);
    else if (job->function)
        job->function(value, operand);
    else
        teff_copy_aligned(value, operand, job->size, job->align);
}

/* Whether one instruction of up to `widest` bytes covers the object. Every operation asks the same
 * question, so an object is either always locked or never. */
TEFF_INLINE bool teff_atomic_is_native(const void *object, size_t size, size_t align,
                                       size_t widest) {
    return size && size <= widest && !(size & (size - 1)) &&
           (align >= size || (uintptr_t)object % size == 0);
}

/* An object of up to 16 bytes. */
typedef struct teff_bits {
    uint64_t low, high;
} teff_bits;

TEFF_INLINE teff_bits teff_bits_of(const void *value, size_t size) {
    teff_bits bits = {0, 0};
    __builtin_memcpy(&bits, value, size < sizeof bits ? size : sizeof bits);
    return bits;
}

TEFF_INLINE void teff_bits_to(void *value, teff_bits bits, size_t size) {
    __builtin_memcpy(value, &bits, size < sizeof bits ? size : sizeof bits);
}

TEFF_INLINE bool teff_bits_equal(teff_bits a, teff_bits b) {
    return a.low == b.low && a.high == b.high;
}

/* What the job makes of an object that holds `before`, which *old gets too. */
TEFF_INLINE teff_bits teff_atomic_outcome(const teff_atomic_job *job, teff_bits before,
                                          const void *operand, void *old, void *work) {
    teff_bits_to(old, before, job->size);
    teff_bits_to(work, before, job->size);
    teff_atomic_step(job, work, operand);
    return teff_bits_of(work, job->size);
}

typedef uint8_t __attribute__((may_alias)) teff_word1;
typedef uint16_t __attribute__((may_alias)) teff_word2;
typedef uint32_t __attribute__((may_alias)) teff_word4;
typedef uint64_t __attribute__((may_alias)) teff_word8;

/* Evaluates f(word type) for the word of this size, which is 1, 2, 4 or 8. */
#define TEFF_BY_SIZE_(size, f)     \
    ((size) == 1   ? f(teff_word1) \
     : (size) == 2 ? f(teff_word2) \
     : (size) == 4 ? f(teff_word4) \
                   : f(teff_word8))

TEFF_INLINE uint64_t teff_word_load(const void *object, size_t size) {
#define TEFF_LOAD_WORD_(W) __atomic_load_n((const W *)object, __ATOMIC_RELAXED)
    return TEFF_BY_SIZE_(size, TEFF_LOAD_WORD_);
}

/* Returns what the object held. */
TEFF_INLINE uint64_t teff_word_swap_if(void *object, size_t size, uint64_t expected,
                                       uint64_t desired) {
#define TEFF_SWAP_WORD_IF_(W)                                                                \
    __extension__({                                                                          \
        W seen = (W)expected;                                                                \
        __atomic_compare_exchange_n((W *)object, &seen, (W)desired, false, __ATOMIC_RELAXED, \
                                    __ATOMIC_RELAXED);                                       \
        seen;                                                                                \
    })
    return TEFF_BY_SIZE_(size, TEFF_SWAP_WORD_IF_);
}

/* Does the job if both kinds of processor have an instruction for it. */
TEFF_INLINE bool teff_atomic_try_instruction(const teff_atomic_job *job, void *object,
                                             const void *operand, void *old) {
    const teff_operation op = job->op;
    const bool integer = job->type > teff_type_of_bool && job->type <= teff_type_of_ullong;
    const bool simple = op == TEFF_OP_ADD || op == TEFF_OP_SUB || op == TEFF_OP_AND ||
                        op == TEFF_OP_OR || op == TEFF_OP_XOR;
    if (!(op == TEFF_OP_EXCHANGE || (integer && simple)) ||
        !teff_atomic_is_native(object, job->size, job->align, 8))
        return false;
    const uint64_t x = teff_bits_of(operand, job->size).low;
#define TEFF_FETCH_WORD_(W)                                                           \
    (W)(op == TEFF_OP_ADD   ? __atomic_fetch_add((W *)object, (W)x, __ATOMIC_RELAXED) \
        : op == TEFF_OP_SUB ? __atomic_fetch_sub((W *)object, (W)x, __ATOMIC_RELAXED) \
        : op == TEFF_OP_AND ? __atomic_fetch_and((W *)object, (W)x, __ATOMIC_RELAXED) \
        : op == TEFF_OP_OR  ? __atomic_fetch_or((W *)object, (W)x, __ATOMIC_RELAXED)  \
        : op == TEFF_OP_XOR ? __atomic_fetch_xor((W *)object, (W)x, __ATOMIC_RELAXED) \
                            : __atomic_exchange_n((W *)object, (W)x, __ATOMIC_RELAXED))
    teff_bits_to(old, (teff_bits){TEFF_BY_SIZE_(job->size, TEFF_FETCH_WORD_), 0}, job->size);
    return true;
}

/* The three operations that the rest are made of. `old` gets what the object held, and `work` is
 * room for one more value. On a GPU they come from the device library. */
#ifdef TEFF_DEVICE_PASS
void teff_atomic_apply(const teff_atomic_job *job, void *object, const void *operand, void *old,
                       void *work);
void teff_atomic_read(const void *object, void *value, size_t size, size_t align);
bool teff_atomic_swap_if(void *object, void *expected, const void *desired, size_t size,
                         size_t align);
#endif
