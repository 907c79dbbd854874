#pragma once

#include "compiler/ir.h"

/* TEFF_TRAIT_WRITES, TEFF_TRAIT_INDEXES and TEFF_TRAIT_NARROW, for a kernel's step function. Errs
 * toward the first. */
unsigned memory_traits(LLVMValueRef step);

/* What it says of a kernel that it reaches a function of teff's with this name. */
unsigned traits_of_name(const char *name);

/* Roughly how often an instruction runs in one call of its function. */
double likely_turns(LLVMValueRef instruction);

/* Whether it has a loop with a counter. */
bool has_loop(LLVMValueRef function);
