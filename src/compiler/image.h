#pragma once

#include "compiler/device_code.h"

/* Returns the path of an object that defines the teff_image and each kernel's teff_entry. The
 * library's own image does not mark the program as built for the GPU. */
const char *compile_image(const device_code *code, bool is_runtime, bool with_check);
