/* Keeps LLVM 22 from turning conditionals into instructions that do not quite do the same. */
#include "compiler/ptx.h"

static bool is_shift(LLVMValueRef value) {
    return (is_operation(value, LLVMShl) || is_operation(value, LLVMLShr)) &&
           !LLVMIsAConstant(LLVMGetOperand(value, 1));
}

/* In `n < 64 ? x << n : 0` the test is dropped, because PTX's shifts give 0 by themselves. But they
 * see only the low half of a 64-bit count. */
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

/* `a < b ? a : b` can become a minimum, which chooses otherwise between 0 and -0. LLVM does mind
 * that for the opposite test, `!(a < b) ? b : a`. */
static void invert_extreme(LLVMValueRef choice) {
    LLVMValueRef test = LLVMGetOperand(choice, 0), yes = LLVMGetOperand(choice, 1),
                 no = LLVMGetOperand(choice, 2);
    if (!LLVMIsAFCmpInst(test))
        return;
    LLVMValueRef a = LLVMGetOperand(test, 0), b = LLVMGetOperand(test, 1);
    const LLVMRealPredicate how = LLVMGetFCmpPredicate(test);
    const bool is_strict =
        how == LLVMRealOLT || how == LLVMRealOGT || how == LLVMRealULT || how == LLVMRealUGT;
    if (!is_strict || !(yes == a || yes == b || no == a || no == b))
        return;
    /* A predicate has a bit for each outcome. */
    LLVMValueRef opposite =
        LLVMBuildFCmp(builder_before(choice), how ^ LLVMRealPredicateTrue, a, b, "");
    LLVMSetOperand(choice, 0, opposite);
    LLVMSetOperand(choice, 1, no);
    LLVMSetOperand(choice, 2, yes);
}

void guard_conditionals(LLVMModuleRef module) {
    const values instructions = all_instructions_of(module);
    for (size_t k = 0; k < instructions.count; k++)
        if (LLVMIsASelectInst(instructions.items[k])) {
            hide_count(instructions.items[k]);
            invert_extreme(instructions.items[k]);
        }
}
