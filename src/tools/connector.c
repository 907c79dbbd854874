/* The kokkosp_* interface, by which Kokkos Tools connectors hear of a program's work. */
#include "core/ledger.h"
#include "core/settings.h"
#include "tools/tool.h"
#include <dlfcn.h>
#include <string.h>

enum { INTERFACE_VERSION = 20240906 };

typedef struct place {
    char name[64];
} place;

typedef struct tool_settings {
    bool needs_fences, unused[255];
} tool_settings;

typedef struct tool_services {
    void (*fence)(uint32_t device);
    void (*unused[31])(void);
} tool_services;

typedef void begin_function(const char *name, uint32_t device, uint64_t *number);
typedef void end_function(uint64_t number);
typedef void memory_function(place where, const char *label, const void *start, uint64_t bytes);

static struct {
    begin_function *begin[TEFF_EVENT_FENCE + 1];
    end_function *end[TEFF_EVENT_FENCE + 1];
    memory_function *allocate, *deallocate;
    void (*begin_copy)(place to_place, const char *to_label, const void *to, place from_place,
                       const char *from_label, const void *from, uint64_t bytes);
    void (*push_region)(const char *name);
    void (*end_copy)(void), (*pop_region)(void), (*finalize)(void);
    void (*init)(int position, uint64_t version, uint32_t devices, void *descriptions);
    void (*request_settings)(uint32_t count, tool_settings *settings);
    void (*provide_services)(uint32_t count, tool_services services);
} hooks;

static bool find_hooks(void *library) {
    const struct {
        const char *name;
        void *hook;
    } all[] = {{"kokkosp_begin_parallel_for", &hooks.begin[TEFF_EVENT_FOR]},
               {"kokkosp_begin_parallel_reduce", &hooks.begin[TEFF_EVENT_REDUCE]},
               {"kokkosp_begin_parallel_scan", &hooks.begin[TEFF_EVENT_SCAN]},
               {"kokkosp_begin_fence", &hooks.begin[TEFF_EVENT_FENCE]},
               {"kokkosp_end_parallel_for", &hooks.end[TEFF_EVENT_FOR]},
               {"kokkosp_end_parallel_reduce", &hooks.end[TEFF_EVENT_REDUCE]},
               {"kokkosp_end_parallel_scan", &hooks.end[TEFF_EVENT_SCAN]},
               {"kokkosp_end_fence", &hooks.end[TEFF_EVENT_FENCE]},
               {"kokkosp_allocate_data", &hooks.allocate},
               {"kokkosp_deallocate_data", &hooks.deallocate},
               {"kokkosp_begin_deep_copy", &hooks.begin_copy},
               {"kokkosp_end_deep_copy", &hooks.end_copy},
               {"kokkosp_push_profile_region", &hooks.push_region},
               {"kokkosp_pop_profile_region", &hooks.pop_region},
               {"kokkosp_init_library", &hooks.init},
               {"kokkosp_finalize_library", &hooks.finalize},
               {"kokkosp_request_tool_settings", &hooks.request_settings},
               {"kokkosp_provide_tool_programming_interface", &hooks.provide_services}};
    bool any = false;
    for (size_t k = 0; k < sizeof all / sizeof *all; k++) {
        void *const function = dlsym(library, all[k].name);
        memcpy(all[k].hook, (const void *)&function, sizeof function);
        any |= function != nullptr;
    }
    return any;
}

static void fence_for_tool(uint32_t device TEFF_UNUSED) { teff_tools_fence(); }

/* Never closed: a connector may have exit handlers. It loads any further ones in the list itself.
 */
static teff_status open_connector(bool *waits) {
    void *const library = dlopen(teff_chosen.connector, RTLD_NOW | RTLD_GLOBAL);
    if (!library)
        return teff_fail(TEFF_ERROR_ARGUMENT, "KOKKOS_TOOLS_LIBS: %s", dlerror());
    if (!find_hooks(library))
        return teff_fail(TEFF_ERROR_ARGUMENT, "KOKKOS_TOOLS_LIBS: '%s' has no kokkosp_ function",
                         teff_chosen.connector);
    if (hooks.init)
        hooks.init(0, INTERFACE_VERSION, 0, nullptr);
    tool_settings settings = {.needs_fences = true};
    if (hooks.request_settings)
        hooks.request_settings(1, &settings);
    if (hooks.provide_services)
        hooks.provide_services(1, (tool_services){.fence = fence_for_tool});
    *waits |= settings.needs_fences;
    return TEFF_OK;
}

static teff_status close_connector(void) {
    if (hooks.finalize)
        hooks.finalize();
    return TEFF_OK;
}

/* Eight bits for the kind of device, seven for its number, and seventeen for the instance. */
static uint32_t device_of(const struct teff_instance *space) {
    enum { SERIAL = 0, CUDA = 2, THREADS = 6 };
    const uint32_t kind = space->backend == &teff_serial_backend ? SERIAL
                          : space->backend->is_host              ? THREADS
                                                                 : CUDA;
    return kind << 24 | (uint32_t)(space->device & 127) << 17 | (space->number + 1) % (1 << 17);
}

static place place_of(const teff_allocation *allocation) {
    place p = {""};
    snprintf(p.name, sizeof p.name, "%s", allocation ? teff_memory_name(allocation) : "Host");
    return p;
}

static void begin_copy(const teff_event *e) {
    teff_ledger_entry to, from;
    const bool knows_to = teff_ledger_find(e->to, &to),
               knows_from = teff_ledger_find(e->from, &from);
    hooks.begin_copy(place_of(knows_to ? &to.allocation : nullptr), knows_to ? to.label : "", e->to,
                     place_of(knows_from ? &from.allocation : nullptr),
                     knows_from ? from.label : "", e->from, e->bytes);
}

static void begin(teff_event *e) {
    if (e->kind <= TEFF_EVENT_FENCE && hooks.begin[e->kind])
        hooks.begin[e->kind](e->name, device_of(e->space), &e->number);
    else if (e->kind == TEFF_EVENT_COPY && hooks.begin_copy)
        begin_copy(e);
    else if (e->kind == TEFF_EVENT_REGION && hooks.push_region)
        hooks.push_region(e->name);
}

static void end(const teff_event *e) {
    if (e->kind <= TEFF_EVENT_FENCE && hooks.end[e->kind])
        hooks.end[e->kind](e->number);
    else if (e->kind == TEFF_EVENT_COPY && hooks.end_copy)
        hooks.end_copy();
    else if (e->kind == TEFF_EVENT_REGION && hooks.pop_region)
        hooks.pop_region();
}

static void memory(const teff_allocation *a, bool is_new) {
    memory_function *const hook = is_new ? hooks.allocate : hooks.deallocate;
    if (hook)
        hook(place_of(a), a->label, a->start, a->bytes);
}

const teff_tool teff_connector_tool = {
    .open = open_connector, .close = close_connector, .begin = begin, .end = end, .memory = memory};
