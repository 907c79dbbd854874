/* Time by kernel and peak memory by label, printed at teff_finalize. */
#include "core/arithmetic.h"
#include "core/ranks.h"
#include "tools/tool.h"
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct row {
    const char *kind, *place, *name; /* the kind is nullptr for memory */
    int64_t count, amount;           /* nanoseconds in all, or the most bytes at once */
    int64_t live;
} row;

static void *tree;
static row **rows;
static size_t row_count;
static bool incomplete;

static int by_key(const void *left, const void *right) {
    const row *const a = left, *const b = right;
    int order = strcmp(a->name, b->name);
    order = order ? order : strcmp(a->place, b->place);
    return order ? order : strcmp(a->kind ? a->kind : "", b->kind ? b->kind : "");
}

static row *row_for(row key) {
    row *const *const known = (row *const *)tfind(&key, &tree, by_key);
    if (known)
        return *known;
    row **const more = row_count & (row_count + 1)
                           ? rows
                           : (row **)reallocarray((void *)rows, 2 * row_count + 1, sizeof *rows);
    rows = more ? more : rows;
    const size_t bytes = strlen(key.name) + 1;
    row *const r = more ? malloc(sizeof *r + bytes) : nullptr;
    if (r)
        *r = (row){.kind = key.kind, .place = key.place, .name = memcpy(r + 1, key.name, bytes)};
    if (r && tsearch(r, &tree, by_key))
        return rows[row_count++] = r;
    free(r);
    incomplete = true;
    return nullptr;
}

static teff_status open_table(bool *waits) {
    *waits = true;
    return TEFF_OK;
}

static void end(const teff_event *e) {
    row *const r = row_for((row){.kind = teff_event_kind_name(e->kind),
                                 .place = e->space ? e->space->backend->name : "",
                                 .name = e->name});
    if (r) {
        r->count++;
        r->amount += e->ended - e->began;
    }
}

static void memory(const teff_allocation *a, bool is_new) {
    row *const r = row_for((row){.place = teff_memory_name(a), .name = a->label});
    if (r) {
        r->count += is_new;
        r->live += is_new ? (int64_t)a->bytes : -(int64_t)a->bytes;
        r->amount = max64(r->amount, r->live);
    }
}

static int by_amount(const void *left, const void *right) {
    const row *const a = *(row *const *)left, *const b = *(row *const *)right;
    return a->amount != b->amount ? (a->amount < b->amount) - (a->amount > b->amount)
                                  : by_key(a, b);
}

static void print_rows(FILE *out, bool of_time) {
    for (size_t k = 0; k < row_count; k++) {
        const row *const r = rows[k];
        if (of_time != (r->kind != nullptr))
            continue;
        if (of_time)
            fprintf(out, "%12.6f %10" PRId64 " %12.2f  %-6s  %-7s  \"", (double)r->amount * 1e-9,
                    r->count, (double)r->amount * 1e-3 / (double)r->count, r->kind, r->place);
        else
            fprintf(out, "%14" PRId64 " %12" PRId64 "  %-14s  \"", r->amount, r->count, r->place);
        teff_write_escaped(out, r->name);
        fputs("\"\n", out);
    }
}

static void forget(void) {
    tree = nullptr;
    rows = nullptr;
    row_count = 0;
    incomplete = false;
}

/* In one write, so that the tables of several ranks do not mix. */
static teff_status close_table(void) {
    char *text = nullptr;
    size_t length;
    FILE *const out = open_memstream(&text, &length);
    if (out && row_count) {
        qsort((void *)rows, row_count, sizeof *rows, by_amount);
        const int rank = teff_ranks_find().world;
        fprintf(out, rank < 0 ? "teff: profile\n" : "teff: profile of rank %d\n", rank);
        fputs("     seconds      calls      us/call  kind    space    name\n", out);
        print_rows(out, true);
        fputs("    peak bytes  allocations  memory          label\n", out);
        print_rows(out, false);
    }
    const bool is_whole = out && !fclose(out) && text && !incomplete;
    fputs(text ? text : "", stderr);
    free(text);
    tdestroy(tree, free);
    free((void *)rows);
    forget();
    return is_whole ? TEFF_OK
                    : teff_fail(TEFF_ERROR_MEMORY, "the profile is incomplete: out of host memory");
}

const teff_tool teff_table_tool = {
    .open = open_table, .close = close_table, .end = end, .memory = memory, .forked = forget};
