/* Compiling a function for several widths of vector, to be chosen at load time. Include this before
 * teff's headers, and it applies to the file's kernels. */
#pragma once

/* Under a sanitizer the chooser would run before its runtime has started. */
#if defined(__x86_64__) && !defined(TEFF_DEVICE_PASS) && !defined(TEFF_SANITIZED)
#define TEFF_WIDEST_VECTORS \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#ifdef __clang__
#define TEFF_HOST_RUNNER static __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define TEFF_HOST_RUNNER static __attribute__((flatten, target_clones("arch=x86-64-v3", "default")))
#endif
#else
#define TEFF_WIDEST_VECTORS
#endif
