#include "device/primitives.h"

#include <stdio.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int puts(const char *line) {
    teff_gpu_print("%s\n", (const void *)&line);
    return 0;
}

int putchar(int c) {
    teff_gpu_print("%c", &c);
    return (unsigned char)c;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
