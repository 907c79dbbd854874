#include "backend/host/spares.h"
#include "core/ledger.h"
#include <string.h>

enum { MOST_BLOCKS = 8, MOST_BYTES = 512 << 20 };

/* Under the ledger's lock, which is held across fork. */
static teff_block spares[MOST_BLOCKS];
static int count;

char *teff_spares_take(size_t bytes, teff_block_disposer *dispose) {
    teff_block unwanted[MOST_BLOCKS];
    teff_ledger_lock();
    int k = count - 1;
    while (k >= 0 && spares[k].bytes != bytes)
        k--;
    char *const found = k < 0 ? nullptr : spares[k].start;
    const int dropped = found ? 0 : count;
    memcpy(unwanted, spares, sizeof spares);
    if (found)
        spares[k] = spares[count - 1];
    count = found ? count - 1 : 0;
    teff_ledger_unlock();
    for (k = 0; k < dropped; k++)
        dispose(unwanted[k]);
    return found;
}

void teff_spares_give(teff_block block, teff_block_disposer *dispose) {
    teff_ledger_lock();
    size_t total = block.bytes;
    for (int k = 0; k < count; k++)
        total += spares[k].bytes;
    const bool kept = count < MOST_BLOCKS && total <= MOST_BYTES;
    if (kept)
        spares[count++] = block;
    teff_ledger_unlock();
    if (!kept)
        dispose(block);
}
