/* The code generator drops or rejects every ordering but relaxed. So an ordered access becomes a
 * relaxed one between fences, which the PTX memory model calls a release or an acquire pattern. */
#include "compiler/lower.h"

static void fence_before(LLVMValueRef instruction, LLVMAtomicOrdering ordering) {
    const char *const name = ordering == LLVMAtomicOrderingSequentiallyConsistent
                                 ? "teff_gpu_fence_sequential"
                                 : "teff_gpu_fence";
    build_call(builder_before(instruction), name, LLVMVoidTypeInContext(context()), nullptr, 0);
}

static LLVMAtomicOrdering ordering_of(LLVMValueRef i) {
    if (!LLVMIsAAtomicCmpXchgInst(i))
        return LLVMGetOrdering(i);
    const LLVMAtomicOrdering success = LLVMGetCmpXchgSuccessOrdering(i),
                             failure = LLVMGetCmpXchgFailureOrdering(i);
    if (success == LLVMAtomicOrderingRelease && failure == LLVMAtomicOrderingAcquire)
        return LLVMAtomicOrderingAcquireRelease;
    return success > failure ? success : failure;
}

void lower_atomic(LLVMValueRef i) {
    const LLVMAtomicOrdering ordering = ordering_of(i);
    if (ordering == LLVMAtomicOrderingNotAtomic)
        return;
    const unsigned bits = integer_bits(i);
    if (ordering == LLVMAtomicOrderingAcquire && LLVMIsALoadInst(i) && (bits == 32 || bits == 64)) {
        /* This is far cheaper than a fence. */
        replace_instruction(i,
                            build_call(builder_before(i), text("teff_gpu_acquire%u", bits),
                                       LLVMTypeOf(i), (LLVMValueRef[]){LLVMGetOperand(i, 0)}, 1));
        return;
    }
    if (ordering >= LLVMAtomicOrderingRelease || LLVMIsAFenceInst(i))
        fence_before(i, ordering);
    if (LLVMIsAFenceInst(i)) {
        LLVMInstructionEraseFromParent(i);
        return;
    }
    if (ordering >= LLVMAtomicOrderingAcquire && ordering != LLVMAtomicOrderingRelease &&
        !LLVMIsAStoreInst(i))
        fence_before(LLVMGetNextInstruction(i), LLVMAtomicOrderingAcquire);
    if (LLVMIsAAtomicCmpXchgInst(i)) {
        LLVMSetCmpXchgSuccessOrdering(i, LLVMAtomicOrderingMonotonic);
        LLVMSetCmpXchgFailureOrdering(i, LLVMAtomicOrderingMonotonic);
    } else {
        LLVMSetOrdering(i, LLVMAtomicOrderingMonotonic);
    }
}
