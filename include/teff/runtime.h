/* Start-up and shut-down. */
#pragma once

#include <stdio.h>
#include <teff/error.h>

/* Reads the TEFF_* environment variables, then the --teff-* flags, which win and are removed from
 * argv. Both pointers may be NULL. Starts no thread and does not open the GPU driver. It is an
 * error to call it again before teff_finalize. */
TEFF_API teff_status teff_init(int *argc, char **argv);

/* Waits for all work, lists allocations that are still live on stderr, frees them and closes every
 * space. No other thread may be in teff. */
TEFF_API teff_status teff_finalize(void);

TEFF_API bool teff_is_initialized(void);

/* Has teff_finalize call the function before anything else, the last one given first. */
TEFF_API teff_status teff_at_finalize(void (*function)(void *context), void *context);

/* Prints the version, each space or why it is missing, and the settings. It opens every space. */
TEFF_API teff_status teff_print_configuration(FILE *file);
