/* Builds the kernels for the check space: the same code as the GPU gets, compiled for the host with
 * a call before each access to memory. */
#include "compiler/device_code.h"
#include "compiler/installation.h"
#include "compiler/process.h"
#include "compiler/rules.h"
#include "device/check_calls.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>
#include <string.h>

typedef struct site {
    const char *text;
    LLVMValueRef string;
} site;

typedef struct instrumenter {
    LLVMTargetDataRef layout;
    struct {
        site *items;
        size_t count;
    } sites; /* of the function in hand */
} instrumenter;

static LLVMTypeRef pointer_type(void) { return LLVMPointerTypeInContext(context(), 0); }
static LLVMValueRef integer(unsigned bits, uint64_t value) {
    return LLVMConstInt(LLVMIntTypeInContext(context(), bits), value, false);
}

/* The innermost place that is not in teff's own headers. */
static LLVMValueRef site_of(instrumenter *in, LLVMValueRef instruction) {
    for (LLVMMetadataRef at = LLVMInstructionGetDebugLoc(instruction); at;
         at = LLVMDILocationGetInlinedAt(at)) {
        unsigned length;
        const char *const name =
            LLVMDIFileGetFilename(LLVMDIScopeGetFile(LLVMDILocationGetScope(at)), &length);
        const char *const place = text("%.*s:%u", (int)length, name, LLVMDILocationGetLine(at));
        if (strstr(place, "include/teff/") || !LLVMDILocationGetLine(at))
            continue;
        for (size_t k = 0; k < in->sites.count; k++)
            if (equal(in->sites.items[k].text, place))
                return in->sites.items[k].string;
        return APPEND(&in->sites, (site){place, LLVMBuildGlobalString(builder_before(instruction),
                                                                      place, "site")})
            .string;
    }
    return LLVMConstNull(pointer_type());
}

static bool is_own(LLVMValueRef pointer) {
    while (LLVMIsAGetElementPtrInst(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    return LLVMIsAAllocaInst(pointer) || LLVMIsAConstant(pointer)
               ? !LLVMIsNull(pointer) && !LLVMIsAConstantExpr(pointer)
               : false;
}

static void check(instrumenter *in, LLVMValueRef i, unsigned operand, LLVMValueRef size,
                  unsigned how) {
    if (is_own(LLVMGetOperand(i, operand)))
        return;
    LLVMValueRef arguments[] = {LLVMGetOperand(i, operand), size, integer(32, how), site_of(in, i)};
    LLVMSetOperand(i, operand,
                   build_call(builder_before(i), "teff_check_access", pointer_type(), arguments,
                              LENGTH(arguments)));
}

static void check_value(instrumenter *in, LLVMValueRef i, unsigned operand, LLVMValueRef value,
                        unsigned how) {
    if (!(LLVMIsALoadInst(i) || LLVMIsAStoreInst(i)) ||
        LLVMGetOrdering(i) != LLVMAtomicOrderingNotAtomic || LLVMGetVolatile(i))
        how |= TEFF_ACCESS_ATOMIC;
    check(in, i, operand, integer(64, LLVMStoreSizeOfType(in->layout, LLVMTypeOf(value))),
          how | LLVMGetAlignment(i));
}

static void instrument_call(instrumenter *in, LLVMValueRef call) {
    LLVMValueRef callee = callee_of(call);
    const char *const name = callee ? name_of(callee) : "";
    if (matches(name, "llvm.memcpy* llvm.memmove*"))
        check(in, call, 1, LLVMGetOperand(call, 2), argument_alignment(call, 1));
    if (starts_with(name, "llvm.mem"))
        check(in, call, 0, LLVMGetOperand(call, 2),
              argument_alignment(call, 0) | TEFF_ACCESS_WRITES);
    if (matches(name, "teff_gpu_barrier teff_gpu_sync_lanes teff_gpu_shuffle teff_gpu_claim "
                      "teff_gpu_load16 teff_gpu_swap16_if"))
        build_call(builder_before(call), "teff_check_site", LLVMVoidTypeInContext(context()),
                   (LLVMValueRef[]){site_of(in, call)}, 1);
    if (matches(name, "llvm.trap llvm.ubsantrap"))
        build_call(builder_before(call), "teff_check_trap", LLVMVoidTypeInContext(context()),
                   nullptr, 0);
    const bool is_libc = callee && LLVMIsDeclaration(callee) && !matches(name, "llvm.* teff_*");
    for (unsigned k = 0; k < LLVMGetNumArgOperands(call); k++) {
        LLVMValueRef argument = LLVMGetOperand(call, k);
        LLVMAttributeRef copied =
            LLVMGetCallSiteEnumAttribute(call, k + 1, attribute_kind("byval"));
        if (copied)
            check(in, call, k,
                  integer(64, LLVMStoreSizeOfType(in->layout, LLVMGetTypeAttributeValue(copied))),
                  1);
        else if (is_libc && LLVMTypeOf(argument) == pointer_type() && !is_own(argument))
            LLVMSetOperand(
                call, k,
                build_call(builder_before(call), "teff_check_pass", pointer_type(), &argument, 1));
    }
}

static void instrument(LLVMModuleRef module) {
    const values functions = functions_of(module);
    for (size_t f = 0; f < functions.count; f++) {
        instrumenter in = {.layout = LLVMGetModuleDataLayout(module)};
        const values instructions = instructions_of(functions.items[f]);
        for (size_t k = 0; k < instructions.count; k++) {
            LLVMValueRef i = instructions.items[k];
            if (LLVMIsALoadInst(i))
                check_value(&in, i, 0, i, 0);
            else if (LLVMIsAStoreInst(i))
                check_value(&in, i, 1, LLVMGetOperand(i, 0), TEFF_ACCESS_WRITES);
            else if (LLVMIsAAtomicRMWInst(i) || LLVMIsAAtomicCmpXchgInst(i))
                check_value(&in, i, 0, LLVMGetOperand(i, 1), TEFF_ACCESS_WRITES);
            else if (LLVMIsACallInst(i))
                instrument_call(&in, i);
            /* The front end's promises that a call touches no memory no longer hold. */
            if (LLVMIsACallInst(i) && !(callee_of(i) && LLVMIsDeclaration(callee_of(i))))
                LLVMRemoveCallSiteEnumAttribute(i, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                                                attribute_kind("memory"));
        }
        if (instructions.count)
            LLVMRemoveEnumAttributeAtIndex(functions.items[f],
                                           (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                                           attribute_kind("memory"));
    }
}

static void mark_iterations(LLVMModuleRef module) {
    const values functions = functions_of(module);
    for (size_t k = 0; k < functions.count; k++) {
        LLVMValueRef f = functions.items[k];
        if (ends_with(source_name(f), "_teff_step"))
            build_call(builder_before(first_after_allocas(f)), "teff_check_iteration",
                       LLVMVoidTypeInContext(context()), (LLVMValueRef[]){LLVMGetParam(f, 1)}, 1);
    }
}

/* Defines a list of teff_constant, which tells the kernels' own tables from the host's memory. */
static void list_constants(LLVMModuleRef module, const char *name) {
    values rows = {};
    const values variables = variables_of(module);
    for (size_t k = 0; k < variables.count; k++) {
        LLVMValueRef row[] = {variables.items[k],
                              LLVMSizeOf(LLVMGlobalGetValueType(variables.items[k]))};
        APPEND(&rows, LLVMConstStructInContext(context(), row, 2, false));
    }
    LLVMTypeRef type = LLVMStructTypeInContext(
        context(), (LLVMTypeRef[]){pointer_type(), LLVMInt64TypeInContext(context())}, 2, false);
    APPEND(&rows, LLVMConstNull(type));
    LLVMValueRef list = LLVMAddGlobal(module, LLVMArrayType2(type, rows.count), name);
    LLVMSetInitializer(list, LLVMConstArray2(type, rows.items, rows.count));
    LLVMSetVisibility(list, LLVMHiddenVisibility);
}

const char *compile_for_check(LLVMModuleRef module, const kernels *list, const char *optimisation) {
    mark_iterations(module);
    link_library(module, installed()->device_library);
    keep_only_kernels(module);
    for (size_t k = 0; k < list->count; k++) {
        LLVMValueRef entry = LLVMGetNamedFunction(module, list->items[k].symbol);
        apply_traits(entry, list->items[k].traits);
        rename_value(entry, text("%s" CHECK_SUFFIX, list->items[k].symbol));
        LLVMSetVisibility(entry, LLVMHiddenVisibility);
    }
    /* The device library's memcpy must not be taken for the one that the code generator calls. */
    const values functions = functions_of(module);
    for (size_t k = 0; k < functions.count; k++)
        if (is_local(functions.items[k]) &&
            matches(name_of(functions.items[k]), "mem* str* stp* abort"))
            rename_value(functions.items[k], text("%s.checked", name_of(functions.items[k])));
    specialise(module, nullptr);
    list_constants(module, text("%s" CONSTANTS_SUFFIX, list->items[0].symbol));
    instrument(module);
    const char *const bitcode = temporary("check.bc"), *const object = temporary("check.o");
    if (LLVMWriteBitcodeToFile(module, bitcode))
        die("cannot write '%s'", bitcode);
    LLVMDisposeModule(module);
    strings command = {};
    add(&command, installed()->clang, "-w", "-fPIC", optimisation, "-c", bitcode, "-o", object,
        nullptr);
    run_or_exit(&command);
    return object;
}
