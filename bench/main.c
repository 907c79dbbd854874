/* With --describe, prints the default space and how many threads it has. */
#include "rows.h"

#include <stdio.h>
#include <string.h>

teff_space space;

void free_array(const void *variable) {
    void *pointer;
    memcpy((void *)&pointer, variable, sizeof pointer);
    teff_free(space, pointer);
}

void *fetch(void *to, const void *from, size_t bytes) {
    teff_copy(space, to, from, bytes);
    return to;
}

int main(int argc, char **argv) {
    teff_init(&argc, argv);
    space = teff_default_space();
    int status = 0;
    if (argc > 1 && strcmp(argv[1], "--describe") == 0)
        printf("%s %d\n", teff_space_name(space), teff_space_concurrency(space));
    else
        status = bench_run(teff_space_name(space), IMPLEMENTATION);
    teff_finalize();
    return status;
}
