/* What a kernel needs to know of a scatter view among its arguments. */
#pragma once

#include <teff/detail/view_type.h>

/* teffcc finds scatter views among a kernel's arguments by this struct's name. */
typedef struct teff_scatter_head {
    struct teff_scatter_state *state; /* in host memory */
    teff_owner owner;
    uint64_t seal;     /* made from `state`, in a way that no other data is */
    char *start;       /* the target's lowest address */
    int64_t count;     /* elements from there to its highest, gaps included */
    uint64_t identity; /* of an element of up to 8 bytes */
    uint8_t type, op, size, strategy;
    /* Set for one GPU launch: the block's cache, in shared memory. */
    uint16_t cache_lines, cache_offset;
} teff_scatter_head;

/* From the target to where this thread's updates go, in bytes: 0, or the way to a copy. It is even,
 * plus TEFF_SCATTER_SHARED if other threads' go there too. A thread's answer cannot change while it
 * is in a kernel, and `const` lets the compiler ask once for a whole loop. Without the
 * right seal, `state` is not followed, and the answer is TEFF_SCATTER_SHARED. */
enum { TEFF_SCATTER_SHARED = 1 };
TEFF_API __attribute__((const)) ptrdiff_t teff_scatter_distance(struct teff_scatter_state *state,
                                                                uint64_t seal);

enum { TEFF_SCATTER_DIMENSIONS_AT = sizeof(teff_scatter_head) + offsetof(teff_view, dim) };

/* An update on the CPU takes one of three paths. The fastest is to private memory with a last
 * stride of 1, where updates of neighbouring elements can become one vector. */
TEFF_INLINE bool teff_scatter_is_private(ptrdiff_t distance) {
    return !(distance & TEFF_SCATTER_SHARED);
}

TEFF_INLINE bool teff_scatter_is_direct(ptrdiff_t distance, const teff_dimension *dim, int rank) {
    return !((distance & TEFF_SCATTER_SHARED) | (rank ? dim[rank - 1].stride ^ 1 : 0));
}

#define TEFF_IS_SCATTER_SIZE_(bytes)           \
    (((bytes) >= TEFF_SCATTER_DIMENSIONS_AT) & \
     ((bytes) % sizeof(teff_dimension) == TEFF_SCATTER_DIMENSIONS_AT % sizeof(teff_dimension)))

/* TEFF_WITH_SCATTERS_ runs a kernel's loop; `...` is the type of `teff_args` and then its (type,
 * name) pairs. Asking about each scatter view first lets the compiler reuse the answer in the loop,
 * also where an update is conditional. */
#if defined(__clang__) || defined(__cplusplus)

/* clang then copies the loop for each path by itself. It is told to ask about any argument of a
 * scatter view's size, which the seal makes harmless. */
#define TEFF_SCATTER_MARK_

TEFF_INLINE void teff_scatter_ask(const void *argument, size_t bytes) {
    if (!TEFF_IS_SCATTER_SIZE_(bytes))
        return;
    teff_scatter_head head;
    __builtin_memcpy(&head, argument, sizeof head);
    __asm__ volatile("" ::"r"(teff_scatter_distance(head.state, head.seal)));
}

#define TEFF_ASK_(type, x) TEFF_ASK_ABOUT_(teff_args.TEFF_PP_SECOND x)
#define TEFF_ASK_ABOUT_(member) teff_scatter_ask((const void *)&member, sizeof(__typeof__(member)));
#define TEFF_WITH_SCATTERS_(loop, ...) TEFF_PP_EACH(TEFF_ASK_, __VA_ARGS__) loop;

#else

/* gcc needs the copies written out, and can tell a scatter view by an attribute. */
#define TEFF_SCATTER_MARK_ __attribute__((warn_if_not_aligned(1)))

TEFF_INLINE bool teff_scatter_takes(const void *scatter, size_t bytes, bool direct) {
    const teff_scatter_head *const head = scatter;
    const void *const dim = (const char *)scatter + TEFF_SCATTER_DIMENSIONS_AT;
    const int rank = (int)((bytes - TEFF_SCATTER_DIMENSIONS_AT) / sizeof(teff_dimension));
    const ptrdiff_t distance = teff_scatter_distance(head->state, head->seal);
    return direct ? teff_scatter_is_direct(distance, dim, rank) : teff_scatter_is_private(distance);
}

#define TEFF_TAKES_(member, direct)                                            \
    &&(!__builtin_has_attribute(__typeof__(member), warn_if_not_aligned(1)) || \
       teff_scatter_takes((const void *)&member, sizeof member, direct))
#define TEFF_TAKES_DIRECT_(type, x) TEFF_TAKES_(teff_args.TEFF_PP_SECOND x, true)
#define TEFF_TAKES_PRIVATE_(type, x) TEFF_TAKES_(teff_args.TEFF_PP_SECOND x, false)
#define TEFF_WITH_SCATTERS_(loop, ...)                         \
    if (1 TEFF_PP_EACH(TEFF_TAKES_DIRECT_, __VA_ARGS__))       \
        loop;                                                  \
    else if (1 TEFF_PP_EACH(TEFF_TAKES_PRIVATE_, __VA_ARGS__)) \
        loop;                                                  \
    else                                                       \
        loop;

#endif
