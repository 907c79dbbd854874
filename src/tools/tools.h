/* Telling tools what the program does. Everything here is skipped unless teff_tools_on is set. */
#pragma once

#include "core/backend.h"

extern __attribute__((visibility("hidden"))) bool teff_tools_on;

/* The first three are teff_pattern's. */
typedef enum teff_event_kind {
    TEFF_EVENT_FOR,
    TEFF_EVENT_REDUCE,
    TEFF_EVENT_SCAN,
    TEFF_EVENT_FENCE,
    TEFF_EVENT_COPY,
    TEFF_EVENT_REGION
} teff_event_kind;

typedef struct teff_event {
    teff_event_kind kind;
    const char *name;
    teff_space space; /* nullptr for a region */
    const void *to, *from;
    size_t bytes;
    bool reported;
    uint64_t number; /* a connector's */
    int64_t began, ended;
} teff_event;

/* Round an operation. What it does inside, and what a kernel does, is not reported again. The
 * second returns `status`, or else that of waiting for the operation. */
void teff_event_begin(teff_event *event);
teff_status teff_event_end(teff_event *event, teff_status status);

/* The status of `call`, which is evaluated once. The rest initialise a teff_event. */
#define TEFF_OBSERVED(call, ...)                     \
    __extension__({                                  \
        teff_status observed;                        \
        if (__builtin_expect(teff_tools_on, 0)) {    \
            teff_event event = {__VA_ARGS__};        \
            teff_event_begin(&event);                \
            observed = teff_event_end(&event, call); \
        } else {                                     \
            observed = call;                         \
        }                                            \
        observed;                                    \
    })

void teff_tools_memory(const teff_allocation *allocation, bool is_new);

/* For teff_init, teff_finalize and a forked child, which reports nothing. */
teff_status teff_tools_open(void);
teff_status teff_tools_close(void);
void teff_tools_forked(void);
