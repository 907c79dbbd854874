/* The reference count that views and shared handles have in common. */
#pragma once

#include <teff/detail/base.h>

typedef void teff_deleter(void *pointer, void *context);

/* The address of a control block, or 0. A borrowed reference, which was never counted and is never
 * released, also has TEFF_BORROWED set. */
typedef uintptr_t teff_owner;
enum { TEFF_BORROWED = 1 };

TEFF_INLINE teff_owner teff_owner_borrow(teff_owner owner) {
    return owner ? owner | TEFF_BORROWED : 0;
}

#ifdef TEFF_DEVICE_PASS
/* A GPU cannot reach the count. */
TEFF_INLINE teff_owner teff_owner_retain(teff_owner owner TEFF_UNUSED) { return 0; }
TEFF_INLINE void teff_owner_release(teff_owner owner TEFF_UNUSED) {}
TEFF_INLINE int64_t teff_owner_count(teff_owner owner TEFF_UNUSED) { return 0; }
#else
TEFF_API teff_owner teff_owner_retain(teff_owner owner);
TEFF_API void teff_owner_release(teff_owner owner);
TEFF_API int64_t teff_owner_count(teff_owner owner);
#endif

/* Views and handles both start with a pointer and then an owner. */
TEFF_CALLEE void teff_release_at_scope_exit(const void *variable) {
    teff_owner owner;
    __builtin_memcpy(&owner, (const char *)variable + sizeof(void *), sizeof owner);
    teff_owner_release(owner);
}
