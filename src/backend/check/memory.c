#include "backend/check/machine.h"
#include "core/arithmetic.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum {
    PAGE = 64 << 10, /* a multiple of every Linux's page size, and the least gap */
    WIDEST_GAP = 16 << 20,
    POISONED_BYTES = 16 << 20,
    REMEMBERED = 4096 /* freed allocations, at least */
};
static const size_t arena_bytes = (size_t)1 << 41;

static struct {
    char *hidden, *open; /* the two mappings */
    size_t used;
    teff_check_region *regions; /* by address */
    size_t count, capacity, freed;
    struct sigaction previous;
} memory;

bool teff_check_memory_holds(const void *address) {
    return memory.hidden && (uintptr_t)address - (uintptr_t)memory.hidden < arena_bytes;
}

char *teff_check_memory_reach(const void *address) {
    const uintptr_t shift =
        teff_check_memory_holds(address) ? (uintptr_t)memory.open - (uintptr_t)memory.hidden : 0;
    return (char *)((uintptr_t)address + shift); // NOLINT(performance-no-int-to-ptr)
}

static size_t gap_for(size_t bytes) {
    return round_up((size_t)clamp64((int64_t)bytes, PAGE, WIDEST_GAP), PAGE);
}

/* An allocation has a gap of its own on each side. */
static teff_check_region *find(const void *address) {
    for (size_t low = 0, high = memory.count; low < high;) {
        teff_check_region *const r = &memory.regions[(low + high) / 2];
        if ((const char *)address < r->start - gap_for(r->bytes))
            high = (low + high) / 2;
        else if ((const char *)address >= r->start + round_up(r->bytes, PAGE) + gap_for(r->bytes))
            low = (low + high) / 2 + 1;
        else
            return r;
    }
    return nullptr;
}

const teff_check_region *teff_check_memory_nearest(const void *address) { return find(address); }

static void say(const char *text) {
    if (write(STDERR_FILENO, text, strlen(text)) < 0)
        return;
}

/* Explains, then lets the access fault again under whichever handler was there before. */
static void on_fault(int number, siginfo_t *information, void *context) {
    if (teff_check_memory_holds(information->si_addr)) {
        const teff_check_region *const r = find(information->si_addr);
        say("teff: error: check: host code touched '");
        say(r ? r->label : "(freed)");
        say("', which is in the space's memory; copy it with teff_copy, or use a mirror\n");
    } else if (memory.previous.sa_flags & SA_SIGINFO) {
        memory.previous.sa_sigaction(number, information, context);
        return;
    }
    sigaction(SIGSEGV, &memory.previous, nullptr);
}

bool teff_check_memory_open(void) {
    const int file = memfd_create("teff-check", MFD_CLOEXEC);
    if (file < 0)
        return false;
    char *const hidden = ftruncate(file, (off_t)arena_bytes)
                             ? MAP_FAILED
                             : mmap(nullptr, arena_bytes, PROT_NONE, MAP_SHARED, file, 0);
    char *const open = hidden == MAP_FAILED ? MAP_FAILED
                                            : mmap(nullptr, arena_bytes, PROT_READ | PROT_WRITE,
                                                   MAP_SHARED, file, 0);
    const int error = errno;
    close(file);
    if (open == MAP_FAILED) {
        if (hidden != MAP_FAILED)
            munmap(hidden, arena_bytes);
        errno = error;
        return false;
    }
    madvise(hidden, arena_bytes, MADV_DONTDUMP);
    madvise(open, arena_bytes, MADV_DONTDUMP);
    memory.hidden = hidden;
    memory.open = open;
    sigaction(SIGSEGV,
              &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK},
              &memory.previous);
    return true;
}

void teff_check_memory_close(void) {
    struct sigaction current;
    if (!sigaction(SIGSEGV, nullptr, &current) && current.sa_sigaction == on_fault)
        sigaction(SIGSEGV, &memory.previous, nullptr);
    munmap(memory.hidden, arena_bytes);
    munmap(memory.open, arena_bytes);
    free(memory.regions);
    memset(&memory, 0, sizeof memory);
}

static bool make_room(void) {
    if (memory.freed > 2 * (size_t)REMEMBERED) {
        size_t kept = 0;
        for (size_t k = 0; k < memory.count; k++)
            if (memory.regions[k].freed && memory.freed > REMEMBERED)
                memory.freed--;
            else
                memory.regions[kept++] = memory.regions[k];
        memory.count = kept;
    }
    if (memory.count < memory.capacity)
        return true;
    teff_check_region *const larger =
        reallocarray(memory.regions, 2 * memory.count + 1, sizeof *larger);
    if (larger) {
        memory.regions = larger;
        memory.capacity = 2 * memory.count + 1;
    }
    return larger != nullptr;
}

bool teff_check_memory_allocate(teff_allocation *allocation, bool zero) {
    const size_t bytes = allocation->bytes, pages = round_up(bytes, PAGE),
                 span = pages + 2 * gap_for(bytes);
    char *const start = memory.hidden + memory.used + gap_for(bytes);
    struct sysinfo machine;
    errno = ENOMEM;
    if (span > arena_bytes - memory.used || sysinfo(&machine) ||
        bytes / machine.mem_unit > machine.totalram || !make_room() ||
        (allocation->memory != TEFF_MEMORY_SPACE && mprotect(start, pages, PROT_READ | PROT_WRITE)))
        return false;
    if (!zero) /* NaN, or -1 */
        memset(teff_check_memory_reach(start), 0xff,
               bytes < POISONED_BYTES ? bytes : POISONED_BYTES);
    teff_check_region *const r = &memory.regions[memory.count++];
    *r = (teff_check_region){.start = start, .bytes = bytes};
    snprintf(r->label, sizeof r->label, "%s", allocation->label);
    memory.used += span;
    allocation->start = start;
    return true;
}

void teff_check_memory_release(const void *start) {
    teff_check_region *const r = find(start);
    madvise(teff_check_memory_reach(start), round_up(r->bytes, PAGE), MADV_REMOVE);
    mprotect(r->start, round_up(r->bytes, PAGE), PROT_NONE);
    r->freed = true;
    memory.freed++;
}
