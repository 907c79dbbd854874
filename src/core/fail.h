/* Reporting errors from inside the library, and from teff-mpi. */
#pragma once

#include <teff/error.h>

enum { TEFF_MESSAGE_BYTES = 1024 };

/* Aborts, or calls the handler and returns `status`. */
TEFF_API __attribute__((format(printf, 2, 3), cold)) teff_status teff_report(teff_status status,
                                                                             const char *format,
                                                                             ...);

/* The same, in a form that lets compilers and analysers see that the result is a failure. */
#define teff_fail(...) teff_failure(teff_report(__VA_ARGS__))
static inline teff_status teff_failure(teff_status status) {
    return status ? status : TEFF_ERROR_STATE;
}

/* The status of this thread's latest failure, for a call that could only return nullptr. */
TEFF_API teff_status teff_last_failure(void);

static inline const char *teff_label_or_default(const char *label) {
    return label ? label : "(unnamed)";
}

/* Returns from the caller if `call` fails. */
#define TEFF_TRY(call)                    \
    do {                                  \
        const teff_status tried = (call); \
        if (tried != TEFF_OK)             \
            return tried;                 \
    } while (0)
