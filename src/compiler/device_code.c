#include "compiler/device_code.h"

#include "compiler/installation.h"

#include <stdlib.h>
#include <string.h>

static void apply_traits(const kernel *k) {
    const values instructions = instructions_of(k->entry);
    for (size_t n = 0; n < instructions.count; n++) {
        LLVMValueRef call = instructions.items[n];
        if (callee_of(call) && equal(name_of(callee_of(call)), "teff_gpu_traits"))
            replace_instruction(call, LLVMConstInt(LLVMTypeOf(call), k->traits, false));
    }
}

static void call_for_each_scatter(LLVMBuilderRef b, const kernel *k, const char *function) {
    for (const char *offset = k->scatters; *offset; offset = strchr(offset, ' ') + 1) {
        LLVMValueRef distance =
            LLVMConstInt(LLVMInt64TypeInContext(context()), strtoull(offset, NULL, 10), false);
        LLVMValueRef head = LLVMBuildInBoundsGEP2(b, LLVMInt8TypeInContext(context()),
                                                  LLVMGetParam(k->entry, 1), &distance, 1, "");
        build_call(b, function, LLVMVoidTypeInContext(context()), &head, 1);
    }
}

/* An entry is one basic block, which every thread leaves by its end. */
static void add_scatter_caches(const kernel *k) {
    LLVMBasicBlockRef block = LLVMGetEntryBasicBlock(k->entry);
    LLVMValueRef first = LLVMGetFirstInstruction(block);
    while (LLVMIsAAllocaInst(first))
        first = LLVMGetNextInstruction(first);
    LLVMBuilderRef b = builder_before(first);
    call_for_each_scatter(b, k, "teff_gpu_scatter_begin");
    build_call(b, "teff_gpu_barrier", LLVMVoidTypeInContext(context()), NULL, 0);
    b = builder_before(LLVMGetBasicBlockTerminator(block));
    build_call(b, "teff_gpu_barrier", LLVMVoidTypeInContext(context()), NULL, 0);
    call_for_each_scatter(b, k, "teff_gpu_scatter_end");
}

device_code make_device_code(units available) {
    device_code code = {0};
    LLVMModuleRef module = gather(available, &code.kernels);
    if (!module)
        return code;
    for (size_t k = 0; k < code.kernels.count; k++)
        if (*code.kernels.items[k].scatters)
            add_scatter_caches(&code.kernels.items[k]);
    lower(module);
    link_library(module, installed()->device_library);
    audit(module, &code.kernels);
    for (size_t k = 0; k < code.kernels.count; k++)
        apply_traits(&code.kernels.items[k]);
    emit_ptx(module, &code);
    return code;
}
