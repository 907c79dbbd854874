#include "core/arithmetic.h"
#include "core/graph.h"
#include "core/ledger.h"

#include "tools/tools.h"
#include <stdckdint.h>
#include <teff/instance.h>

void *teff_alloc_with(teff_space space, const char *label, size_t bytes,
                      teff_alloc_options options) {
    if (teff_space_check(space, "teff_alloc"))
        return nullptr;
    teff_allocation allocation = {
        nullptr, bytes, space, options.memory, teff_label_or_default(label), options.unpooled};
    if (bytes > PTRDIFF_MAX) {
        teff_fail(TEFF_ERROR_ARGUMENT,
                  "cannot allocate '%s': its size, %zu bytes, has overflowed or was negative (%td)",
                  allocation.label, bytes, (ptrdiff_t)bytes);
        return nullptr;
    }
    if ((unsigned)options.memory > TEFF_MEMORY_MANAGED) {
        teff_fail(TEFF_ERROR_ARGUMENT, "cannot allocate '%s': %d is no teff_memory",
                  allocation.label, (int)options.memory);
        return nullptr;
    }
    if (options.memory == TEFF_MEMORY_HOST && !space->backend->is_host)
        allocation.space = teff_host_space();
    if (!allocation.space ||
        allocation.space->backend->allocate(&allocation, !options.uninitialized))
        return nullptr;
    /* Any instance may be the one to use it first. */
    if (__atomic_load_n(&allocation.space->root->instances, __ATOMIC_RELAXED) &&
        !allocation.space->backend->is_host)
        allocation.space->backend->fence(allocation.space);
    allocation.space = allocation.space->root;
    if (teff_ledger_add(&allocation)) {
        if (teff_tools_on)
            teff_tools_memory(&allocation, true);
        return allocation.start;
    }
    allocation.space->backend->release(&allocation);
    teff_fail(TEFF_ERROR_MEMORY, "cannot allocate '%s': out of host memory", allocation.label);
    return nullptr;
}

void *teff_alloc(teff_space space, const char *label, size_t bytes) {
    return teff_alloc_with(space, label, bytes, (teff_alloc_options){});
}

void *teff_alloc_array(teff_space space, const char *label, size_t count, size_t size) {
    size_t bytes;
    if (!ckd_mul(&bytes, count, size))
        return teff_alloc(space, label, bytes);
    teff_fail(TEFF_ERROR_ARGUMENT, "cannot allocate '%s': %td items of %zu bytes overflow a size",
              teff_label_or_default(label), (ptrdiff_t)count, size);
    return nullptr;
}

static void free_later(void *pointer, void *space) {
    if (space)
        teff_free(space, pointer);
}

teff_status teff_free(teff_space space, void *pointer) {
    TEFF_TRY(teff_space_check(space, __func__));
    if (!pointer)
        return TEFF_OK;
    teff_ledger_entry entry;
    if (teff_recording && teff_ledger_find(pointer, &entry) && entry.allocation.start == pointer)
        return teff_graph_keep(free_later, pointer, space->root);
    if (teff_tools_on && teff_ledger_find(pointer, &entry) && entry.allocation.start == pointer) {
        entry.allocation.label = teff_label_of(pointer); /* whole */
        teff_tools_memory(&entry.allocation, false);
    }
    TEFF_TRY(teff_ledger_remove(__func__, pointer, &entry));
    teff_space owner = entry.allocation.space;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): teff_space_check refuses nullptr
    const teff_status waited = owner == space->root ? TEFF_OK : space->backend->fence(space);
    const teff_status others = teff_instances_fence(owner);
    const teff_status released = owner->backend->release(&entry.allocation);
    return waited ? waited : others ? others : released;
}

/* Checks one side of a copy against the ledger, and notes the GPU that it is on. */
static teff_status check_side(const char *side, const void *pointer, size_t bytes,
                              teff_space *device) {
    if (!pointer)
        return teff_fail(TEFF_ERROR_ARGUMENT, "teff_copy: the %s of %zu bytes is NULL", side,
                         bytes);
    teff_ledger_entry entry;
    if (!teff_ledger_find(pointer, &entry))
        return TEFF_OK;
    const size_t offset = (size_t)((const char *)pointer - entry.allocation.start);
    if (bytes > entry.allocation.bytes - offset)
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "teff_copy: %zu bytes from offset %zu overrun the %s '%s', which has %zu",
                         bytes, offset, side, entry.label, entry.allocation.bytes);
    if (!entry.allocation.space->backend->is_host)
        *device = entry.allocation.space;
    return TEFF_OK;
}

static teff_status copy(teff_space space, void *to, const void *from, size_t bytes, bool wait) {
    if (bytes > PTRDIFF_MAX)
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "teff_copy: the size, %zu bytes, has overflowed or was negative", bytes);
    teff_space device = space;
    TEFF_TRY(check_side("destination", to, bytes, &device));
    TEFF_TRY(check_side("source", from, bytes, &device));
    if (device->root == space->root)
        return teff_is_recording(space) ? teff_graph_record(teff_task_of_copy(to, from, bytes))
                                        : space->backend->copy(space, to, from, bytes, wait);
    TEFF_TRY(teff_fence(space));
    TEFF_TRY(teff_instances_fence(device));
    return device->backend->copy(device, to, from, bytes, true);
}

teff_status teff_copy(teff_space space, void *to, const void *from, size_t bytes) {
    TEFF_TRY(teff_space_check(space, __func__));
    TEFF_TRY(teff_graph_refuse_wait(space, __func__));
    return bytes ? TEFF_OBSERVED(copy(space, to, from, bytes, true), TEFF_EVENT_COPY, "teff_copy",
                                 space, to, from, .bytes = bytes)
                 : space->backend->fence(space);
}

teff_status teff_copy_async(teff_space space, void *to, const void *from, size_t bytes) {
    TEFF_TRY(teff_space_check(space, __func__));
    if (overlap(to, from, bytes))
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "teff_copy_async: the two sides overlap; use teff_copy");
    return bytes ? TEFF_OBSERVED(copy(space, to, from, bytes, false), TEFF_EVENT_COPY,
                                 "teff_copy_async", space, to, from, .bytes = bytes)
                 : TEFF_OK;
}
