/* A static library for test_language. */
#include <teff/teff.h>

const int table_from_elsewhere[3] = {10, 20, 30};

int helper_from_elsewhere(int k) { return 100 * k; }

TEFF_FOR(TEFF_EXTERN(fill_from_elsewhere), i, (int *, out)) { out[i] = 1000 + (int)i; }

TEFF_FOR(same_name, i, (int *, out)) { out[i] = -1; }
teff_status spoil(teff_range range, int *out) { return same_name(range, out); }
