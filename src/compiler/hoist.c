/* Starts the loads of several iterations together.
 *
 * A GPU thread issues instructions in order, and cannot start a load until the stores before it are
 * known not to matter. But iterations of a parallel loop may run at the same time, so one never
 * reads what another stores plainly. Skeletons mark where each unrolled iteration begins, and the
 * loads that come before an iteration's own first store move up to the first mark. */
#include "compiler/ptx.h"

static bool is_mark(LLVMValueRef i) {
    return callee_of(i) && equal(name_of(callee_of(i)), "teff_gpu_iteration");
}

static bool is_pure(LLVMValueRef i) {
    if (LLVMIsACallInst(i))
        return callee_of(i) && LLVMGetEnumAttributeAtIndex(
                                   callee_of(i), (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                                   attribute_kind("speculatable"));
    return LLVMIsABinaryOperator(i) || LLVMIsAUnaryOperator(i) || LLVMIsACastInst(i) ||
           LLVMIsACmpInst(i) || LLVMIsAGetElementPtrInst(i) || LLVMIsASelectInst(i) ||
           LLVMIsAFreezeInst(i) || LLVMIsAExtractValueInst(i) || LLVMIsAExtractElementInst(i) ||
           LLVMIsAInsertElementInst(i);
}

/* The instructions since the first mark, which `can_move` divides in two. */
typedef struct run {
    LLVMValueRef first_mark;
    values movable, fixed;
} run;

static bool can_move(const run *r, LLVMValueRef i) {
    for (int k = 0; k < LLVMGetNumOperands(i); k++)
        if (contains(&r->fixed, LLVMGetOperand(i, (unsigned)k)))
            return false;
    return true;
}

static void move_up(run *r, LLVMValueRef i) {
    for (size_t m = 0; m < r->movable.count; m++)
        if (r->movable.items[m] == i) {
            r->movable.items[m] = r->movable.items[--r->movable.count];
            for (int k = 0; k < LLVMGetNumOperands(i); k++)
                move_up(r, LLVMGetOperand(i, (unsigned)k));
            LLVMInstructionRemoveFromParent(i);
            LLVMInsertIntoBuilder(builder_before(r->first_mark), i);
            return;
        }
}

static void hoist_in_block(LLVMBasicBlockRef block) {
    run r = {};
    bool stored = false;
    for (LLVMValueRef i = LLVMGetFirstInstruction(block), next; i; i = next) {
        next = LLVMGetNextInstruction(i);
        const bool loads = LLVMIsALoadInst(i) && is_plain(i);
        if (is_mark(i)) {
            r.first_mark = r.first_mark ? r.first_mark : i;
            stored = false;
        } else if (!r.first_mark) {
            continue;
        } else if (loads || is_pure(i)) {
            const bool movable = can_move(&r, i) && !(loads && stored);
            values *const list = movable ? &r.movable : &r.fixed;
            APPEND(list, i);
            if (movable && loads)
                move_up(&r, i);
        } else if (LLVMIsAStoreInst(i) && is_plain(i)) {
            stored = true;
        } else { /* an atomic, a fence or a call may order iterations */
            r = (run){};
        }
    }
}

void hoist_loads(LLVMModuleRef module) {
    LLVMValueRef mark = LLVMGetNamedFunction(module, "teff_gpu_iteration");
    while (mark && LLVMGetFirstUse(mark)) {
        LLVMBasicBlockRef block = LLVMGetInstructionParent(LLVMGetUser(LLVMGetFirstUse(mark)));
        hoist_in_block(block);
        for (LLVMValueRef i = LLVMGetFirstInstruction(block), next; i; i = next) {
            next = LLVMGetNextInstruction(i);
            if (is_mark(i))
                LLVMInstructionEraseFromParent(i);
        }
    }
}
