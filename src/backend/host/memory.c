/* Host memory: huge pages, and first touch by the threads that will use them. */
#include "backend/host/host.h"
#include "backend/host/spares.h"
#include "core/arithmetic.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

enum {
    PAGE = 4096, /* no Linux has smaller ones */
    HUGE_PAGE = 2 << 20,
    MAPPED_BYTES = 32 << 20,    /* smaller blocks would waste too much of their huge pages */
    SPARE_BYTES = 128 << 10,    /* malloc reuses smaller blocks well */
    PARALLEL_BYTES = 256 << 10, /* less is faster on one thread */
    STRIP = 32 << 10,
    /* Arrays that all start on a huge page would compete for the same cache sets. */
    COLOURS = 16,
    COLOUR_STEP = PAGE + 5 * TEFF_ALIGNMENT
};

typedef struct bulk {
    enum { ZERO, TOUCH, COPY } action;
    char *to;
    const char *from;
    size_t bytes, strip;
} bulk;

static void do_strips(const void *context, int64_t first, int64_t last) {
    const bulk *const b = context;
    const size_t begin = (size_t)first * b->strip,
                 end = (size_t)min64(last * (int64_t)b->strip, (int64_t)b->bytes);
    switch (b->action) {
    case ZERO: memset(b->to + begin, 0, end - begin); break;
    case COPY: memmove(b->to + begin, b->from + begin, end - begin); break;
    case TOUCH:
        for (size_t at = begin; at < end; at += PAGE)
            b->to[at] = 0;
        break;
    }
}

/* Takes over a turn on the pool, which has `threads` for it. */
static teff_status do_bulk(teff_space space, int threads, bulk b, bool divisible) {
    b.strip = b.action == TOUCH || b.bytes / STRIP >= TEFF_POOL_MAX_UNITS ? HUGE_PAGE : STRIP;
    const int64_t units = divide_up((int64_t)b.bytes, (int64_t)b.strip);
    teff_status status = TEFF_OK;
    if (threads > 1 && divisible && b.bytes >= PARALLEL_BYTES) {
        /* Large pieces let memset and memmove choose their streaming forms. */
        const uint32_t grain = (uint32_t)divide_up(units, b.action == TOUCH ? units : threads);
        status = teff_pool_run(space->state, &(teff_work){do_strips, &b, nullptr, (uint32_t)units,
                                                          grain, false, false});
    } else {
        do_strips(&b, 0, units);
    }
    teff_pool_leave(space->state);
    return status;
}

static size_t mapped_length(size_t bytes) {
    return round_up(bytes + (size_t)COLOURS * COLOUR_STEP, HUGE_PAGE);
}

static char *mapping_of(char *start) { return start - (uintptr_t)start % HUGE_PAGE; }

static char *map(size_t bytes) {
    /* With overcommit, mmap could succeed and the first touch get the process killed. */
    struct sysinfo machine;
    if (!sysinfo(&machine) && bytes / machine.mem_unit > machine.totalram + machine.totalswap)
        return nullptr;
    const size_t length = mapped_length(bytes);
    char *const raw = mmap(nullptr, length + HUGE_PAGE, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (raw == MAP_FAILED)
        return nullptr;
    char *const aligned = mapping_of(raw + HUGE_PAGE - 1);
    if (aligned > raw)
        munmap(raw, (size_t)(aligned - raw));
    munmap(aligned + length, (size_t)(raw + HUGE_PAGE - aligned));
    madvise(aligned, length, MADV_HUGEPAGE);
    static size_t next_colour;
    return aligned + __atomic_fetch_add(&next_colour, 1, __ATOMIC_RELAXED) % COLOURS * COLOUR_STEP;
}

static char *from_heap(size_t bytes) {
    char *const start = aligned_alloc(TEFF_ALIGNMENT, round_up(bytes ? bytes : 1, TEFF_ALIGNMENT));
    if (start && bytes >= HUGE_PAGE) {
        char *const first = mapping_of(start + HUGE_PAGE - 1), *const last =
                                                                   mapping_of(start + bytes);
        if (first < last)
            madvise(first, (size_t)(last - first), MADV_HUGEPAGE);
    }
    return start;
}

static void dispose(teff_block block) {
    if (block.bytes >= MAPPED_BYTES)
        munmap(mapping_of(block.start), mapped_length(block.bytes));
    else
        free(block.start);
}

void teff_host_drop_spares(void) { teff_spares_take(0, dispose); }

teff_status teff_host_allocate(teff_allocation *allocation, bool zero) {
    const size_t bytes = allocation->bytes;
    char *const spare = bytes >= SPARE_BYTES ? teff_spares_take(bytes, dispose) : nullptr;
    char *const start = allocation->start = spare                   ? spare
                                            : bytes >= MAPPED_BYTES ? map(bytes)
                                                                    : from_heap(bytes);
    if (!start)
        return teff_fail(TEFF_ERROR_MEMORY,
                         "cannot allocate '%s': the host does not have %zu bytes",
                         allocation->label, bytes);
    if (!zero)
        return TEFF_OK;
    bulk b = {.action = ZERO, .to = start, .bytes = bytes};
    if (bytes >= MAPPED_BYTES && !spare)
        b = (bulk){.action = TOUCH,
                   .to = mapping_of(start),
                   .bytes = (size_t)(start + bytes - mapping_of(start))};
    const teff_status status =
        do_bulk(allocation->space, teff_pool_enter(allocation->space->state), b, true);
    if (status)
        teff_host_release(allocation);
    return status;
}

teff_status teff_host_release(const teff_allocation *allocation) {
    teff_host_fence(allocation->space);
    if (allocation->bytes >= SPARE_BYTES)
        teff_spares_give((teff_block){allocation->start, allocation->bytes}, dispose);
    else
        free(allocation->start);
    return TEFF_OK;
}

teff_status teff_host_copy(teff_space space, void *to, const void *from, size_t bytes,
                           bool wait TEFF_UNUSED) {
    return do_bulk(space, teff_pool_enter(space->state),
                   (bulk){.action = COPY, .to = to, .from = from, .bytes = bytes},
                   !overlap(to, from, bytes));
}

teff_status teff_host_copy_now(teff_space space, void *to, const void *from, size_t bytes) {
    const int threads = teff_pool_try_enter(space->state);
    if (threads)
        return do_bulk(space, threads,
                       (bulk){.action = COPY, .to = to, .from = from, .bytes = bytes}, true);
    memcpy(to, from, bytes);
    return TEFF_OK;
}
