#include "compiler/device_code.h"

/* Kernels of one name in two files get distinct entries. */
static LLVMModuleRef load(const unit *u, kernels *found) {
    LLVMModuleRef module = parse_bitcode(u->bitcode);
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
        const char *const name = string_attribute(f, KERNEL_ATTRIBUTE);
        if (!name)
            continue;
        const kernel k = {.name = name,
                          .symbol = text("%s_teff_%s", name, u->id),
                          .pointers = string_attribute(f, POINTERS_ATTRIBUTE),
                          .scatters = string_attribute(f, SCATTERS_ATTRIBUTE)};
        rename_value(f, k.symbol);
        APPEND(found, k);
    }
    return module;
}

static bool is_needed(const unit *u, LLVMModuleRef reached) {
    for (size_t k = 0; k < u->exports.count; k++) {
        LLVMValueRef symbol = LLVMGetNamedFunction(reached, u->exports.items[k]);
        symbol = symbol ? symbol : LLVMGetNamedGlobal(reached, u->exports.items[k]);
        if (symbol && LLVMIsDeclaration(symbol))
            return true;
    }
    return false;
}

/* Reads only the units that kernels reach, so most of a large program costs nothing here. */
LLVMModuleRef gather(units available, kernels *found) {
    LLVMModuleRef whole = nullptr, reached = nullptr;
    bool *const taken = allocate(available.count);
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t k = 0; k < available.count; k++) {
            const unit *const u = &available.items[k];
            if (taken[k] || !(reached ? is_needed(u, reached) : u->has_kernels))
                continue;
            if (whole)
                link_module(whole, load(u, found));
            else
                whole = load(u, found);
            taken[k] = grew = true;
        }
        if (grew) {
            LLVMDisposeModule(reached);
            reached = LLVMCloneModule(whole);
            keep_only_kernels(reached);
        }
    }
    LLVMDisposeModule(whole);
    for (size_t k = 0; k < found->count; k++)
        found->items[k].entry = LLVMGetNamedFunction(reached, found->items[k].symbol);
    return reached;
}
