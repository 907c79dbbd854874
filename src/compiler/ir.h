/* Conveniences over the LLVM C API. Everything is in one context. */
#pragma once

#include "compiler/support.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

/* String attributes of a kernel's entry. */
#define KERNEL_ATTRIBUTE "teff-kernel"     /* its name */
#define POINTERS_ATTRIBUTE "teff-pointers" /* the offsets of its pointer arguments */
#define SCATTERS_ATTRIBUTE "teff-scatters" /* and of its scatter views */

typedef struct values {
    LLVMValueRef *items;
    size_t count;
} values;

bool contains(const values *list, LLVMValueRef value);

LLVMContextRef context(void);
LLVMBuilderRef builder_before(LLVMValueRef instruction);

/* These are snapshots, so the module may change while they are walked. */
values functions_of(LLVMModuleRef module);
values variables_of(LLVMModuleRef module);
values symbols_of(LLVMModuleRef module); /* both */
values instructions_of(LLVMValueRef function);
values all_instructions_of(LLVMModuleRef module);
values users_of(LLVMValueRef value);

const char *name_of(LLVMValueRef value);
void rename_value(LLVMValueRef value, const char *name);
bool is_local(LLVMValueRef symbol);

/* The function that an instruction calls by name, or nullptr. */
LLVMValueRef callee_of(LLVMValueRef instruction);

bool is_operation(LLVMValueRef value, LLVMOpcode opcode);
bool is_plain(LLVMValueRef access);          /* neither volatile nor atomic */
bool is_kernel_argument(LLVMValueRef value); /* a load from an entry's parameters */
bool is_small_constant(LLVMValueRef value);  /* an integer of at most 64 bits */
unsigned integer_bits(LLVMValueRef value);   /* 0 for another type */

/* The comparison of integers that decides a block's last instruction, or nullptr. */
LLVMValueRef comparison_of(LLVMValueRef exit);

/* Builds volatile inline assembly. */
LLVMValueRef build_assembly(LLVMBuilderRef builder, const char *code, const char *constraints,
                            LLVMTypeRef result, LLVMValueRef *arguments, unsigned count);

/* Builds a call, declaring the function if need be. */
LLVMValueRef build_call(LLVMBuilderRef builder, const char *name, LLVMTypeRef result,
                        LLVMValueRef *arguments, unsigned count);
void replace_instruction(LLVMValueRef old, LLVMValueRef fresh);

LLVMValueRef first_after_allocas(LLVMValueRef function);

unsigned attribute_kind(const char *name);
unsigned argument_alignment(LLVMValueRef call, unsigned argument);
const char *string_attribute(LLVMValueRef function, const char *key); /* or nullptr */
void set_string_attribute(LLVMValueRef function, const char *key, const char *value);

LLVMModuleRef parse_bitcode(bytes bitcode);

/* Consumes `from`. */
void link_module(LLVMModuleRef into, LLVMModuleRef from);

/* Links only the definitions that `into` needs. */
void link_library(LLVMModuleRef into, const char *path);

/* Deletes all that the kernels' entries do not reach. */
void keep_only_kernels(LLVMModuleRef module);

void run_passes(LLVMModuleRef module, const char *pipeline, LLVMTargetMachineRef machine);
void run_passes_on(LLVMValueRef function, const char *pipeline, LLVMTargetMachineRef machine);
