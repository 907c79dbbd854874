#pragma once

#include <teff/detail/misuse.h>

void teff_describe_misuse(const teff_misuse *misuse, char *text, size_t capacity);
