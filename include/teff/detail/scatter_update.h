/* One update of a scatter view. */
#pragma once

#include <teff/atomic.h>
#include <teff/detail/scatter_head.h>
#include <teff/view.h>

enum {
    TEFF_SCATTER_SUM = TEFF_OP_ADD,
    TEFF_SCATTER_PROD = TEFF_OP_MUL,
    TEFF_SCATTER_MIN = TEFF_OP_MIN,
    TEFF_SCATTER_MAX = TEFF_OP_MAX
};

/* The largest target of which a block of a GPU has a whole copy. */
enum { TEFF_SCATTER_BLOCK_BYTES = 32 << 10 };

#define TEFF_DEFINE_IDENTITY_(c, tag, T, W, lowest, highest)      \
    TEFF_INLINE T teff_identity_##tag(teff_operation op) {        \
        const T identities[] = {0, 1, (T)(highest), (T)(lowest)}; \
        return identities[op - TEFF_OP_ADD];                      \
    }
TEFF_ARITHMETIC_TYPES(TEFF_DEFINE_IDENTITY_, ~)

#ifdef TEFF_DEVICE_PASS

#define TEFF_SCATTER_ELEMENT_ TEFF_OFFSET_

void teff_scatter_apply(const teff_atomic_job *job, const teff_scatter_head *head, void *data,
                        ptrdiff_t offset, const void *operand, const void *identity, void *old,
                        void *work);

#else

/* Out of line and with few arguments, to keep the user's loop small enough for the compiler to
 * specialise. `shared` is the element's address plus TEFF_SCATTER_SHARED. */
typedef struct teff_scatter_kind {
    uint8_t type, op;
    uint16_t in_copy;
} teff_scatter_kind;
TEFF_API void teff_scatter_atomically(char *shared, const void *operand, teff_scatter_kind kind);
TEFF_API void teff_scatter_word_atomically(char *shared, uint64_t operand, teff_scatter_kind kind);

/* A copy holds each value exclusive-ored with the identity, so zero pages are empty copies. */
TEFF_INLINE void teff_scatter_recode(void *value, const void *identity, size_t size) {
    for (size_t at = 0; at < size; at += 8) {
        const size_t part = size < 8 ? size : 8;
        const uint64_t word = teff_bits_of((char *)value + at, part).low ^
                              teff_bits_of((const char *)identity + at, part).low;
        __builtin_memcpy((char *)value + at, &word, part);
    }
}

TEFF_INLINE void teff_scatter_step(const teff_atomic_job *job, void *value, const void *operand,
                                   const void *identity) {
    teff_scatter_recode(value, identity, job->size);
    teff_atomic_step(job, value, operand);
    teff_scatter_recode(value, identity, job->size);
}

TEFF_INLINE void teff_scatter_privately(const teff_atomic_job *job, char *own, bool in_copy,
                                        const void *operand, const void *identity, void *work) {
    if (job->op == TEFF_OP_ADD || !in_copy) {
        teff_atomic_step(job, own, operand);
        return;
    }
    __builtin_memcpy(work, own, job->size);
    teff_scatter_step(job, work, operand, identity);
    __builtin_memcpy(own, work, job->size);
}

/* An element by its indices, which start at index[1]. */
#define TEFF_SCATTER_INDEX_(v, d, i) , TEFF_INDEX_(v, d, i)
#define TEFF_SCATTER_ELEMENT_(v, ...)                                          \
    v->head.origin, v->dim, TEFF_RANK_OF_(__typeof__(*v)), (const int64_t[]) { \
        TEFF_EACH_INDEX_(TEFF_SCATTER_INDEX_, v, __VA_ARGS__)                  \
    }

TEFF_INLINE void teff_scatter_apply(const teff_atomic_job *job, const teff_scatter_head *head,
                                    void *data, int64_t origin, const teff_dimension *dim, int rank,
                                    const int64_t *index, const void *operand, const void *identity,
                                    void *old, void *work) {
    const ptrdiff_t distance = teff_scatter_distance(head->state, head->seal),
                    size = (ptrdiff_t)job->size;
    /* As a sum of integers, which gcc makes once. It would add to a pointer for each element. */
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    char *row = (char *)((uintptr_t)data + (uintptr_t)(distance + origin * size));
#pragma GCC unroll 8
    for (int d = 1; d < rank; d++)
        row += index[d] * (dim[d - 1].stride * size);
    if (teff_scatter_is_direct(distance, dim, rank)) {
        teff_scatter_privately(job, row + index[rank] * size, distance, operand, identity, work);
        return;
    }
    char *const own = row + (rank ? index[rank] * (dim[rank - 1].stride * size) : 0);
    if (__builtin_expect(!teff_scatter_is_private(distance), 0)) {
        const teff_scatter_kind kind = {(uint8_t)job->type, (uint8_t)job->op,
                                        job->op != TEFF_OP_ADD && distance != TEFF_SCATTER_SHARED};
        if (job->size <= 8)
            teff_scatter_word_atomically(own, teff_bits_of(operand, job->size).low, kind);
        else /* a copy, so that the operand itself can stay in registers */
            teff_scatter_atomically(own, __builtin_memcpy(old, operand, job->size), kind);
    } else {
        teff_scatter_privately(job, own, distance, operand, identity, work);
    }
}

#endif

#define TEFF_SCATTER_OP_(s) ((teff_operation)sizeof *(s).teff_operation)

#define TEFF_SCATTER_NEW_(s, S, view, strategy)                                                \
    __extension__({                                                                            \
        S s = {.target = view};                                                                \
        _Static_assert(TEFF_SCATTER_OP_(s) <= TEFF_OP_MUL ||                                   \
                           TEFF_TYPE_OF_(*s.target.data) < teff_type_of_cfloat,                \
                       "complex numbers have no minimum or maximum");                          \
        s.head = teff_scatter_create(teff_view_erase(s.target), TEFF_TYPE_OF_(*s.target.data), \
                                     TEFF_SCATTER_OP_(s), strategy);                           \
        s.head.state ? s : (S){.head.state = NULL};                                            \
    })

#define TEFF_SCATTER_UPDATE_(s, ...) TEFF_SCATTER_JOIN_(s, __VA_ARGS__)
#define TEFF_SCATTER_JOIN_(s, scatter, ...)                                            \
    __extension__({                                                                    \
        const __auto_type s = &(scatter);                                              \
        const __auto_type s##_view = &s->target;                                       \
        TEFF_VALUE_TYPE_OF(*s##_view->data)                                            \
        s##_operand = TEFF_PP_FIRST(__VA_ARGS__), s##_old, s##_work,                   \
        s##_identity = TEFF_BY_TYPE(TEFF_ARITHMETIC_TYPES, teff_identity_,             \
                                    s##_operand)(TEFF_SCATTER_OP_(*s));                \
        static const teff_atomic_job s##_job = {                                       \
            sizeof s##_operand,                                                        \
            __alignof__(s##_operand),                                                  \
            TEFF_SCATTER_OP_(*s),                                                      \
            TEFF_TYPE_OF_(s##_operand),                                                \
            TEFF_BY_TYPE(TEFF_ARITHMETIC_TYPES, teff_operate_, s##_operand),           \
            NULL,                                                                      \
            false,                                                                     \
            false};                                                                    \
        teff_scatter_apply(&s##_job, &s->head, s->target.data,                         \
                           TEFF_SCATTER_ELEMENT_(s##_view, __VA_ARGS__), &s##_operand, \
                           &s##_identity, &s##_old, &s##_work);                        \
    })
