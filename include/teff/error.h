/* Errors. A failing call prints one message to stderr and aborts, unless a handler is installed. */
#pragma once

#include <teff/detail/base.h>

typedef enum teff_status {
    TEFF_OK,
    TEFF_ERROR_ARGUMENT,    /* a bad argument, flag or environment variable */
    TEFF_ERROR_STATE,       /* a call before teff_init, after teff_finalize, or out of order */
    TEFF_ERROR_MEMORY,      /* an allocation or another resource that could not be had */
    TEFF_ERROR_UNAVAILABLE, /* a space, or a kernel's code for it, is missing */
    TEFF_ERROR_DEVICE       /* the GPU or its driver failed */
} teff_status;

/* Runs on the thread whose call failed. `message` lasts until it returns. It must not call teff
 * or jump out of the call. */
typedef void teff_error_handler(teff_status status, const char *message, void *context);

/* With a handler, a failing call returns its status (or NULL, or an empty object) and has no
 * effect. The library stays usable, except that a GPU fault is reported again by every later call
 * on that space. NULL restores the default. May be called before teff_init, but not while another
 * thread is in teff. */
TEFF_API void teff_set_error_handler(teff_error_handler *handler, void *context);
