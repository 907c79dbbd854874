/* The calls that teffcc adds to kernels for the check space. A site is "file:line". */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* `how` is the alignment, plus these. */
enum { TEFF_ACCESS_WRITES = 1 << 24, TEFF_ACCESS_ATOMIC = 1 << 25 };

/* Checks an access, and returns the address at which to make it. */
void *teff_check_access(const void *address, size_t bytes, uint32_t how, const char *site);

/* For a pointer that is passed to the C library. */
void *teff_check_pass(const void *address);

void teff_check_iteration(const int64_t *index);

/* Comes before a barrier, a trap or a report of misuse. */
void teff_check_site(const char *site);

[[noreturn]] void teff_check_trap(void);
