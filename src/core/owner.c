#include "core/owner.h"

#include "core/backend.h"

#include <stdlib.h>
#include <teff/memory.h>
#include <teff/shared.h>

typedef struct control {
    int64_t count;
    void *pointer, *context;
    teff_deleter *deleter;
    teff_space space; /* if the memory is teff's, which teff_finalize frees */
    unsigned lifetime;
} control;

static control *control_of(teff_owner owner) {
    return (control *)(owner & ~(teff_owner)TEFF_BORROWED); // NOLINT(performance-no-int-to-ptr)
}

static teff_owner create(control contents) {
    control *const c = malloc(sizeof *c);
    if (!c) {
        teff_fail(TEFF_ERROR_MEMORY, "cannot make a reference count: out of host memory");
        return 0;
    }
    *c = contents;
    return (teff_owner)c;
}

teff_owner teff_owner_adopt(teff_space space, void *memory) {
    const teff_owner owner =
        memory ? create((control){1, memory, nullptr, nullptr, space->root, teff_lifetime()}) : 0;
    if (memory && !owner)
        teff_free(space, memory);
    return owner;
}

teff_owner teff_owner_retain(teff_owner owner) {
    if (owner)
        __atomic_fetch_add(&control_of(owner)->count, 1, __ATOMIC_RELAXED);
    return (teff_owner)control_of(owner);
}

/* Each release publishes its holder's writes, and the last acquires them all before it frees. */
void teff_owner_release(teff_owner owner) {
    control *const c = control_of(owner);
    if (!c || owner & TEFF_BORROWED || __atomic_sub_fetch(&c->count, 1, __ATOMIC_ACQ_REL))
        return;
    if (c->deleter)
        c->deleter(c->pointer, c->context);
    else if (c->space && c->lifetime == teff_lifetime())
        teff_free(c->space, c->pointer);
    free(c);
}

int64_t teff_owner_count(teff_owner owner) {
    return owner ? __atomic_load_n(&control_of(owner)->count, __ATOMIC_RELAXED) : 0;
}

teff_shared teff_shared_make(void *pointer, teff_deleter *deleter, void *context) {
    const teff_owner owner =
        pointer ? create((control){1, pointer, context, deleter, nullptr, 0}) : 0;
    return (teff_shared){owner ? pointer : nullptr, owner};
}

teff_shared teff_shared_alloc(teff_space space, const char *label, size_t bytes) {
    void *const memory = teff_alloc(space, label, bytes);
    const teff_owner owner = teff_owner_adopt(space, memory);
    return (teff_shared){owner ? memory : nullptr, owner};
}
