/* The live allocations, by address. Thread safe. */
#pragma once

#include "core/backend.h"

/* An allocation as it stood when it was looked up. Its label is in `label`, cut short if long. */
typedef struct teff_ledger_entry {
    teff_allocation allocation;
    char label[128];
} teff_ledger_entry;

/* Copies the label. Fails only for lack of memory. */
bool teff_ledger_add(const teff_allocation *allocation);

/* Finds the allocation that holds `address`. */
bool teff_ledger_find(const void *address, teff_ledger_entry *entry);

/* The same, or else one that held it and was freed lately. */
bool teff_ledger_recall(const void *address, teff_ledger_entry *entry);

/* Removes the allocation that starts at `start`, or reports why there is none. */
teff_status teff_ledger_remove(const char *caller, const void *start, teff_ledger_entry *entry);

/* Lists what is still live on stderr, and releases it. */
void teff_ledger_close(void);

/* Held across fork. */
void teff_ledger_lock(void);
void teff_ledger_unlock(void);
