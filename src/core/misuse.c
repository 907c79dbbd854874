#include "core/misuse.h"

#include "core/ledger.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void describe_bounds(const teff_misuse *misuse, char *text, size_t capacity) {
    const int64_t *const v = misuse->values;
    teff_ledger_entry entry;
    char view[sizeof entry.label + 2], asked[128];
    if (teff_ledger_recall(misuse->data, &entry))
        snprintf(view, sizeof view, "'%s'", entry.label);
    else
        snprintf(view, sizeof view, "%s", misuse->data ? "a wrapped view" : "a null view");
    if (misuse->kind == TEFF_MISUSE_INDEX)
        snprintf(asked, sizeof asked, "the index %" PRId64 " is outside", v[1]);
    else
        snprintf(asked, sizeof asked,
                 "the span [%" PRId64 ", %" PRId64 ") with step %" PRId64 " does not fit", v[1],
                 v[4], v[5]);
    snprintf(text, capacity,
             "%s dimension %" PRId64 " of %s, which is [%" PRId64 ", %" PRId64 "), extent %" PRId64,
             asked, v[0], view, v[2], v[3], v[3] - v[2]);
}

void teff_describe_misuse(const teff_misuse *misuse, char *text, size_t capacity) {
    snprintf(text, capacity, misuse->line ? "%s:%d: " : "%s: ", misuse->file, misuse->line);
    capacity -= strlen(text);
    text += strlen(text);
    const int size = (int)misuse->values[0], other = (int)misuse->values[1];
    switch (misuse->kind) {
    case TEFF_MISUSE_INDEX:
    case TEFF_MISUSE_SLICE: describe_bounds(misuse, text, capacity); break;
    case TEFF_MISUSE_SCRATCH:
        snprintf(text, capacity,
                 "%" PRId64 " bytes of scratch memory are taken, but only %" PRId64
                 " are left; ask for more in .%s_scratch[%s]",
                 misuse->values[0], misuse->values[1], misuse->values[2] ? "thread" : "team",
                 misuse->values[3] ? "TEFF_LARGE" : "TEFF_FAST");
        break;
    case TEFF_MISUSE_TOKENS_EXHAUSTED:
        snprintf(text, capacity,
                 "a token can never come: all %d of the pool are held by iterations that wait for "
                 "another, and this one holds %d",
                 size, other);
        break;
    case TEFF_MISUSE_TOKEN_NOT_HELD:
        snprintf(text, capacity, "this iteration does not hold the token %d of a pool of %d", other,
                 size);
        break;
    }
}

void teff_report_misuse(const teff_misuse *misuse) {
    char text[TEFF_MESSAGE_BYTES];
    teff_describe_misuse(misuse, text, sizeof text);
    teff_fail(TEFF_ERROR_ARGUMENT, "%s", text);
}
