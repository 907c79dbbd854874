/* The parts of lowering. Each leaves what it cannot handle for the audit to report. */
#pragma once

#include "compiler/ir.h"

void lower_printf(LLVMValueRef call);

/* Takes any load, store, read-modify-write or fence. */
void lower_atomic(LLVMValueRef instruction);

/* A stack slot in the instruction's function. Moves the builder. */
LLVMValueRef entry_alloca(LLVMValueRef instruction, LLVMTypeRef type);
