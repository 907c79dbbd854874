/* What the environment and the command line ask for. */
#pragma once

#include <limits.h>
#include <teff/error.h>

enum { TEFF_MAX_THREADS = 4096 };

typedef struct teff_settings {
    int space;   /* an index of teff_known_space, or -1 */
    int threads; /* or 0 */
    int device;  /* among those that the driver shows, or -1 */
    int seed;    /* of the check space */
    bool table, nvtx;
    char trace[PATH_MAX], connector[PATH_MAX]; /* or empty */
} teff_settings;

/* Set by teff_init. */
extern teff_settings teff_chosen;

/* Removes teff's flags from argv, unless it fails. */
teff_status teff_settings_read(teff_settings *settings, int *argc, char **argv);

/* Finds a space by name, whatever its case and surrounding blanks. `source` is for the message. */
teff_status teff_settings_parse_space(const char *source, const char *text, int *index);

/* The names of the environment variables, for index 0, 1, ...; nullptr after the last. */
const char *teff_settings_variable(int index);
