/* Makes the output the same in every build. PTX defines a variable before those that point to it,
 * and where LLVM has to reorder them, it goes by their addresses in its own memory. */
#include "compiler/ptx.h"

#include <search.h>

typedef struct ordering {
    void *seen;
    values targets_first;
} ordering;

static int compare(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void visit(ordering *o, LLVMValueRef constant) {
    if (LLVMIsAFunction(constant) || !LLVMGetNumOperands(constant) ||
        tfind(constant, &o->seen, compare))
        return;
    if (!tsearch(constant, &o->seen, compare))
        die("out of memory");
    for (int k = 0; k < LLVMGetNumOperands(constant); k++)
        visit(o, LLVMGetOperand(constant, (unsigned)k));
    if (LLVMIsAGlobalVariable(constant) && is_local(constant))
        APPEND(&o->targets_first, constant);
}

static void move_to_end(LLVMModuleRef module, LLVMValueRef old) {
    const char *const name = text("%s", name_of(old));
    LLVMValueRef fresh = LLVMAddGlobalInAddressSpace(module, LLVMGlobalGetValueType(old), "",
                                                     LLVMGetPointerAddressSpace(LLVMTypeOf(old)));
    LLVMSetInitializer(fresh, LLVMGetInitializer(old));
    LLVMSetLinkage(fresh, LLVMGetLinkage(old));
    LLVMSetGlobalConstant(fresh, LLVMIsGlobalConstant(old));
    LLVMSetAlignment(fresh, LLVMGetAlignment(old));
    LLVMReplaceAllUsesWith(old, fresh);
    LLVMDeleteGlobal(old);
    rename_value(fresh, name);
}

void order_variables(LLVMModuleRef module) {
    ordering o = {};
    const values variables = variables_of(module);
    for (size_t k = 0; k < variables.count; k++)
        visit(&o, variables.items[k]);
    for (size_t k = 0; k < o.targets_first.count; k++)
        move_to_end(module, o.targets_first.items[k]);
}
