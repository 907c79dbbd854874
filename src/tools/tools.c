#include "core/clock.h"
#include "core/graph.h"
#include "core/seat.h"
#include "core/settings.h"
#include "tools/tool.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <teff/profile.h>

bool teff_tools_on;

enum { TOOLS = 4 };
static const teff_tool *tools[TOOLS + 1];
static bool waits;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

typedef struct region {
    struct region *outer;
    teff_event event;
    char name[];
} region;

static thread_local struct {
    bool in_operation;
    int64_t depth; /* of regions, of which `innermost` has those begun with tools on */
    region *innermost;
} thread;

const char *teff_event_kind_name(teff_event_kind kind) {
    static const char *const names[] = {"for", "reduce", "scan", "fence", "copy", "region"};
    return names[kind];
}

const char *teff_memory_name(const teff_allocation *allocation) {
    static const char *const names[] = {"Cuda", "Host", "CudaHostPinned", "CudaUVM"};
    return allocation->space->backend->is_host ? "Host" : names[allocation->memory];
}

void teff_tools_fence(void) {
    const bool was = thread.in_operation;
    thread.in_operation = true;
    if (!teff_recording)
        teff_spaces_wait();
    thread.in_operation = was;
}

void teff_event_begin(teff_event *event) {
    event->reported = !thread.in_operation && !teff_this_seat.space &&
                      !(event->space && teff_is_recording(event->space));
    if (!event->reported)
        return;
    if (waits && !event->space)
        teff_tools_fence();
    thread.in_operation = event->space != nullptr;
    pthread_mutex_lock(&lock);
    for (const teff_tool **t = tools; *t; t++)
        if ((*t)->begin)
            (*t)->begin(event);
    pthread_mutex_unlock(&lock);
    event->began = teff_nanoseconds();
}

teff_status teff_event_end(teff_event *event, teff_status status) {
    if (!event->reported)
        return status;
    if (waits && !event->space)
        teff_tools_fence();
    else if (waits && !status && event->kind != TEFF_EVENT_FENCE)
        status = event->space->backend->fence(event->space);
    event->ended = teff_nanoseconds();
    pthread_mutex_lock(&lock);
    for (const teff_tool **t = tools; *t; t++)
        if ((*t)->end)
            (*t)->end(event);
    pthread_mutex_unlock(&lock);
    thread.in_operation = false;
    return status;
}

void teff_tools_memory(const teff_allocation *allocation, bool is_new) {
    pthread_mutex_lock(&lock);
    for (const teff_tool **t = tools; *t; t++)
        if ((*t)->memory)
            (*t)->memory(allocation, is_new);
    pthread_mutex_unlock(&lock);
}

teff_status teff_region_push(const char *name) {
    if (!name)
        return teff_fail(TEFF_ERROR_ARGUMENT, "teff_region_push: the name is NULL");
    if (teff_tools_on) {
        const size_t bytes = strlen(name) + 1;
        region *const r = malloc(sizeof *r + bytes);
        if (!r)
            return teff_fail(TEFF_ERROR_MEMORY, "teff_region_push: out of host memory");
        *r = (region){thread.innermost, {.kind = TEFF_EVENT_REGION, .name = r->name}};
        memcpy(r->name, name, bytes);
        thread.innermost = r;
        teff_event_begin(&r->event);
    }
    thread.depth++;
    return TEFF_OK;
}

teff_status teff_region_pop(void) {
    if (!thread.depth)
        return teff_fail(TEFF_ERROR_STATE, "teff_region_pop: this thread is in no region");
    thread.depth--;
    region *const r = thread.innermost;
    if (r && teff_tools_on)
        teff_event_end(&r->event, TEFF_OK);
    thread.innermost = r ? r->outer : nullptr;
    free(r);
    return TEFF_OK;
}

teff_status teff_tools_open(void) {
    const teff_tool *const wanted[TOOLS] = {teff_chosen.table ? &teff_table_tool : nullptr,
                                            teff_chosen.trace[0] ? &teff_trace_tool : nullptr,
                                            teff_chosen.nvtx ? &teff_nvtx_tool : nullptr,
                                            teff_chosen.connector[0] ? &teff_connector_tool
                                                                     : nullptr};
    waits = false;
    for (int k = 0, count = 0; k < TOOLS; k++) {
        const teff_status status = wanted[k] && wanted[k]->open ? wanted[k]->open(&waits) : TEFF_OK;
        if (status) {
            teff_tools_close();
            return status;
        }
        if (wanted[k])
            tools[count++] = wanted[k];
    }
    teff_tools_on = tools[0] != nullptr;
    return TEFF_OK;
}

teff_status teff_tools_close(void) {
    while (thread.innermost)
        teff_region_pop();
    teff_tools_on = false;
    teff_status first = TEFF_OK;
    for (const teff_tool **t = tools; *t; *t++ = nullptr) {
        const teff_status status = (*t)->close ? (*t)->close() : TEFF_OK;
        first = first ? first : status;
    }
    return first;
}

void teff_tools_forked(void) {
    teff_tools_on = false;
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    for (const teff_tool **t = tools; *t; *t++ = nullptr)
        if ((*t)->forked)
            (*t)->forked();
}
