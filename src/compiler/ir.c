#include "compiler/ir.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

static void on_fatal_error(const char *reason) {
    die("LLVM cannot compile the kernels: %s", reason);
}

static void on_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *unused) {
    (void)unused;
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
        on_fatal_error(LLVMGetDiagInfoDescription(diagnostic));
}

LLVMContextRef context(void) {
    static LLVMContextRef only;
    if (!only) {
        only = LLVMContextCreate();
        LLVMInstallFatalErrorHandler(on_fatal_error);
        LLVMContextSetDiagnosticHandler(only, on_diagnostic, nullptr);
    }
    return only;
}

LLVMBuilderRef builder_before(LLVMValueRef instruction) {
    static LLVMBuilderRef only;
    if (!only)
        only = LLVMCreateBuilderInContext(context());
    LLVMPositionBuilderBefore(only, instruction);
    return only;
}

bool contains(const values *list, LLVMValueRef value) {
    for (size_t k = 0; k < list->count; k++)
        if (list->items[k] == value)
            return true;
    return false;
}

static values with_functions(values list, LLVMModuleRef module) {
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
        APPEND(&list, f);
    return list;
}

values functions_of(LLVMModuleRef module) { return with_functions((values){}, module); }

values variables_of(LLVMModuleRef module) {
    values list = {};
    for (LLVMValueRef v = LLVMGetFirstGlobal(module); v; v = LLVMGetNextGlobal(v))
        APPEND(&list, v);
    return list;
}

values symbols_of(LLVMModuleRef module) { return with_functions(variables_of(module), module); }

static void add_instructions(values *list, LLVMValueRef function) {
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b))
        for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i))
            APPEND(list, i);
}

values instructions_of(LLVMValueRef function) {
    values list = {};
    add_instructions(&list, function);
    return list;
}

values all_instructions_of(LLVMModuleRef module) {
    values list = {};
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
        add_instructions(&list, f);
    return list;
}

values users_of(LLVMValueRef value) {
    values list = {};
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        APPEND(&list, LLVMGetUser(use));
    return list;
}

const char *name_of(LLVMValueRef value) {
    size_t length;
    const char *const name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

void rename_value(LLVMValueRef value, const char *name) {
    LLVMSetValueName2(value, name, strlen(name));
}

bool is_local(LLVMValueRef symbol) {
    return LLVMGetLinkage(symbol) == LLVMInternalLinkage ||
           LLVMGetLinkage(symbol) == LLVMPrivateLinkage;
}

LLVMValueRef callee_of(LLVMValueRef instruction) {
    return LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction))
                                        : nullptr;
}

bool is_kernel_argument(LLVMValueRef value) {
    if (!LLVMIsALoadInst(value))
        return false;
    LLVMValueRef from = LLVMGetOperand(value, 0);
    while (LLVMIsAGetElementPtrInst(from) && LLVMIsAConstant(LLVMGetOperand(from, 1)))
        from = LLVMGetOperand(from, 0);
    return LLVMIsAArgument(from) &&
           LLVMGetFunctionCallConv(LLVMGetParamParent(from)) == LLVMPTXKernelCallConv;
}

bool is_operation(LLVMValueRef value, LLVMOpcode opcode) {
    return LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == opcode;
}

bool is_plain(LLVMValueRef access) {
    return !LLVMGetVolatile(access) && LLVMGetOrdering(access) == LLVMAtomicOrderingNotAtomic;
}

unsigned integer_bits(LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
}

bool is_small_constant(LLVMValueRef value) {
    return LLVMIsAConstantInt(value) && integer_bits(value) <= 64;
}

LLVMValueRef comparison_of(LLVMValueRef exit) {
    return LLVMIsABranchInst(exit) && LLVMIsConditional(exit)
               ? LLVMIsAICmpInst(LLVMGetCondition(exit))
               : nullptr;
}

static LLVMTypeRef signature_of(LLVMTypeRef result, LLVMValueRef *arguments, unsigned count) {
    LLVMTypeRef *const parameters = (LLVMTypeRef *)allocate(count * sizeof(LLVMTypeRef));
    for (unsigned k = 0; k < count; k++)
        parameters[k] = LLVMTypeOf(arguments[k]);
    return LLVMFunctionType(result, parameters, count, false);
}

LLVMValueRef build_call(LLVMBuilderRef builder, const char *name, LLVMTypeRef result,
                        LLVMValueRef *arguments, unsigned count) {
    LLVMModuleRef module =
        LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    LLVMTypeRef type = signature_of(result, arguments, count);
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    LLVMValueRef call =
        LLVMBuildCall2(builder, type, function ? function : LLVMAddFunction(module, name, type),
                       arguments, count, "");
    LLVMAddCallSiteAttribute(call, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                             LLVMCreateEnumAttribute(context(), attribute_kind("convergent"), 0));
    return call;
}

LLVMValueRef build_assembly(LLVMBuilderRef builder, const char *code, const char *constraints,
                            LLVMTypeRef result, LLVMValueRef *arguments, unsigned count) {
    LLVMTypeRef type = signature_of(result, arguments, count);
    return LLVMBuildCall2(builder, type,
                          LLVMGetInlineAsm(type, code, strlen(code), constraints,
                                           strlen(constraints), true, false,
                                           LLVMInlineAsmDialectATT, false),
                          arguments, count, "");
}

void replace_instruction(LLVMValueRef old, LLVMValueRef fresh) {
    if (LLVMGetFirstUse(old))
        LLVMReplaceAllUsesWith(old, fresh);
    LLVMInstructionEraseFromParent(old);
}

unsigned attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

unsigned argument_alignment(LLVMValueRef call, unsigned argument) {
    LLVMAttributeRef align =
        LLVMGetCallSiteEnumAttribute(call, argument + 1, attribute_kind("align"));
    return align ? (unsigned)LLVMGetEnumAttributeValue(align) : 1;
}

LLVMValueRef first_after_allocas(LLVMValueRef function) {
    LLVMValueRef first = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
    while (LLVMIsAAllocaInst(first))
        first = LLVMGetNextInstruction(first);
    return first;
}

const char *string_attribute(LLVMValueRef function, const char *key) {
    LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(
        function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, key, (unsigned)strlen(key));
    if (!attribute)
        return nullptr;
    unsigned length;
    const char *const value = LLVMGetStringAttributeValue(attribute, &length);
    return text("%.*s", (int)length, length ? value : "");
}

void set_string_attribute(LLVMValueRef function, const char *key, const char *value) {
    LLVMAddAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                            LLVMCreateStringAttribute(context(), key, (unsigned)strlen(key), value,
                                                      (unsigned)strlen(value)));
}

static LLVMMemoryBufferRef buffer_of(bytes contents) {
    return LLVMCreateMemoryBufferWithMemoryRange(contents.start, contents.length, "bitcode", false);
}

LLVMModuleRef parse_bitcode(bytes bitcode) {
    LLVMModuleRef module;
    LLVMMemoryBufferRef buffer = buffer_of(bitcode);
    if (LLVMParseBitcodeInContext2(context(), buffer, &module))
        die("cannot read bitcode");
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}

void link_module(LLVMModuleRef into, LLVMModuleRef from) {
    LLVMSetTarget(from, LLVMGetTarget(into));
    LLVMSetDataLayout(from, LLVMGetDataLayoutStr(into));
    if (LLVMLinkModules2(into, from))
        die("cannot link the kernels' code");
}

/* The linker reads and copies a link-once definition only when something refers to it. */
void link_library(LLVMModuleRef into, const char *path) {
    LLVMModuleRef library;
    if (LLVMGetBitcodeModuleInContext2(context(), buffer_of(read_file(path)), &library))
        die("cannot read '%s'", path);
    const values symbols = symbols_of(library);
    for (size_t k = 0; k < symbols.count; k++)
        if (!LLVMIsDeclaration(symbols.items[k]) && !is_local(symbols.items[k]))
            LLVMSetLinkage(symbols.items[k], LLVMLinkOnceODRLinkage);
    link_module(into, library);
}

void keep_only_kernels(LLVMModuleRef module) {
    const values symbols = symbols_of(module);
    for (size_t k = 0; k < symbols.count; k++) {
        LLVMValueRef symbol = symbols.items[k];
        if (LLVMIsDeclaration(symbol) || is_local(symbol) ||
            (LLVMIsAFunction(symbol) && string_attribute(symbol, KERNEL_ATTRIBUTE)))
            continue;
        LLVMSetComdat(symbol, nullptr);
        LLVMSetLinkage(symbol, LLVMInternalLinkage);
    }
    run_passes(module, "globaldce", nullptr);
}

static void end_passes(LLVMPassBuilderOptionsRef options, LLVMErrorRef error) {
    if (error)
        on_fatal_error(LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}

void run_passes(LLVMModuleRef module, const char *pipeline, LLVMTargetMachineRef machine) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    end_passes(options, LLVMRunPasses(module, pipeline, machine, options));
}

void run_passes_on(LLVMValueRef function, const char *pipeline, LLVMTargetMachineRef machine) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    end_passes(options, LLVMRunPassesOnFunction(function, pipeline, machine, options));
}
