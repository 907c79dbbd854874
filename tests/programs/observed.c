/* One of each event, under labels that are awkward as text. */
#include <stdlib.h>
#include <sys/wait.h>
#include <teff/teff.h>
#include <unistd.h>

TEFF_FOR(fill, i, (int *, x)) { x[i] = 1; }
TEFF_REDUCE(add, i, TEFF_SUM(int), sum, (const int *, x)) { *sum += x[i]; }
TEFF_SCAN(run, i, TEFF_SUM(int), sum, final, (const int *, x)) { *sum += x[i]; }

int main(int argc, char **argv) {
    teff_init(&argc, argv);
    teff_space space = teff_default_space();
    teff_region_push("phase\"},\n\\ %s \x1b[2J \xff \xc3\xa9");
    int *x = teff_alloc(space, "x\t\"", 400), sum, last;
    fill(teff_range(space, 0, 100), x);
    add(teff_range(space, 0, 100), &sum, x);
    run(teff_range(space, 0, 100), NULL, x);
    teff_copy(space, &last, x + 99, sizeof last);
    teff_fence(space);
    teff_free(space, x);
    teff_region_pop();
    fflush(stdout);
    if (!fork())
        exit(teff_finalize());
    wait(NULL);
    return teff_finalize() || sum != 100 || last != 1;
}
