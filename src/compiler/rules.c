#include "compiler/rules.h"

#include "compiler/unit.h"

#include <llvm-c/Target.h>
#include <string.h>

static const verdict safe = {};

static const char safe_intrinsics[] =
    "abs annotation.* assume bitreverse bswap ceil copysign ctlz ctpop cttz dbg expect "
    "experimental "
    "fabs floor fma fmuladd fshl fshr invariant is lifetime maxnum memcpy memmove memset minnum "
    "nearbyint objectsize ptrmask rint sadd smax smin smul sqrt ssub stackrestore stacksave trap "
    "trunc "
    "uadd ubsantrap umax umin umul usub threadlocal";

/* Later steps of the link supply these. */
static const char supplied_later[] = "__nv_* teff_gpu_*";

static const struct {
    const char *names, *remedy;
} advice[] = {
    {"malloc calloc realloc free aligned_alloc strdup teff_alloc* teff_free",
     "allocate before the launch and pass the pointer as an argument"},
    {"printf", "on a GPU, printf's result must be unused, it takes at most 32 values, and its "
               "conversions are c d i o u x X p e E f g G a A s with the sizes h l ll z j t"},
    {"stdout stderr fprintf fputs fputc fflush fwrite sprintf snprintf vprintf", "use printf"},
    {"rand srand random drand48 rand_r", "derive random numbers from the index"},
    {"exit _Exit abort", "use assert, or return a flag through a reduction"},
    {"__errno_location signgam", "a GPU has no errno: test the result instead"},
    {"teff_range_launch teff_box_launch teff_league_launch teff_fence teff_copy",
     "a GPU kernel cannot launch, copy or wait: do that on the host, or declare the kernel "
     "TEFF_HOST_ONLY"},
    {"__kmpc_* omp_*", "of OpenMP, only atomic and simd work in a kernel"},
    {"__atomic_*", "use the teff_atomic_ operations, which work on any size"},
};

const char *source_name(LLVMValueRef symbol) {
    char *name = text("%s", name_of(symbol));
    /* A static local is function.name, and a clash adds a number. */
    for (char *dot;
         (dot = strrchr(name, '.')) && (equal(dot, WITHHELD_SUFFIX) || equal(dot, ".ifunc") ||
                                        strspn(dot + 1, "0123456789") == strlen(dot + 1));)
        *dot = '\0';
    return strchr(name, '.') && !starts_with(name, "llvm.") ? strrchr(name, '.') + 1 : name;
}

static const char *remedy_for(const char *name, const char *otherwise) {
    for (size_t k = 0; k < LENGTH(advice); k++)
        if (matches(name, advice[k].names))
            return advice[k].remedy;
    return otherwise;
}

static verdict judge_function(LLVMValueRef f) {
    const char *const name = source_name(f);
    if (starts_with(name, "llvm.")) {
        const char *const family = name + strlen("llvm.");
        if (matches(text("%.*s", (int)strcspn(family, "."), family), safe_intrinsics) &&
            !starts_with(family, "experimental.constrained"))
            return safe;
        if (starts_with(family, "experimental.constrained"))
            return (verdict){"is compiled for a changeable floating-point environment",
                             "a GPU has none: compile this file without -frounding-math, "
                             "-ffp-model=strict or FENV_ACCESS"};
        return (verdict){text("uses a built-in that the GPU lacks (%s)", name),
                         "write it in plain C, or declare the kernel TEFF_HOST_ONLY"};
    }
    if (!LLVMIsDeclaration(f))
        return LLVMIsFunctionVarArg(LLVMGlobalGetValueType(f))
                   ? (verdict){text("calls the variadic function '%s'", name),
                               "pass an array or a struct instead"}
                   : safe;
    if (matches(name, supplied_later))
        return safe;
    return (verdict){
        text("calls '%s', which has no GPU code", name),
        remedy_for(name,
                   "define it in a file that teffcc compiles, not as a weak or multi-versioned "
                   "function and not in a shared library; or declare the kernel TEFF_HOST_ONLY")};
}

verdict judge_symbol(LLVMValueRef symbol) {
    if (LLVMIsAFunction(symbol))
        return judge_function(symbol);
    if (!LLVMIsDeclaration(symbol) || matches(name_of(symbol), supplied_later))
        return safe;
    const char *const name = source_name(symbol);
    if (LLVMIsThreadLocal(symbol))
        return (verdict){text("uses the thread-local variable '%s'", name),
                         "use a local variable, or pass it as an argument"};
    if (LLVMIsGlobalConstant(symbol))
        return (verdict){text("uses the constant '%s', whose value teffcc cannot see", name),
                         "define it as const, and not weak, in a file that teffcc compiles; or "
                         "pass it as an argument"};
    return (verdict){
        text("uses the mutable global variable '%s'", name),
        remedy_for(
            name,
            "the GPU would not see the host's value: pass it as an argument, or make it const")};
}

static bool is_extended(LLVMTypeRef type) {
    const LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMX86_FP80TypeKind || kind == LLVMFP128TypeKind ||
           kind == LLVMPPC_FP128TypeKind;
}

static bool same_layout(LLVMTypeRef type, LLVMTargetDataRef host, LLVMTargetDataRef gpu) {
    if (LLVMABISizeOfType(host, type) != LLVMABISizeOfType(gpu, type))
        return false;
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return same_layout(LLVMGetElementType(type), host, gpu);
    for (unsigned k = 0;
         LLVMGetTypeKind(type) == LLVMStructTypeKind && k < LLVMCountStructElementTypes(type); k++)
        if (LLVMOffsetOfElement(host, type, k) != LLVMOffsetOfElement(gpu, type, k) ||
            !same_layout(LLVMStructGetTypeAtIndex(type, k), host, gpu))
            return false;
    return true;
}

static verdict judge_call(LLVMValueRef call) {
    LLVMValueRef target = LLVMGetCalledValue(call), callee = LLVMIsAFunction(target);
    if (LLVMIsAInlineAsm(target))
        return (verdict){"uses inline assembly",
                         "write it in plain C, or declare the kernel TEFF_HOST_ONLY"};
    if (callee && !LLVMIsDeclaration(callee) &&
        LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(callee))
        return (verdict){
            text("calls '%s' with types that differ from its definition's", source_name(callee)),
            "declare it with a full prototype, in a header that both files include"};
    if (LLVMGetInstructionCallConv(call) != LLVMCCallConv)
        return (verdict){"uses a calling convention of the host",
                         "remove the function's attribute"};
    return safe;
}

static LLVMTypeRef atomic_type(LLVMValueRef i) {
    if (LLVMIsAAtomicRMWInst(i) || LLVMIsAAtomicCmpXchgInst(i))
        return LLVMTypeOf(LLVMGetOperand(i, 1));
    if ((LLVMIsALoadInst(i) || LLVMIsAStoreInst(i)) &&
        LLVMGetOrdering(i) != LLVMAtomicOrderingNotAtomic)
        return LLVMTypeOf(LLVMIsALoadInst(i) ? i : LLVMGetOperand(i, 0));
    return nullptr;
}

verdict judge_instruction(LLVMValueRef i, LLVMTargetDataRef host, LLVMTargetDataRef gpu) {
    bool extended = is_extended(LLVMTypeOf(i));
    for (int k = 0; k < LLVMGetNumOperands(i); k++) {
        LLVMValueRef operand = LLVMGetOperand(i, (unsigned)k);
        extended |= is_extended(LLVMTypeOf(operand));
        if (LLVMIsABlockAddress(operand))
            return (verdict){"uses a computed goto", "use a switch"};
    }
    if (extended)
        return (verdict){"uses long double or another floating type wider than double",
                         "use double, and drop any L from constants"};
    if (atomic_type(i) && LLVMABISizeOfType(host, atomic_type(i)) > 8)
        return (verdict){"uses a C11 atomic of more than 8 bytes",
                         remedy_for("__atomic_", nullptr)};
    switch (LLVMGetInstructionOpcode(i)) {
    case LLVMCall: return judge_call(i);
    case LLVMIndirectBr: return (verdict){"uses a computed goto", "use a switch"};
    case LLVMCallBr: return (verdict){"uses inline assembly", "write it in plain C"};
    case LLVMFRem:
        return (verdict){"takes the remainder of a type other than float and double",
                         "use fmod or fmodf on each element"};
    case LLVMAlloca:
        if (!LLVMIsAConstantInt(LLVMGetOperand(i, 0)))
            return (verdict){"has a local array whose length is known only at run time",
                             "give it a fixed length, or pass in memory for it"};
        return safe;
    case LLVMGetElementPtr:
        if (!same_layout(LLVMGetGEPSourceElementType(i), host, gpu))
            return (verdict){"uses a type that the GPU would lay out differently",
                             "use standard integer and floating types for its members"};
        return safe;
    default: return safe;
    }
}
