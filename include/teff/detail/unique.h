/* A name that no other expansion has. */
#pragma once

/* Under -Wpedantic, clang 22 warns of __COUNTER__ wherever a user's code expands it. */
#ifdef __clang__
#if __has_warning("-Wc2y-extensions")
#pragma clang diagnostic ignored "-Wc2y-extensions"
#endif
#endif

#define TEFF_PP_UNIQUE(prefix) TEFF_PP_CAT(prefix, __COUNTER__)
