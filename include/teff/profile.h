/* Named regions, for the tools that TEFF_PROFILE and KOKKOS_TOOLS_LIBS turn on. Kernels, fences,
 * copies and allocations are reported with no help. */
#pragma once

#include <teff/error.h>

/* Regions nest, on each host thread. The name is copied. */
TEFF_API teff_status teff_region_push(const char *name);
TEFF_API teff_status teff_region_pop(void);
