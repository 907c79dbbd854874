/* A loop's properties, which are a list of metadata on the branch that repeats it. */
#pragma once

#include "compiler/ir.h"

#define UNROLL "llvm.loop.unroll."

unsigned loop_kind(void); /* of that metadata */

bool has_property(LLVMValueRef branch, const char *prefix);

/* The branch's list with one more property, and without those that start with `dropped`. */
LLVMValueRef list_with(LLVMValueRef branch, const char *added, const char *dropped);
