#include "compiler/loop_properties.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

unsigned loop_kind(void) {
    return LLVMGetMDKindIDInContext(context(), "llvm.loop", strlen("llvm.loop"));
}

/* They come after a reference to their own list. */
static values properties_of(LLVMValueRef branch) {
    LLVMValueRef list = LLVMGetMetadata(branch, loop_kind());
    values properties = {};
    for (int k = 1; list && k < LLVMGetNumOperands(list); k++)
        APPEND(&properties, LLVMGetOperand(list, (unsigned)k));
    return properties;
}

static bool is_named(LLVMValueRef property, const char *prefix) {
    unsigned length = 0;
    const char *const name = LLVMGetNumOperands(property) && LLVMGetOperand(property, 0)
                                 ? LLVMGetMDString(LLVMGetOperand(property, 0), &length)
                                 : nullptr;
    return name && length >= strlen(prefix) && !memcmp(name, prefix, strlen(prefix));
}

bool has_property(LLVMValueRef branch, const char *prefix) {
    const values properties = properties_of(branch);
    for (size_t k = 0; k < properties.count; k++)
        if (is_named(properties.items[k], prefix))
            return true;
    return false;
}

LLVMValueRef list_with(LLVMValueRef branch, const char *added, const char *dropped) {
    struct {
        LLVMMetadataRef *items;
        size_t count;
    } list = {};
    LLVMMetadataRef name = LLVMMDStringInContext2(context(), added, strlen(added));
    APPEND(&list, LLVMTemporaryMDNode(context(), nullptr, 0));
    APPEND(&list, LLVMMDNodeInContext2(context(), &name, 1));
    const values old = properties_of(branch);
    for (size_t k = 0; k < old.count; k++)
        if (!is_named(old.items[k], dropped))
            APPEND(&list, LLVMValueAsMetadata(old.items[k]));
    LLVMMetadataRef whole = LLVMMDNodeInContext2(context(), list.items, list.count);
    LLVMMetadataReplaceAllUsesWith(list.items[0], whole);
    return LLVMMetadataAsValue(context(), whole);
}
