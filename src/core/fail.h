/* Reporting errors from inside the library. */
#pragma once

#include <teff/error.h>

enum { TEFF_MESSAGE_BYTES = 1024 };

/* Aborts, or calls the handler and returns `status`. */
__attribute__((format(printf, 2, 3), cold)) teff_status teff_fail(teff_status status,
                                                                  const char *format, ...);

/* Returns from the caller if `call` fails. */
#define TEFF_TRY(call)                    \
    do {                                  \
        const teff_status tried = (call); \
        if (tried != TEFF_OK)             \
            return tried;                 \
    } while (0)
