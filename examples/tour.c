/* For, reduce and scan in one short program. */
#include <stdio.h>
#include <teff/teff.h>

TEFF_FOR(fill, i, (double, step), (double *, x)) { x[i] = step * (double)i; }

TEFF_REDUCE(norm2, i, TEFF_SUM(double), sum, (const double *, x)) { *sum += x[i] * x[i]; }

TEFF_SCAN(running_sum, i, TEFF_SUM(double), sum, final, (double *, x)) {
    *sum += x[i];
    if (final)
        x[i] = *sum;
}

int main(int argc, char **argv) {
    teff_init(&argc, argv);
    teff_space space = teff_default_space();
    const teff_range all = teff_range(space, 0, 1000);
    double *x = teff_alloc(space, "x", 1000 * sizeof *x), squares, total;
    fill(all, 0.5, x);
    norm2(all, &squares, x);
    running_sum(all, &total, x);
    printf("%s: squares %.1f, total %.1f\n", teff_space_name(space), squares, total);
    teff_free(space, x);
    return (int)teff_finalize();
}
