#include "core/fail.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static teff_error_handler *installed;
static void *installed_context;

static thread_local teff_status last_failure;

teff_status teff_last_failure(void) { return last_failure; }

void teff_set_error_handler(teff_error_handler *handler, void *context) {
    installed = handler;
    installed_context = context;
}

teff_status teff_report(teff_status status, const char *format, ...) {
    char message[TEFF_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    last_failure = status;
    if (installed) {
        installed(status, message, installed_context);
        return status;
    }
    /* The lock is never released, so threads that fail together print one message. */
    fflush(stdout);
    flockfile(stderr);
    fprintf(stderr, "teff: error: %s\n", message);
    fflush(stderr);
    abort();
}
