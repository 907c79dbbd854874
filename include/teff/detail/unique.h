/* A name that no other expansion has. As a system header, since clang 22 calls __COUNTER__, which
 * gcc and clang have both long had, an extension under -Wpedantic. */
#pragma once
#pragma GCC system_header

#define TEFF_PP_UNIQUE(prefix) TEFF_PP_CAT(prefix, __COUNTER__)
