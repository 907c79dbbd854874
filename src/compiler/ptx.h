/* The GPU target. */
#pragma once

#include "compiler/ir.h"

LLVMTargetDataRef gpu_data_layout(void);

/* The size of what an entry's parameter, declared as `[static n]`, points to. */
uint64_t parameter_bytes(LLVMValueRef entry, unsigned parameter);

/* For optimised code. Removes the calls to teff_gpu_iteration. */
void hoist_loads(LLVMModuleRef module);

/* For optimised code. Splits large aligned copies, which the code generator would do byte by byte.
 */
void widen_copies(LLVMModuleRef module);

/* For optimised code. Rewrites addresses so that the points of a stencil share most of theirs. */
void share_addresses(LLVMModuleRef module, LLVMTargetMachineRef machine);

/* For optimised code, and a kernel that has vector loops. */
void hint_streams(LLVMValueRef entry);

/* For code that is otherwise final. Marks the loops that NVIDIA's assembler must not unroll. */
void guard_countdowns(LLVMModuleRef module);

/* For code that is otherwise final. Rewrites the conditionals that LLVM would mistranslate. */
void guard_conditionals(LLVMModuleRef module);

/* Puts each variable after those that it points to. */
void order_variables(LLVMModuleRef module);

/* Replaces what NVIDIA's assembler would mistranslate. Overwrites `ptx`. */
bytes mend_ptx(char *ptx);

/* Before the optimiser, notes the loops whose source says how to unroll them. The second leaves
 * those alone. */
void note_unrolling_choices(LLVMModuleRef module);
void unroll_over_local_arrays(LLVMModuleRef module, LLVMTargetMachineRef machine);
