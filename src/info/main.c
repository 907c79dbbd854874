/* teff-info: the spaces and settings that a program would find here. */
#include <string.h>
#include <teff/runtime.h>

int main(int argc, char **argv) {
    teff_init(&argc, argv);
    const bool misused = argc > 1 && strcmp(argv[1], "--help") != 0;
    if (argc > 1)
        fputs("usage: teff-info [--teff-SETTING=VALUE...]\n", misused ? stderr : stdout);
    else
        teff_print_configuration(stdout);
    return teff_finalize() || misused;
}
