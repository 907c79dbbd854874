#include "core/backend.h"
#include "core/ledger.h"

static const char *label_or_default(const char *label) { return label ? label : "(unnamed)"; }

void *teff_alloc_with(teff_space space, const char *label, size_t bytes,
                      teff_alloc_options options) {
    if (teff_space_check(space, "teff_alloc"))
        return NULL;
    teff_allocation allocation = {NULL, bytes, space, options.memory, label_or_default(label)};
    if (bytes > PTRDIFF_MAX) {
        teff_fail(TEFF_ERROR_ARGUMENT,
                  "cannot allocate '%s': its size, %zu bytes, has overflowed or was negative (%td)",
                  allocation.label, bytes, (ptrdiff_t)bytes);
        return NULL;
    }
    if ((unsigned)options.memory > TEFF_MEMORY_MANAGED) {
        teff_fail(TEFF_ERROR_ARGUMENT, "cannot allocate '%s': %d is no teff_memory",
                  allocation.label, (int)options.memory);
        return NULL;
    }
    if (options.memory == TEFF_MEMORY_HOST && !space->backend->is_host)
        allocation.space = teff_host_space();
    if (!allocation.space ||
        allocation.space->backend->allocate(&allocation, !options.uninitialized))
        return NULL;
    if (teff_ledger_add(&allocation))
        return allocation.start;
    allocation.space->backend->release(&allocation);
    teff_fail(TEFF_ERROR_MEMORY, "cannot allocate '%s': out of host memory", allocation.label);
    return NULL;
}

void *teff_alloc(teff_space space, const char *label, size_t bytes) {
    return teff_alloc_with(space, label, bytes, (teff_alloc_options){0});
}

void *teff_alloc_array(teff_space space, const char *label, size_t count, size_t size) {
    size_t bytes;
    if (!__builtin_mul_overflow(count, size, &bytes))
        return teff_alloc(space, label, bytes);
    teff_fail(TEFF_ERROR_ARGUMENT, "cannot allocate '%s': %td items of %zu bytes overflow a size",
              label_or_default(label), (ptrdiff_t)count, size);
    return NULL;
}

teff_status teff_free(teff_space space, void *pointer) {
    TEFF_TRY(teff_space_check(space, __func__));
    if (!pointer)
        return TEFF_OK;
    teff_ledger_entry entry;
    TEFF_TRY(teff_ledger_remove(__func__, pointer, &entry));
    teff_space owner = entry.allocation.space;
    const teff_status waited = owner == space ? TEFF_OK : space->backend->fence(space);
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): teff_space_check refuses NULL
    const teff_status released = owner->backend->release(&entry.allocation);
    return waited ? waited : released;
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

teff_status teff_copy(teff_space space, void *to, const void *from, size_t bytes) {
    TEFF_TRY(teff_space_check(space, __func__));
    if (bytes == 0)
        return space->backend->fence(space);
    if (bytes > PTRDIFF_MAX)
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "teff_copy: the size, %zu bytes, has overflowed or was negative", bytes);
    teff_space copier = space;
    TEFF_TRY(check_side("destination", to, bytes, &copier));
    TEFF_TRY(check_side("source", from, bytes, &copier));
    if (copier != space)
        TEFF_TRY(space->backend->fence(space));
    return copier->backend->copy(copier, to, from, bytes);
}
