/* The GPU spaces in a library that was built without the CUDA toolkit or LLVM. */
#include "core/backend.h"

#include <stdio.h>

static teff_opening open_absent(teff_space space) {
    snprintf(space->missing, sizeof space->missing, "teff was built without GPU support");
    return TEFF_ABSENT;
}

const teff_backend teff_cuda_backend = {.name = "cuda", .open = open_absent};
const teff_backend teff_check_backend = {.name = "check", .open = open_absent};
