/* Gives the neighbours of a view's element one address and an offset each.
 *
 * LLVM leaves (i + 1) * stride as a product of its own, so a stencil works out and holds an address
 * for each point. As i * stride + stride, the first part is shared and the second is the same for
 * every thread, which costs no register. */
#include "compiler/ptx.h"

enum { DEEPEST = 16 };

/* A value, as `common` plus an offset. The offset is nullptr if nothing was split off. */
typedef struct parts {
    LLVMValueRef common, offset;
} parts;

static LLVMValueRef add_offsets(LLVMBuilderRef b, LLVMValueRef x, LLVMValueRef y) {
    return x && y ? LLVMBuildAdd(b, x, y, "") : x ? x : y;
}

static parts split_index(LLVMBuilderRef b, LLVMValueRef index, int depth) {
    if (depth < DEEPEST && is_operation(index, LLVMAdd)) {
        const parts x = split_index(b, LLVMGetOperand(index, 0), depth + 1),
                    y = split_index(b, LLVMGetOperand(index, 1), depth + 1);
        if (x.offset || y.offset)
            return (parts){LLVMBuildAdd(b, x.common, y.common, ""),
                           add_offsets(b, x.offset, y.offset)};
    }
    for (unsigned k = 0; k < 2 && is_operation(index, LLVMMul); k++) {
        LLVMValueRef sum = LLVMGetOperand(index, k), stride = LLVMGetOperand(index, 1 - k);
        if (is_kernel_argument(stride) && is_operation(sum, LLVMAdd) &&
            LLVMIsAConstantInt(LLVMGetOperand(sum, 1)))
            return (parts){LLVMBuildMul(b, LLVMGetOperand(sum, 0), stride, ""),
                           LLVMBuildMul(b, LLVMGetOperand(sum, 1), stride, "")};
    }
    return (parts){index, nullptr};
}

/* The offset is in bytes. */
static parts split_address(LLVMBuilderRef b, LLVMValueRef address, int depth) {
    LLVMTypeRef wide = LLVMInt64TypeInContext(context());
    if (depth == DEEPEST || !LLVMIsAGetElementPtrInst(address) ||
        LLVMGetNumOperands(address) != 2 || LLVMTypeOf(LLVMGetOperand(address, 1)) != wide)
        return (parts){address, nullptr};
    const parts base = split_address(b, LLVMGetOperand(address, 0), depth + 1);
    parts index = split_index(b, LLVMGetOperand(address, 1), depth);
    if (!base.offset && !index.offset)
        return (parts){address, nullptr};
    LLVMTypeRef element = LLVMGetGEPSourceElementType(address);
    LLVMModuleRef module =
        LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInstructionParent(address)));
    if (index.offset)
        index.offset = LLVMBuildMul(
            b, index.offset,
            LLVMConstInt(wide, LLVMABISizeOfType(LLVMGetModuleDataLayout(module), element), false),
            "");
    return (parts){LLVMBuildGEP2(b, element, base.common, &index.common, 1, ""),
                   add_offsets(b, base.offset, index.offset)};
}

static bool split_access(LLVMValueRef access, unsigned operand) {
    LLVMBuilderRef b = builder_before(access);
    parts p = split_address(b, LLVMGetOperand(access, operand), 0);
    if (p.offset)
        LLVMSetOperand(
            access, operand,
            LLVMBuildGEP2(b, LLVMInt8TypeInContext(context()), p.common, &p.offset, 1, ""));
    return p.offset != nullptr;
}

void share_addresses(LLVMModuleRef module, LLVMTargetMachineRef machine) {
    bool changed = false;
    const values instructions = all_instructions_of(module);
    for (size_t k = 0; k < instructions.count; k++) {
        LLVMValueRef i = instructions.items[k];
        if (LLVMIsALoadInst(i) || LLVMIsAStoreInst(i))
            changed |= split_access(i, LLVMIsAStoreInst(i) != nullptr);
    }
    if (changed)
        run_passes(module, "function(early-cse,loop-mssa(licm),early-cse,adce)", machine);
}
