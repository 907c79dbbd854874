/* Spaces: where kernels run and memory lives. Any thread may use any space. Work on one space
 * runs in the order of its submission. */
#pragma once

#include <teff/error.h>

/* Valid until teff_finalize. */
typedef struct teff_instance *teff_space;

/* The space that TEFF_SPACE names; otherwise the GPU if the machine has one and the program was
 * built for it; otherwise "threads". */
TEFF_API teff_space teff_default_space(void);

/* "threads", or "serial" when TEFF_SPACE asks for that. Never opens the GPU driver. */
TEFF_API teff_space teff_host_space(void);

/* The space with this name. One that is missing is an error. */
TEFF_API teff_space teff_get_space(const char *name);

/* NULL if teff_get_space would succeed, or else why it would not, valid until teff_finalize. */
TEFF_API const char *teff_space_missing(const char *name);

/* The names that teff knows, for index 0, 1, ...; NULL after the last. */
TEFF_API const char *teff_known_space(int index);

TEFF_API const char *teff_space_name(teff_space space);

/* How many iterations can run at once. */
TEFF_API int teff_space_concurrency(teff_space space);

/* Whether the space runs on the CPU in ordinary memory. */
TEFF_API bool teff_space_is_host(teff_space space);

/* Waits for the work submitted to the space so far. */
TEFF_API teff_status teff_fence(teff_space space);
