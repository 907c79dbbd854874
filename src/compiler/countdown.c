/* Keeps NVIDIA's assembler from unrolling loops that it unrolls wrongly.
 *
 * When LLVM unrolls `for (; n > 0; n--)`, the test becomes an unsigned comparison with a small
 * negative number. The assembler of CUDA 13.0 counts such a loop's turns as if the comparison were
 * signed, and runs past its end. */
#include "compiler/loop_properties.h"
#include "compiler/ptx.h"

static bool compares_across_zero(LLVMValueRef test) {
    if (!test || !is_small_constant(LLVMGetOperand(test, 1)))
        return false;
    const LLVMIntPredicate how = LLVMGetICmpPredicate(test);
    return how >= LLVMIntUGT && how <= LLVMIntULE &&
           LLVMConstIntGetSExtValue(LLVMGetOperand(test, 1)) < 0;
}

void guard_countdowns(LLVMModuleRef module) {
    const values functions = functions_of(module);
    for (size_t f = 0; f < functions.count; f++)
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(functions.items[f]); block;
             block = LLVMGetNextBasicBlock(block)) {
            LLVMValueRef exit = LLVMGetBasicBlockTerminator(block);
            if (compares_across_zero(comparison_of(exit)))
                LLVMSetMetadata(exit, loop_kind(), list_with(exit, UNROLL "disable", UNROLL));
        }
}
