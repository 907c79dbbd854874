/* A shared library for test_language. */
#include <complex.h>
#include <teff/teff.h>

void add_once_in_plugin(double complex *z) { teff_atomic_add(z, I); }

TEFF_FOR(TEFF_EXTERN(add_in_plugin), i, (double complex *, z)) { add_once_in_plugin(z); }
