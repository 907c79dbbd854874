#include "core/misuse.h"

#include "core/ledger.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void teff_describe_misuse(const teff_misuse *misuse, char *text, size_t capacity) {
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
    snprintf(text, capacity, misuse->line ? "%s:%d: " : "%s: ", misuse->file, misuse->line);
    snprintf(text + strlen(text), capacity - strlen(text),
             "%s dimension %" PRId64 " of %s, which is [%" PRId64 ", %" PRId64 "), extent %" PRId64,
             asked, v[0], view, v[2], v[3], v[3] - v[2]);
}

void teff_report_misuse(const teff_misuse *misuse) {
    char text[TEFF_MESSAGE_BYTES];
    teff_describe_misuse(misuse, text, sizeof text);
    teff_fail(TEFF_ERROR_ARGUMENT, "%s", text);
}
