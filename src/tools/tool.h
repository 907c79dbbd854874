/* One tool. Calls to tools never overlap, and any of the functions may be nullptr. */
#pragma once

#include "tools/tools.h"
#include <stdio.h>

typedef struct teff_tool {
    /* Sets *waits if operations must be over before they are said to end. */
    teff_status (*open)(bool *waits);
    teff_status (*close)(void);
    void (*begin)(teff_event *event);
    void (*end)(const teff_event *event);
    void (*memory)(const teff_allocation *allocation, bool is_new);
    void (*forked)(void);
} teff_tool;

extern const teff_tool teff_table_tool, teff_trace_tool, teff_nvtx_tool, teff_connector_tool;

const char *teff_event_kind_name(teff_event_kind kind);

/* As Kokkos names it: "Host", "Cuda", "CudaUVM" or "CudaHostPinned". */
const char *teff_memory_name(const teff_allocation *allocation);

/* Waits for every space, and reports nothing. */
void teff_tools_fence(void);

/* Writes the inside of a JSON string, which holds no control character and is valid UTF-8. */
void teff_write_escaped(FILE *file, const char *text);
