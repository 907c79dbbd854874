#include "compiler/lower.h"

#include "compiler/device_code.h"

#include <string.h>

/* Intrinsics with a function of the same name in math.h, and no exact instruction. */
static const char library_math[] =
    "sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 exp10 log log2 log10 pow ldexp round "
    "roundeven lround llround lrint llrint";

/* nullptr for a type that the device library does not cover. The audit then reports it. */
static const char *math_suffix(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMDoubleTypeKind  ? ""
           : LLVMGetTypeKind(type) == LLVMFloatTypeKind ? "f"
                                                        : nullptr;
}

LLVMValueRef entry_alloca(LLVMValueRef instruction, LLVMTypeRef type) {
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
    return LLVMBuildAlloca(
        builder_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function))), type, "");
}

static void call_instead(LLVMValueRef instruction, const char *name, unsigned count) {
    LLVMValueRef arguments[2];
    for (unsigned k = 0; k < count; k++)
        arguments[k] = LLVMGetOperand(instruction, k);
    replace_instruction(instruction, build_call(builder_before(instruction), name,
                                                LLVMTypeOf(instruction), arguments, count));
}

/* For an intrinsic that returns a pair, whose function stores one or both through pointers. */
static void lower_pair(LLVMValueRef call, const char *name, bool returns_first) {
    LLVMTypeRef pair = LLVMTypeOf(call),
                part[] = {LLVMStructGetTypeAtIndex(pair, 0), LLVMStructGetTypeAtIndex(pair, 1)};
    LLVMValueRef slot[] = {entry_alloca(call, part[0]), entry_alloca(call, part[1])};
    LLVMBuilderRef b = builder_before(call);
    LLVMValueRef arguments[] = {LLVMGetOperand(call, 0), slot[returns_first], slot[1]};
    LLVMValueRef returned =
        build_call(b, name, returns_first ? part[0] : LLVMVoidTypeInContext(context()), arguments,
                   returns_first ? 2 : 3);
    LLVMValueRef first = returns_first ? returned : LLVMBuildLoad2(b, part[0], slot[0], "");
    LLVMValueRef both = LLVMBuildInsertValue(b, LLVMGetPoison(pair), first, 0, "");
    replace_instruction(
        call, LLVMBuildInsertValue(b, both, LLVMBuildLoad2(b, part[1], slot[1], ""), 1, ""));
}

static void lower_intrinsic(LLVMValueRef call, const char *intrinsic) {
    const char *const name = text("%.*s", (int)strcspn(intrinsic, "."), intrinsic);
    const unsigned count = LLVMGetNumArgOperands(call);
    const char *const suffix = count ? math_suffix(LLVMTypeOf(LLVMGetOperand(call, 0))) : nullptr;
    if (matches(name, "prefetch clear_cache fake"))
        LLVMInstructionEraseFromParent(call);
    else if (suffix && matches(name, library_math))
        call_instead(call, text("%s%s", name, suffix), count);
    else if (suffix && equal(name, "powi"))
        call_instead(call, text("teff_powi%s", suffix), count);
    else if (suffix && matches(name, "frexp modf sincos"))
        lower_pair(call, text("%s%s", name, suffix), !equal(name, "sincos"));
}

static bool is_int128(LLVMTypeRef type) { return type == LLVMInt128TypeInContext(context()); }

/* The helpers take and return the integer through memory, to stay clear of calling conventions. */
static void lower_conversion(LLVMValueRef cast, const char *sign) {
    LLVMValueRef from = LLVMGetOperand(cast, 0);
    LLVMTypeRef to = LLVMTypeOf(cast);
    const char *const suffix = is_int128(to)                 ? math_suffix(LLVMTypeOf(from))
                               : is_int128(LLVMTypeOf(from)) ? math_suffix(to)
                                                             : nullptr;
    if (!suffix)
        return;
    LLVMValueRef slot = entry_alloca(cast, LLVMInt128TypeInContext(context()));
    LLVMBuilderRef b = builder_before(cast);
    if (is_int128(to)) {
        build_call(b, text("teff_to_%sint128%s", sign, suffix), LLVMVoidTypeInContext(context()),
                   (LLVMValueRef[]){slot, from}, 2);
        replace_instruction(cast, LLVMBuildLoad2(b, to, slot, ""));
    } else {
        LLVMBuildStore(b, from, slot);
        replace_instruction(
            cast, build_call(b, text("teff_from_%sint128%s", sign, suffix), to, &slot, 1));
    }
}

/* A barrier to the compiler, which names the host's flags. */
static bool is_empty_assembly(LLVMValueRef assembly) {
    size_t text_length, length;
    LLVMGetInlineAsmAsmString(assembly, &text_length);
    const char *const constraints = LLVMGetInlineAsmConstraintString(assembly, &length);
    return text_length == 0 && (length == 0 || constraints[0] == '~');
}

static void lower_instruction(LLVMValueRef i) {
    LLVMValueRef callee = callee_of(i);
    switch (LLVMGetInstructionOpcode(i)) {
    case LLVMCall:
        if (callee && starts_with(name_of(callee), "llvm."))
            lower_intrinsic(i, name_of(callee) + strlen("llvm."));
        else if (callee && LLVMIsDeclaration(callee) && equal(name_of(callee), "printf"))
            lower_printf(i);
        else if (LLVMIsAInlineAsm(LLVMGetCalledValue(i)) &&
                 is_empty_assembly(LLVMGetCalledValue(i)))
            call_instead(i, "teff_gpu_compiler_barrier", 0);
        break;
    case LLVMFRem: /* the instruction would be computed as x - trunc(x / y) * y, which is inexact */
        if (math_suffix(LLVMTypeOf(i)))
            call_instead(i, text("fmod%s", math_suffix(LLVMTypeOf(i))), 2);
        break;
    case LLVMFPToSI:
    case LLVMSIToFP: lower_conversion(i, ""); break;
    case LLVMFPToUI:
    case LLVMUIToFP: lower_conversion(i, "u"); break;
    case LLVMLoad:
    case LLVMStore:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
    case LLVMFence: lower_atomic(i); break;
    default: break;
    }
}

void lower(LLVMModuleRef module) {
    const values instructions = all_instructions_of(module);
    for (size_t k = 0; k < instructions.count; k++)
        lower_instruction(instructions.items[k]);
}
