#include "compiler/device_code.h"

#include "compiler/installation.h"

static void apply_traits(const kernel *k) {
    const values instructions = instructions_of(k->entry);
    for (size_t n = 0; n < instructions.count; n++) {
        LLVMValueRef call = instructions.items[n];
        if (callee_of(call) && equal(name_of(callee_of(call)), "teff_gpu_traits"))
            replace_instruction(call, LLVMConstInt(LLVMTypeOf(call), k->traits, false));
    }
}

device_code make_device_code(units available) {
    device_code code = {0};
    LLVMModuleRef module = gather(available, &code.kernels);
    if (!module)
        return code;
    lower(module);
    link_library(module, installed()->device_library);
    audit(module, &code.kernels);
    for (size_t k = 0; k < code.kernels.count; k++)
        apply_traits(&code.kernels.items[k]);
    emit_ptx(module, &code);
    return code;
}
