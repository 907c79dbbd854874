/* Checks each of a kernel's accesses to memory. */
#include "backend/check/fibers.h"

#include <string.h>

enum { ACCESSES_PER_SWITCH = 16 };

static bool within(const void *address, size_t bytes, const void *start, size_t length) {
    const uintptr_t offset = (uintptr_t)address - (uintptr_t)start;
    return offset <= length && bytes <= length - offset;
}

static bool is_read_only(const void *address, size_t bytes) {
    const teff_check_launch *const launch = teff_this_launch;
    if (within(address, bytes, launch, sizeof *launch) ||
        within(address, bytes, launch->args, launch->kernel->args_size))
        return true;
    for (const teff_constant *c = launch->kernel->entry->image->constants; c->start; c++)
        if (within(address, bytes, c->start, c->bytes))
            return true;
    return false;
}

static void check_allocated(const char *address, size_t bytes, const char *verb) {
    const teff_check_region *const r = teff_check_memory_nearest(address);
    if (!r)
        teff_fiber_fail(teff_this_fiber, "it %s %zu bytes at %p, which is in no allocation", verb,
                        bytes, (const void *)address);
    if (r->freed)
        teff_fiber_fail(teff_this_fiber, "it %s %zu bytes of '%s' after that was freed", verb,
                        bytes, r->label);
    if (!within(address, bytes, r->start, r->bytes))
        teff_fiber_fail(teff_this_fiber,
                        "it %s %zu bytes out of bounds, at offset %td of '%s', which has %zu", verb,
                        bytes, address - r->start, r->label, r->bytes);
}

static void check_private(const char *address, size_t bytes, bool writes, const char *verb) {
    const teff_fiber *const f = teff_this_fiber;
    if (within(address, bytes, f->stack, TEFF_FIBER_STACK) ||
        within(address, bytes, f->block->shared, teff_this_launch->plan.shared_bytes) ||
        (!writes && is_read_only(address, bytes)))
        return;
    if (within(address, 1, f->block->shared, TEFF_CHECK_SHARED_BYTES))
        teff_fiber_fail(f, "it %s %zu bytes out of bounds, past the block's fast scratch memory",
                        verb, bytes);
    teff_fiber_fail(f, "it %s %zu bytes at %p, %s", verb, bytes, (const void *)address,
                    (uintptr_t)address < 4096      ? "through a null pointer"
                    : is_read_only(address, bytes) ? "which is constant"
                                                   : "a host address, which a GPU cannot follow");
}

void *teff_check_access(const void *address, size_t bytes, uint32_t how, const char *site) {
    /* Switching here makes races show, and lets a loop that waits for another thread end. */
    if (how & TEFF_ACCESS_ATOMIC || teff_check_random() % ACCESSES_PER_SWITCH == 1)
        teff_fiber_yield();
    if (site)
        teff_this_fiber->site = site;
    const bool writes = how & TEFF_ACCESS_WRITES;
    const char *const verb = writes ? "writes" : "reads";
    const uint32_t align = how % TEFF_ACCESS_WRITES;
    if (bytes && teff_check_memory_holds(address))
        check_allocated(address, bytes, verb);
    else if (bytes)
        check_private(address, bytes, writes, verb);
    if (bytes && (uintptr_t)address & (align - 1))
        teff_fiber_fail(
            teff_this_fiber,
            "it %s %zu bytes at %p, which is misaligned: the type needs a multiple of %u", verb,
            bytes, address, align);
    return teff_check_memory_reach(address);
}

void *teff_check_pass(const void *address) { return teff_check_memory_reach(address); }

void teff_check_iteration(const int64_t *index) {
    teff_this_fiber->has_index = true;
    for (int d = 0; d < teff_this_launch->kernel->loop->rank; d++)
        teff_this_fiber->index[d] = index[d];
}

void teff_check_site(const char *site) { teff_this_fiber->site = site; }

void teff_check_trap(void) {
    teff_this_fiber->site = nullptr; /* the kernel's own report has the line */
    teff_fiber_fail(teff_this_fiber, "it executed a trap");
}
