/* The small program whose build is timed. */
#include <stdio.h>
#include <teff/teff.h>

TEFF_FOR(fill, i, (teff_double_1d, x)) { TEFF_AT(x, i) = (double)i; }

TEFF_REDUCE(total, i, TEFF_SUM(double), sum, (teff_double_1d, x)) { *sum += TEFF_AT(x, i); }

int main(int argc, char **argv) {
    teff_init(&argc, argv);
    teff_double_1d x = teff_view_new(teff_double_1d, teff_default_space(), "x", (1000));
    double sum;
    fill(teff_range_of(x), x);
    total(teff_range_of(x), &sum, x);
    printf("%g\n", sum);
    teff_view_release(&x);
    teff_finalize();
    return sum != 499500;
}
