/* A guess at how often loops run, from code that is not yet optimised. */
#include "compiler/traits.h"

static LLVMValueRef successor(LLVMValueRef exit, unsigned way) {
    return LLVMBasicBlockAsValue(LLVMGetSuccessor(exit, way));
}

static LLVMValueRef exit_of(LLVMValueRef block) {
    return LLVMGetBasicBlockTerminator(LLVMValueAsBasicBlock(block));
}

/* A block and those that can follow it, without passing `wall`. */
static values blocks_from(LLVMValueRef block, LLVMValueRef wall) {
    values reached = {};
    APPEND(&reached, block);
    for (size_t k = 0; k < reached.count; k++) {
        LLVMValueRef exit = exit_of(reached.items[k]);
        for (unsigned way = 0; way < LLVMGetNumSuccessors(exit); way++)
            if (successor(exit, way) != wall && !contains(&reached, successor(exit, way)))
                APPEND(&reached, successor(exit, way));
    }
    return reached;
}

/* The bound of a block that starts a for-loop with a counter, a guess if that is no constant, or 0
 * for another block. */
static double turns_of(LLVMValueRef block) {
    enum { GUESS = 8 };
    LLVMValueRef test = comparison_of(exit_of(block));
    if (!test || !LLVMIsAPHINode(LLVMGetOperand(test, 0)) ||
        LLVMBasicBlockAsValue(LLVMGetInstructionParent(LLVMGetOperand(test, 0))) != block)
        return 0;
    LLVMValueRef first = LLVMGetIncomingValue(LLVMGetOperand(test, 0), 0),
                 bound = LLVMGetOperand(test, 1);
    if (!is_small_constant(first) || !is_small_constant(bound))
        return GUESS;
    return __builtin_fabs((double)LLVMConstIntGetSExtValue(bound) -
                          (double)LLVMConstIntGetSExtValue(first)) +
           (LLVMGetICmpPredicate(test) == LLVMIntSLE);
}

/* A loop holds a block if that leads to the loop's head, and the head's first branch leads to it.
 */
double likely_turns(LLVMValueRef instruction) {
    LLVMValueRef own = LLVMBasicBlockAsValue(LLVMGetInstructionParent(instruction));
    const values later = blocks_from(own, nullptr);
    double turns = 1;
    for (size_t k = 1; k < later.count; k++) {
        LLVMValueRef head = later.items[k];
        const values body =
            turns_of(head) > 1 ? blocks_from(successor(exit_of(head), 0), head) : (values){};
        turns *= contains(&body, own) ? turns_of(head) : 1;
    }
    return turns;
}

bool has_loop(LLVMValueRef function) {
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b))
        if (turns_of(LLVMBasicBlockAsValue(b)) > 1)
            return true;
    return false;
}
