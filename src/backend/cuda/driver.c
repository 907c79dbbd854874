#include "backend/cuda/driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { OLDEST_DRIVER = 12030 }; /* the first that accepts PTX 8.3, which teffcc writes */

teff_cuda_functions teff_cu;

void teff_cuda_describe(CUresult result, char *text, size_t capacity) {
    const char *name = nullptr, *description = nullptr;
    teff_cu.cuGetErrorName(result, &name);
    teff_cu.cuGetErrorString(result, &description);
    snprintf(text, capacity, "%s (%s)", description ? description : "unknown error",
             name ? name : "no name");
}

static const char *find_functions(void *library) {
#define ROW(name) {TEFF_PP_STRING(name), offsetof(teff_cuda_functions, name)},
    static const teff_argument functions[] = {TEFF_CUDA_FUNCTIONS(ROW)};
    for (size_t k = 0; k < sizeof functions / sizeof *functions; k++) {
        void *const address = dlsym(library, functions[k].name);
        if (!address)
            return functions[k].name;
        memcpy((char *)&teff_cu + functions[k].offset, (const void *)&address, sizeof address);
    }
    return nullptr;
}

teff_opening teff_cuda_load_driver(char *why, size_t capacity) {
    static pid_t initialized_in;
    if (initialized_in && initialized_in != getpid()) {
        snprintf(why, capacity,
                 "CUDA does not work in a child forked after its parent opened the GPU");
        return TEFF_BROKEN;
    }
    /* Never closed: the driver has threads and exit handlers of its own. */
    void *const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        snprintf(why, capacity, "there is no NVIDIA driver (%s)", dlerror());
        return TEFF_ABSENT;
    }
    typeof(cuDriverGetVersion) *const get_version =
        __extension__(typeof(get_version)) dlsym(library, "cuDriverGetVersion");
    typeof(cuInit) *const initialize = __extension__(typeof(initialize)) dlsym(library, "cuInit");
    const CUresult result = initialize ? initialize(0) : CUDA_ERROR_STUB_LIBRARY;
    if (result == CUDA_ERROR_NO_DEVICE || result == CUDA_ERROR_STUB_LIBRARY) {
        snprintf(why, capacity, "the NVIDIA driver finds no GPU");
        return TEFF_ABSENT;
    }
    initialized_in = getpid();
    int version = 0;
    if (get_version && !get_version(&version) && version < OLDEST_DRIVER) {
        snprintf(why, capacity,
                 "the NVIDIA driver is too old: it supports CUDA %d.%d, and teff needs %d.%d "
                 "(driver 545); update it, or set TEFF_SPACE=threads",
                 version / 1000, version % 1000 / 10, OLDEST_DRIVER / 1000,
                 OLDEST_DRIVER % 1000 / 10);
        return TEFF_BROKEN;
    }
    const char *const missing = find_functions(library);
    if (missing) {
        snprintf(why, capacity, "the NVIDIA driver lacks %s", missing);
        return TEFF_BROKEN;
    }
    if (result == CUDA_SUCCESS)
        return TEFF_OPENED;
    char cause[256];
    teff_cuda_describe(result, cause, sizeof cause);
    snprintf(why, capacity,
             "the NVIDIA driver does not start: %s; set TEFF_SPACE=threads to run on the CPU",
             cause);
    return TEFF_BROKEN;
}
