/* The GPU's printf takes its arguments packed in a struct, and knows fewer formats than C's. */
#include "compiler/lower.h"

#include <string.h>

enum { MOST_ARGUMENTS = 32 }; /* after the format; the driver prints the rest unconverted */

static const char *constant_string(LLVMValueRef value) {
    LLVMValueRef contents = LLVMIsAGlobalVariable(value) && LLVMIsGlobalConstant(value)
                                ? LLVMGetInitializer(value)
                                : nullptr;
    if (!contents || !LLVMIsAConstantDataArray(contents) || !LLVMIsConstantString(contents))
        return nullptr;
    size_t length;
    const char *const string = LLVMGetAsString(contents, &length);
    return text("%.*s", (int)length, string);
}

/* Spells z, j and t as l, which has their width. nullptr if a conversion has no equivalent. */
static const char *translate(const char *format) {
    char *const result = text("%s", format);
    for (char *c = strchr(result, '%'); c; c = strchr(c + 1, '%')) {
        c += 1 + strspn(c + 1, "-+ #0123456789.*");
        if (*c && strchr("zjt", *c))
            *c = 'l';
        if (starts_with(c, "hh") || starts_with(c, "ls") || starts_with(c, "lc"))
            return nullptr;
        c += strspn(c, "hl");
        if (!*c || !strchr("%cdiouxXpeEfgGaAs", *c))
            return nullptr;
    }
    return result;
}

void lower_printf(LLVMValueRef call) {
    const unsigned count = LLVMGetNumArgOperands(call) - 1;
    /* The GPU's printf returns the number of arguments, not of characters. */
    if (count > MOST_ARGUMENTS || LLVMGetFirstUse(call))
        return;
    LLVMTypeRef types[MOST_ARGUMENTS];
    for (unsigned k = 0; k < count; k++) {
        types[k] = LLVMTypeOf(LLVMGetOperand(call, k + 1));
        if (LLVMGetTypeKind(types[k]) == LLVMX86_FP80TypeKind)
            return;
    }
    LLVMValueRef format = LLVMGetOperand(call, 0);
    const char *const written = constant_string(format), *const translated =
                                                             written ? translate(written) : nullptr;
    if (written && !translated)
        return;
    LLVMTypeRef packed = LLVMStructTypeInContext(context(), types, count, false);
    LLVMValueRef slot = entry_alloca(call, packed);
    LLVMSetAlignment(slot, 8);
    LLVMBuilderRef b = builder_before(call);
    if (written && !equal(written, translated))
        format = LLVMBuildGlobalString(b, translated, "format");
    for (unsigned k = 0; k < count; k++)
        LLVMBuildStore(b, LLVMGetOperand(call, k + 1), LLVMBuildStructGEP2(b, packed, slot, k, ""));
    build_call(b, "teff_gpu_print", LLVMVoidTypeInContext(context()),
               (LLVMValueRef[]){format, slot}, 2);
    LLVMInstructionEraseFromParent(call);
}
