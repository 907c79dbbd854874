/* NVTX ranges, which Nsight matches with the GPU's work by itself, so nothing has to wait. */
#include "tools/tool.h"

#ifdef TEFF_HAS_NVTX
#include <nvtx3/nvToolsExt.h>

static void begin(teff_event *event) { nvtxRangePushA(event->name); }
static void end(const teff_event *event TEFF_UNUSED) { nvtxRangePop(); }

const teff_tool teff_nvtx_tool = {.begin = begin, .end = end};
#else
static teff_status refuse(bool *waits TEFF_UNUSED) {
    return teff_fail(
        TEFF_ERROR_UNAVAILABLE,
        "TEFF_PROFILE: this teff was built without NVTX, which comes with the CUDA toolkit");
}

const teff_tool teff_nvtx_tool = {.open = refuse};
#endif
