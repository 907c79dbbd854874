#include "compiler/ptx.h"

enum {
    SHORT_COPY = 64,
    LONGEST_SPLIT = 1024
}; /* from 128 bytes a copy becomes a loop over bytes */

static LLVMValueRef advance(LLVMBuilderRef b, LLVMValueRef pointer, uint64_t distance) {
    LLVMValueRef offset = LLVMConstInt(LLVMInt64TypeInContext(context()), distance, false);
    return LLVMBuildInBoundsGEP2(b, LLVMInt8TypeInContext(context()), pointer, &offset, 1, "");
}

static void split(LLVMValueRef call, bool is_fill) {
    LLVMValueRef to = LLVMGetOperand(call, 0), source = LLVMGetOperand(call, 1),
                 length = LLVMGetOperand(call, 2);
    const uint64_t total = LLVMIsAConstantInt(length) ? LLVMConstIntGetZExtValue(length) : 0;
    const unsigned to_align = argument_alignment(call, 0),
                   from_align = is_fill ? to_align : argument_alignment(call, 1);
    if (total <= SHORT_COPY || total > LONGEST_SPLIT || to_align < 4 || from_align < 4 ||
        !LLVMIsNull(LLVMGetOperand(call, 3)))
        return;
    const unsigned align = to_align < 8 || from_align < 8 ? 4 : 8;
    LLVMBuilderRef b = builder_before(call);
    for (uint64_t at = 0; at < total; at += SHORT_COPY) {
        LLVMValueRef part = LLVMConstInt(LLVMTypeOf(length),
                                         total - at < SHORT_COPY ? total - at : SHORT_COPY, false);
        if (is_fill)
            LLVMBuildMemSet(b, advance(b, to, at), source, part, align);
        else
            LLVMBuildMemCpy(b, advance(b, to, at), align, advance(b, source, at), align, part);
    }
    LLVMInstructionEraseFromParent(call);
}

void widen_copies(LLVMModuleRef module) {
    const values functions = functions_of(module);
    for (size_t f = 0; f < functions.count; f++) {
        const char *const name = name_of(functions.items[f]);
        const values calls = matches(name, "llvm.memcpy.p* llvm.memset.p*")
                                 ? users_of(functions.items[f])
                                 : (values){};
        for (size_t k = 0; k < calls.count; k++)
            split(calls.items[k], starts_with(name, "llvm.memset"));
    }
}
