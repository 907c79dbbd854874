#include "compiler/device_code.h"

#include "compiler/installation.h"

#include <stdlib.h>
#include <string.h>

/* Each round inlines generic code and folds its constants, which reveals the functions that it
 * reaches through pointers: a skeleton's body, then an atomic's arithmetic. So the standard
 * pipeline never sees anything generic. */
#define FOLD "function(sroa<modify-cfg>,early-cse,instsimplify,simplifycfg),"
#define ROUND "always-inline," FOLD
void specialise(LLVMModuleRef module, LLVMTargetMachineRef machine) {
    run_passes(module, FOLD ROUND ROUND ROUND "globaldce", machine);
}

void apply_traits(LLVMValueRef entry, unsigned traits) {
    const values instructions = instructions_of(entry);
    for (size_t n = 0; n < instructions.count; n++) {
        LLVMValueRef call = instructions.items[n];
        if (callee_of(call) && equal(name_of(callee_of(call)), "teff_gpu_traits"))
            replace_instruction(call, LLVMConstInt(LLVMTypeOf(call), traits, false));
    }
}

static void call_for_each_scatter(LLVMBuilderRef b, const kernel *k, const char *function) {
    for (const char *offset = k->scatters; *offset; offset = strchr(offset, ' ') + 1) {
        LLVMValueRef distance =
            LLVMConstInt(LLVMInt64TypeInContext(context()), strtoull(offset, nullptr, 10), false);
        LLVMValueRef head = LLVMBuildInBoundsGEP2(b, LLVMInt8TypeInContext(context()),
                                                  LLVMGetParam(k->entry, 1), &distance, 1, "");
        build_call(b, function, LLVMVoidTypeInContext(context()), &head, 1);
    }
}

/* An entry is one basic block, which every thread leaves by its end. */
static void add_scatter_caches(const kernel *k) {
    LLVMBasicBlockRef block = LLVMGetEntryBasicBlock(k->entry);
    LLVMBuilderRef b = builder_before(first_after_allocas(k->entry));
    call_for_each_scatter(b, k, "teff_gpu_scatter_begin");
    build_call(b, "teff_gpu_barrier", LLVMVoidTypeInContext(context()), nullptr, 0);
    b = builder_before(LLVMGetBasicBlockTerminator(block));
    build_call(b, "teff_gpu_barrier", LLVMVoidTypeInContext(context()), nullptr, 0);
    call_for_each_scatter(b, k, "teff_gpu_scatter_end");
}

device_code make_device_code(units available, const char *check_optimisation) {
    device_code code = {};
    LLVMModuleRef module = gather(available, &code.kernels);
    if (!module)
        return code;
    for (size_t k = 0; k < code.kernels.count; k++)
        if (*code.kernels.items[k].scatters)
            add_scatter_caches(&code.kernels.items[k]);
    LLVMModuleRef for_check = check_optimisation ? LLVMCloneModule(module) : nullptr;
    lower(module);
    link_library(module, installed()->hosted_library);
    link_library(module, installed()->device_library);
    audit(module, &code.kernels);
    for (size_t k = 0; k < code.kernels.count; k++)
        apply_traits(code.kernels.items[k].entry, code.kernels.items[k].traits);
    if (for_check)
        code.check_object = compile_for_check(for_check, &code.kernels, check_optimisation);
    emit_ptx(module, &code);
    return code;
}
