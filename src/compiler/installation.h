/* Where teffcc finds its parts. teff's own are relative to the executable, so an installation can
 * be moved. */
#pragma once

typedef struct installation {
    const char *clang, *libdevice;
    const char *include_directory, *library_directory;
    const char *device_library, *hosted_library, *primitives;
} installation;

const installation *installed(void);
