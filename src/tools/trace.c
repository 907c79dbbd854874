/* A trace in the JSON array format that Perfetto reads. It is written as it happens, and that
 * format lets the closing bracket be missing. */
#include "core/clock.h"
#include "core/ranks.h"
#include "core/settings.h"
#include "tools/tool.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio_ext.h>
#include <string.h>
#include <unistd.h>

static FILE *file;
static char path[PATH_MAX + 16];
static int process;
static int64_t live[2]; /* bytes on the host, and on a GPU */

static teff_status refuse(void) {
    return teff_fail(TEFF_ERROR_ARGUMENT, "cannot write the trace '%s': %s", path, strerror(errno));
}

/* Each rank has a file of its own: trace.json becomes trace.3.json. */
static teff_status open_trace(bool *waits) {
    const char *const name = teff_chosen.trace, *const dot = strrchr(name, '.');
    const int rank = teff_ranks_find().world,
              stem = (int)(dot && !strchr(dot, '/') ? (size_t)(dot - name) : strlen(name));
    if (rank < 0)
        snprintf(path, sizeof path, "%s", name);
    else
        snprintf(path, sizeof path, "%.*s.%d%s", stem, name, rank, name + stem);
    if (!(file = fopen(path, "we")))
        return refuse();
    process = getpid();
    live[0] = live[1] = 0;
    fprintf(file, "[{\"ph\":\"M\",\"pid\":%d,\"name\":\"process_name\",\"args\":{\"name\":\"",
            process);
    teff_write_escaped(file, program_invocation_short_name);
    fputs("\"}}", file);
    *waits = true;
    return TEFF_OK;
}

/* In microseconds, with a point whatever the locale. */
static void write_time(const char *key, int64_t nanoseconds) {
    fprintf(file, ",\"%s\":%" PRId64 ".%03d", key, nanoseconds / 1000, (int)(nanoseconds % 1000));
}

static void end(const teff_event *e) {
    fprintf(file, ",\n{\"ph\":\"X\",\"pid\":%d,\"tid\":%d,\"cat\":\"%s\",\"name\":\"", process,
            gettid(), teff_event_kind_name(e->kind));
    teff_write_escaped(file, e->name);
    fputc('"', file);
    write_time("ts", e->began);
    write_time("dur", e->ended - e->began);
    if (e->space)
        fprintf(file,
                e->kind == TEFF_EVENT_COPY ? ",\"args\":{\"space\":\"%s\",\"bytes\":%zu}"
                                           : ",\"args\":{\"space\":\"%s\"}",
                e->space->backend->name, e->bytes);
    fputc('}', file);
}

static void memory(const teff_allocation *a, bool is_new) {
    live[!a->space->backend->is_host] += is_new ? (int64_t)a->bytes : -(int64_t)a->bytes;
    fprintf(file,
            ",\n{\"ph\":\"C\",\"pid\":%d,\"name\":\"bytes\",\"args\":{\"host\":%" PRId64
            ",\"GPU\":%" PRId64 "}",
            process, live[0], live[1]);
    write_time("ts", teff_nanoseconds());
    fputc('}', file);
}

static teff_status close_trace(void) {
    fputs("]\n", file);
    const bool failed = ferror(file);
    return fclose(file) || failed ? refuse() : TEFF_OK;
}

/* The child's exit must not write the parent's buffer a second time. */
static void forked(void) { __fpurge(file); }

const teff_tool teff_trace_tool = {
    .open = open_trace, .close = close_trace, .end = end, .memory = memory, .forked = forked};
