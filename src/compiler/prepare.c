/* Decides what a file's variables and functions mean for a kernel while the file's host code is
 * still there to be seen. What is withheld becomes a declaration, and a kernel that reaches it is
 * refused at link time. */
#include "compiler/unit.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Target.h>
#include <string.h>

static bool is_only_read(LLVMValueRef pointer, values *followed);

static bool call_only_reads(LLVMValueRef call, LLVMValueRef pointer, values *followed) {
    LLVMValueRef callee = callee_of(call);
    if (!callee)
        return false;
    for (unsigned k = 0; k < LLVMGetNumArgOperands(call); k++) {
        if (LLVMGetOperand(call, k) != pointer ||
            (k == 1 && matches(name_of(callee), "llvm.memcpy.* llvm.memmove.* memcpy")) ||
            LLVMGetCallSiteEnumAttribute(call, k + 1, attribute_kind("byval")))
            continue;
        if (LLVMIsDeclaration(callee) || k >= LLVMCountParams(callee) ||
            !is_only_read(LLVMGetParam(callee, k), followed))
            return false;
    }
    return true;
}

/* Follows a pointer through arithmetic and into this file's functions. */
static bool is_only_read(LLVMValueRef pointer, values *followed) {
    if (LLVMIsAPHINode(pointer) || LLVMIsAArgument(pointer)) {
        if (contains(followed, pointer))
            return true;
        APPEND(followed, pointer);
    }
    for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAInstruction(user) && !LLVMIsAConstantExpr(user))
            return false;
        bool reads;
        switch (LLVMIsAInstruction(user) ? LLVMGetInstructionOpcode(user)
                                         : LLVMGetConstOpcode(user)) {
        case LLVMLoad: reads = !LLVMGetVolatile(user); break;
        case LLVMICmp: reads = true; break;
        case LLVMCall: reads = call_only_reads(user, pointer, followed); break;
        case LLVMGetElementPtr:
        case LLVMSelect:
        case LLVMPHI: reads = is_only_read(user, followed); break;
        default: reads = false;
        }
        if (!reads)
            return false;
    }
    return true;
}

static bool is_replaceable(LLVMValueRef symbol) {
    const LLVMLinkage linkage = LLVMGetLinkage(symbol);
    return linkage == LLVMWeakAnyLinkage || linkage == LLVMLinkOnceAnyLinkage ||
           linkage == LLVMCommonLinkage;
}

/* Replaces a symbol's uses with a declaration that takes over its name. */
static void redeclare(LLVMModuleRef module, LLVMValueRef symbol, const char *suffix) {
    const char *const name = text("%s%s", name_of(symbol), suffix);
    LLVMTypeRef type = LLVMGlobalGetValueType(symbol);
    rename_value(symbol, "");
    LLVMReplaceAllUsesWith(symbol, LLVMGetTypeKind(type) == LLVMFunctionTypeKind
                                       ? LLVMAddFunction(module, name, type)
                                       : LLVMAddGlobal(module, type, name));
    LLVMSetLinkage(symbol, LLVMInternalLinkage);
}

static void settle_functions(LLVMModuleRef module) {
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias;
         alias = LLVMGetNextGlobalAlias(alias)) {
        if (is_replaceable(alias))
            redeclare(module, alias, "");
        else if (LLVMGetFirstUse(alias))
            LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
        LLVMSetLinkage(alias, LLVMInternalLinkage);
    }
    for (LLVMValueRef chooser = LLVMGetFirstGlobalIFunc(module); chooser;
         chooser = LLVMGetNextGlobalIFunc(chooser))
        redeclare(module, chooser, WITHHELD_SUFFIX);
    const values functions = functions_of(module);
    for (size_t k = 0; k < functions.count; k++) {
        LLVMValueRef f = functions.items[k];
        LLVMSetComdat(f, nullptr);
        if (is_replaceable(f))
            redeclare(module, f, "");
        else if (LLVMGetLinkage(f) == LLVMAvailableExternallyLinkage)
            LLVMSetLinkage(f, LLVMInternalLinkage);
        else if (LLVMGetLinkage(f) == LLVMExternalWeakLinkage)
            LLVMSetLinkage(f, LLVMExternalLinkage);
    }
}

static void settle_variables(LLVMModuleRef module) {
    const values variables = variables_of(module);
    for (size_t k = 0; k < variables.count; k++) {
        LLVMValueRef v = variables.items[k];
        if (LLVMIsDeclaration(v) || starts_with(name_of(v), "llvm."))
            continue;
        const char *const section = LLVMGetSection(v);
        if (is_local(v) && !LLVMIsThreadLocal(v) && !(section && *section) &&
            !LLVMIsGlobalConstant(v) && is_only_read(v, &(values){}))
            LLVMSetGlobalConstant(v, true);
        if (LLVMIsGlobalConstant(v) && !is_replaceable(v)) {
            LLVMSetSection(v, "");
            LLVMSetThreadLocal(v, false);
            continue;
        }
        /* A static must not be mistaken for another file's variable of the same name. */
        if (is_local(v))
            rename_value(v, text("%s%s", name_of(v), WITHHELD_SUFFIX));
        LLVMSetInitializer(v, nullptr);
        LLVMSetComdat(v, nullptr);
        LLVMSetLinkage(v, LLVMExternalLinkage);
    }
    for (size_t k = 0; k < variables.count; k++)
        if (starts_with(name_of(variables.items[k]), "llvm."))
            LLVMDeleteGlobal(variables.items[k]);
}

static bool is_struct_named(LLVMTypeRef type, const char *patterns) {
    return LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMGetStructName(type) &&
           matches(LLVMGetStructName(type), patterns);
}

/* The arguments of a predicate, an order or a row builder. */
static bool is_context(LLVMTypeRef type) {
    return is_struct_named(type, "struct.*") && ends_with(LLVMGetStructName(type), "_teff_context");
}

/* Offsets, each followed by a space. */
typedef struct argument_lists {
    const char *pointers, *scatters;
} argument_lists;

/* Lists the arguments that are pointers and, in structs at any depth, the data of views, the tables
 * of token pools, and scatter views. Other pointers in structs may never be followed. */
static void list_arguments(LLVMTargetDataRef layout, LLVMTypeRef type, unsigned long long base,
                           bool is_top, argument_lists *lists) {
    if (is_struct_named(type, "struct.teff_scatter_head"))
        lists->scatters = text("%s%llu ", lists->scatters, base);
    const unsigned count =
        LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMCountStructElementTypes(type) : 0;
    for (unsigned k = 0; k < count; k++) {
        LLVMTypeRef field = LLVMStructGetTypeAtIndex(type, k);
        const unsigned long long offset = base + LLVMOffsetOfElement(layout, type, k);
        if (LLVMGetTypeKind(field) != LLVMPointerTypeKind)
            list_arguments(layout, field, offset, is_top && is_context(field), lists);
        else if (is_top || (k == 0 && is_struct_named(type, "struct.teff_tokens")) ||
                 (k + 1 < count &&
                  is_struct_named(LLVMStructGetTypeAtIndex(type, k + 1), "struct.teff_view_head")))
            lists->pointers = text("%s%llu ", lists->pointers, offset);
    }
}

static bool mark_entries(LLVMModuleRef module) {
    bool found = false;
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
        if (!ends_with(name_of(f), ENTRY_SUFFIX) || !is_local(f))
            continue;
        const char *const kernel =
            text("%.*s", (int)(strlen(name_of(f)) - strlen(ENTRY_SUFFIX)), name_of(f));
        LLVMTypeRef arguments = LLVMInt8TypeInContext(context());
        for (LLVMValueRef i = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(f));
             LLVMIsAAllocaInst(i); i = LLVMGetNextInstruction(i))
            arguments = LLVMGetAllocatedType(i); /* the local copy comes last */
        set_string_attribute(f, KERNEL_ATTRIBUTE, kernel);
        argument_lists lists = {"", ""};
        list_arguments(LLVMGetModuleDataLayout(module), arguments, 0, true, &lists);
        set_string_attribute(f, POINTERS_ATTRIBUTE, lists.pointers);
        set_string_attribute(f, SCATTERS_ATTRIBUTE, lists.scatters);
        LLVMSetLinkage(f, LLVMExternalLinkage);
        found = true;
    }
    return found;
}

bool prepare_unit(LLVMModuleRef module) {
    const bool has_kernels = mark_entries(module);
    LLVMSetModuleInlineAsm2(module, "", 0);
    settle_functions(module);
    run_passes(module, "function(sroa<preserve-cfg>)", nullptr);
    settle_variables(module);
    run_passes(module, "globaldce", nullptr);
    return has_kernels;
}
