#include "core/ledger.h"

#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct record {
    teff_allocation allocation;
    char label[];
} record;

/* The last few freed allocations are remembered, so that a double free can name its label. */
enum { REMEMBERED = 32 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static record *freed[REMEMBERED];
static unsigned next_freed;

void teff_ledger_lock(void) { pthread_mutex_lock(&lock); }
void teff_ledger_unlock(void) { pthread_mutex_unlock(&lock); }

static bool precedes(const teff_allocation *a, const teff_allocation *b) {
    return (uintptr_t)a->start + (a->bytes ? a->bytes - 1 : 0) < (uintptr_t)b->start;
}

/* Intervals that overlap compare equal, so one byte finds the allocation that holds it. */
static int compare(const void *a, const void *b) { return precedes(b, a) - precedes(a, b); }

static record *find(const void *address) {
    teff_allocation byte = {.bytes = 1};
    memcpy((void *)&byte.start, (const void *)&address, sizeof address);
    record *const *node = (record *const *)tfind(&byte, &tree, compare);
    return node ? *node : nullptr;
}

static void describe(const record *r, teff_ledger_entry *entry) {
    const size_t length = strnlen(r->label, sizeof entry->label - 1);
    memcpy(entry->label, r->label, length);
    entry->label[length] = '\0';
    entry->allocation = r->allocation;
    entry->allocation.label = entry->label;
}

bool teff_ledger_add(const teff_allocation *allocation) {
    const size_t label_bytes = strlen(allocation->label) + 1;
    record *r = malloc(sizeof *r + label_bytes);
    if (!r)
        return false;
    r->allocation = *allocation;
    r->allocation.label = memcpy(r->label, allocation->label, label_bytes);
    teff_ledger_lock();
    const bool added = tsearch(r, &tree, compare) != nullptr;
    teff_ledger_unlock();
    if (!added)
        free(r);
    return added;
}

bool teff_ledger_find(const void *address, teff_ledger_entry *entry) {
    teff_ledger_lock();
    const record *r = find(address);
    if (r)
        describe(r, entry);
    teff_ledger_unlock();
    return r != nullptr;
}

static const record *find_freed(const void *address) {
    for (unsigned age = 1; age <= REMEMBERED; age++) {
        const record *r = freed[(next_freed - age) % REMEMBERED];
        if (r && (uintptr_t)address - (uintptr_t)r->allocation.start <
                     (r->allocation.bytes ? r->allocation.bytes : 1))
            return r;
    }
    return nullptr;
}

bool teff_ledger_recall(const void *address, teff_ledger_entry *entry) {
    teff_ledger_lock();
    const record *r = find(address);
    if (r || (r = find_freed(address)))
        describe(r, entry);
    teff_ledger_unlock();
    return r != nullptr;
}

const char *teff_label_of(const void *address) {
    teff_ledger_lock();
    const record *r = find(address);
    teff_ledger_unlock();
    return r ? r->label : "";
}

teff_status teff_ledger_remove(const char *caller, const void *start, teff_ledger_entry *entry) {
    teff_ledger_lock();
    record *live = find(start);
    const record *known = live ? live : find_freed(start);
    if (known)
        describe(known, entry);
    const bool removed = live && live->allocation.start == start;
    if (removed) {
        tdelete(live, &tree, compare);
        free(freed[next_freed % REMEMBERED]);
        freed[next_freed++ % REMEMBERED] = live;
    }
    teff_ledger_unlock();
    if (removed)
        return TEFF_OK;
    if (live)
        return teff_fail(TEFF_ERROR_ARGUMENT, "%s: %p is %td bytes into '%s', not its start",
                         caller, start, (const char *)start - entry->allocation.start,
                         entry->label);
    if (known)
        return teff_fail(TEFF_ERROR_ARGUMENT, "%s: '%s' (%p) was already freed", caller,
                         entry->label, start);
    return teff_fail(TEFF_ERROR_ARGUMENT,
                     "%s: %p was already freed, or did not come from teff_alloc", caller, start);
}

static void release_leaked(void *leaked) {
    const teff_allocation *a = &((const record *)leaked)->allocation;
    fprintf(stderr, "teff: warning: '%s' (%zu bytes on %s) is still allocated at teff_finalize\n",
            a->label, a->bytes, a->space->backend->name);
    a->space->backend->release(a);
    free(leaked);
}

void teff_ledger_close(void) {
    tdestroy(tree, release_leaked);
    tree = nullptr;
    for (int k = 0; k < REMEMBERED; k++) {
        free(freed[k]);
        freed[k] = nullptr;
    }
}
