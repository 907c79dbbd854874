/* Shared handles: reference-counted pointers.
 *
 * C cannot see an assignment, so counting is explicit: each handle that teff_shared_make,
 * teff_shared_alloc or teff_shared_copy returns is released once. A kernel borrows its arguments.
 * Counts are atomic; one handle variable is not.
 *
 * All but teff_shared_make and teff_shared_alloc can be called in kernels. On a GPU they never
 * count or free, and a handle written there stays uncounted wherever it is copied. */
#pragma once

#include <teff/detail/owner.h>
#include <teff/space.h>

/* All zeros is the null handle. */
typedef struct teff_shared {
    void *pointer;
    teff_owner owner;
} teff_shared;

/* Releases a handle or a view when its variable goes out of scope:
 *
 *     TEFF_SCOPED teff_shared copy = teff_shared_copy(original);
 */
#define TEFF_SCOPED __attribute__((cleanup(teff_release_at_scope_exit)))

/* The last release calls deleter(pointer, context), if there is a deleter. A NULL pointer gives the
 * null handle. So does a failure, and the caller then still owns the pointer. */
TEFF_API teff_shared teff_shared_make(void *pointer, teff_deleter *deleter, void *context);

/* Owns the result of teff_alloc. */
TEFF_API teff_shared teff_shared_alloc(teff_space space, const char *label, size_t bytes);

TEFF_INLINE bool teff_shared_is_null(teff_shared handle) { return !handle.pointer; }

/* 0 for a null or an uncounted handle. */
TEFF_INLINE int64_t teff_shared_use_count(teff_shared handle) {
    return teff_owner_count(handle.owner);
}

TEFF_INLINE teff_shared teff_shared_copy(teff_shared handle) {
    return (teff_shared){handle.pointer, teff_owner_retain(handle.owner)};
}

/* Releases *to, and makes it a copy of `from`, which may be the same handle. */
TEFF_INLINE void teff_shared_assign(teff_shared *to, teff_shared from) {
    const teff_owner old = to->owner;
    *to = teff_shared_copy(from);
    teff_owner_release(old);
}

/* Leaves *handle null. */
TEFF_INLINE void teff_shared_release(teff_shared *handle) {
    teff_shared_assign(handle, (teff_shared){NULL, 0});
}

/* Returns what *from held, and leaves it null. */
TEFF_INLINE teff_shared teff_shared_move(teff_shared *from) {
#ifdef TEFF_DEVICE_PASS
    const teff_shared moved = teff_shared_copy(*from);
#else
    const teff_shared moved = from->owner & TEFF_BORROWED ? teff_shared_copy(*from) : *from;
#endif
    *from = (teff_shared){NULL, 0};
    return moved;
}

/* What a kernel gets for a handle among its arguments. */
TEFF_INLINE teff_shared teff_shared_borrow(teff_shared handle) {
    return (teff_shared){handle.pointer, teff_owner_borrow(handle.owner)};
}
