#include "compiler/installation.h"

#include "compiler/support.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static char *resolve(const char *path) {
    char *const resolved = realpath(path, allocate(PATH_MAX));
    if (!resolved)
        die("cannot find '%s', which is part of teff: %s", path, strerror(errno));
    return resolved;
}

const installation *installed(void) {
    static installation found;
    if (found.clang)
        return &found;
    char *const bin = resolve("/proc/self/exe");
    *strrchr(bin, '/') = '\0';
    const char *const lib = resolve(text("%s/%s", bin, TEFF_BIN_TO_LIB));
    found = (installation){
        .clang = TEFF_CLANG,
        .libdevice = TEFF_LIBDEVICE,
        .include_directory = resolve(text("%s/%s", bin, TEFF_BIN_TO_INCLUDE)),
        .library_directory = lib,
        .device_library = text("%s/teff/device.bc", lib),
        .hosted_library = text("%s/teff/hosted.bc", lib),
        .primitives = text("%s/teff/primitives.bc", lib),
    };
    return &found;
}
