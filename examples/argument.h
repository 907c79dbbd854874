#pragma once
#include <stdio.h>
#include <stdlib.h>

/* The program's one optional argument, a whole number. Anything else ends it with `usage`. */
static inline int size_argument(int argc, char **argv, const char *usage, int usual, int least,
                                int most) {
    char *rest = NULL;
    const long n = argc > 1 ? strtol(argv[1], &rest, 10) : usual;
    if (argc <= 2 && n >= least && n <= most && (!rest || !*rest))
        return (int)n;
    fprintf(stderr, "usage: %s, from %d to %d\n", usage, least, most);
    exit(EXIT_FAILURE);
}
