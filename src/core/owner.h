#pragma once

#include <teff/detail/owner.h>
#include <teff/space.h>

/* Takes over memory from teff_alloc. If that fails, it frees the memory and returns 0. */
teff_owner teff_owner_adopt(teff_space space, void *memory);

/* Counts the calls to teff_finalize. */
unsigned teff_lifetime(void);
