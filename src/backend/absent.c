/* The GPU spaces in a library that was built without the CUDA toolkit or LLVM. */
#include "core/backend.h"

#include <stdio.h>
#include <teff/instance.h>

static teff_opening open_absent(teff_space space) {
    snprintf(space->missing, sizeof space->missing, "teff was built without GPU support");
    return TEFF_ABSENT;
}

const teff_backend teff_cuda_backend = {.name = "cuda", .open = open_absent};
const teff_backend teff_check_backend = {.name = "check", .open = open_absent};

teff_space teff_cuda_wrap(struct CUstream_st *stream TEFF_UNUSED) { return teff_get_space("cuda"); }

struct CUstream_st *teff_cuda_stream(teff_space space TEFF_UNUSED) {
    teff_fail(TEFF_ERROR_ARGUMENT, "teff_cuda_stream: the space has no CUDA stream");
    return nullptr;
}
