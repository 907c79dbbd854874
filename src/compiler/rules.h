/* Which C a kernel may use. Whatever is not known to be safe is refused. */
#pragma once

#include "compiler/ir.h"

/* `problem` completes "the kernel ...", and is nullptr if there is none. */
typedef struct verdict {
    const char *problem, *remedy;
} verdict;

/* The module still has the host's data layout. */
verdict judge_instruction(LLVMValueRef instruction, LLVMTargetDataRef host, LLVMTargetDataRef gpu);
verdict judge_symbol(LLVMValueRef symbol);

/* The name that the symbol has in the source. */
const char *source_name(LLVMValueRef symbol);
