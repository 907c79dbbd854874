/* What a kernel needs to know of a scatter view among its arguments. */
#pragma once

#include <teff/detail/view_type.h>

/* teffcc finds scatter views among a kernel's arguments by this struct's name. */
typedef struct teff_scatter_head {
    struct teff_scatter_state *state; /* in host memory */
    teff_owner owner;
    char *start;       /* the target's lowest address */
    int64_t count;     /* elements from there to its highest, gaps included */
    uint64_t identity; /* of an element of up to 8 bytes */
    uint8_t type, op, size, strategy;
    /* Set for one GPU launch: the block's cache, in shared memory. */
    uint16_t cache_lines, cache_offset;
} teff_scatter_head;

/* From the target to where this thread's updates go, in bytes: 0, or the way to a copy. It is even,
 * plus TEFF_SCATTER_SHARED if other threads' go there too. A thread's answer cannot change while it
 * is in a kernel, and `const` lets the compiler ask once for a whole loop. */
enum { TEFF_SCATTER_SHARED = 1 };
TEFF_API __attribute__((const)) ptrdiff_t teff_scatter_distance(struct teff_scatter_state *state);

/* An update on the CPU takes one of three paths. The fastest is to private memory with a last
 * stride of 1, where updates of neighbouring elements can become one vector. */
TEFF_INLINE bool teff_scatter_is_private(ptrdiff_t distance) {
    return !(distance & TEFF_SCATTER_SHARED);
}

TEFF_INLINE bool teff_scatter_is_direct(ptrdiff_t distance, const teff_dimension *dim, int rank) {
    return !((distance & TEFF_SCATTER_SHARED) | (rank ? dim[rank - 1].stride ^ 1 : 0));
}

/* Runs a kernel's loop; `...` is the type of `teff_args` and then its (type, name) pairs. clang
 * makes a copy of the loop for each path by itself. gcc does if the same tests are made outside it,
 * and tells scatter views from other arguments by an attribute. */
#if defined(__clang__) || defined(__cplusplus)
#define TEFF_SCATTER_MARK_
#define TEFF_FOR_EACH_PATH_(loop, ...) loop;
#else
#define TEFF_SCATTER_MARK_ __attribute__((warn_if_not_aligned(1)))

TEFF_INLINE bool teff_scatter_takes(const void *scatter, size_t bytes, bool direct) {
    const teff_scatter_head *const head = scatter;
    const ptrdiff_t distance = teff_scatter_distance(head->state);
    const size_t before = sizeof *head + teff_view_bytes_(0);
    return direct ? teff_scatter_is_direct(distance, (const void *)((const char *)scatter + before),
                                           (int)((bytes - before) / sizeof(teff_dimension)))
                  : teff_scatter_is_private(distance);
}

#define TEFF_TAKES_(member, direct)                                            \
    &&(!__builtin_has_attribute(__typeof__(member), warn_if_not_aligned(1)) || \
       teff_scatter_takes(&member, sizeof member, direct))
#define TEFF_TAKES_DIRECT_(type, x) TEFF_TAKES_(teff_args.TEFF_PP_SECOND x, true)
#define TEFF_TAKES_PRIVATE_(type, x) TEFF_TAKES_(teff_args.TEFF_PP_SECOND x, false)
#define TEFF_FOR_EACH_PATH_(loop, ...)                         \
    if (1 TEFF_PP_EACH(TEFF_TAKES_DIRECT_, __VA_ARGS__))       \
        loop;                                                  \
    else if (1 TEFF_PP_EACH(TEFF_TAKES_PRIVATE_, __VA_ARGS__)) \
        loop;                                                  \
    else                                                       \
        loop;
#endif
