#pragma once

#include "compiler/ir.h"

/* TEFF_TRAIT_WRITES and TEFF_TRAIT_INDEXES, for a kernel's step function. Errs toward the first. */
unsigned memory_traits(LLVMValueRef step);
