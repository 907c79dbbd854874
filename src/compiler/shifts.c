/* Keeps the test in `n < 64 ? x << n : 0`. LLVM 22 drops it because PTX's shifts give 0 by
 * themselves, but they see only the low half of a 64-bit count. */
#include "compiler/ptx.h"

static bool is_shift(LLVMValueRef value) {
    return (is_operation(value, LLVMShl) || is_operation(value, LLVMLShr)) &&
           !LLVMIsAConstant(LLVMGetOperand(value, 1));
}

static void hide_count(LLVMValueRef choice) {
    LLVMValueRef test = LLVMGetOperand(choice, 0);
    if (!LLVMIsAICmpInst(test) || !is_small_constant(LLVMGetOperand(test, 1)) ||
        !(is_shift(LLVMGetOperand(choice, 1)) || is_shift(LLVMGetOperand(choice, 2))))
        return;
    LLVMValueRef count = LLVMGetOperand(test, 0);
    if (integer_bits(count) == 64)
        LLVMSetOperand(test, 0,
                       build_assembly(builder_before(test), "mov.b64 $0, $1;", "=l,l",
                                      LLVMTypeOf(count), &count, 1));
}

void guard_shifts(LLVMModuleRef module) {
    const values functions = functions_of(module);
    for (size_t f = 0; f < functions.count; f++) {
        const values instructions = instructions_of(functions.items[f]);
        for (size_t k = 0; k < instructions.count; k++)
            if (LLVMIsASelectInst(instructions.items[k]))
                hide_count(instructions.items[k]);
    }
}
