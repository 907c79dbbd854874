/* Turns audited host-target code into PTX. */
#include "compiler/ptx.h"

#include "compiler/device_code.h"
#include "compiler/installation.h"
#include "device/protocol.h"

#include <ctype.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>
#include <string.h>

static const char triple[] = "nvptx64-nvidia-cuda";

static LLVMTargetMachineRef machine_for(int architecture) {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    LLVMTargetRef target;
    char *error;
    if (LLVMGetTargetFromTriple(triple, &target, &error))
        die("this LLVM cannot make GPU code: %s", error);
    /* The large code model keeps tables of strings from becoming relative, which PTX lacks. */
    return LLVMCreateTargetMachine(target, triple, text("sm_%d", architecture), "+ptx83",
                                   LLVMCodeGenLevelAggressive, LLVMRelocDefault,
                                   LLVMCodeModelLarge);
}

LLVMTargetDataRef gpu_data_layout(void) {
    return LLVMCreateTargetDataLayout(machine_for(architectures[0]));
}

uint64_t parameter_bytes(LLVMValueRef entry, unsigned parameter) {
    return LLVMGetEnumAttributeValue(
        LLVMGetEnumAttributeAtIndex(entry, parameter + 1, attribute_kind("dereferenceable")));
}

/* PTX has reserved words, and allows fewer characters than C does. */
static const char *ptx_name(const char *prefix, const char *name, size_t number) {
    char *const result = text("%s%s_%zu", prefix, name, number);
    for (char *c = result; *c; c++)
        *c = (char)(isalnum((unsigned char)*c) ? *c : '_');
    return result;
}

static void limit_registers(const kernel *k) {
    /* Six blocks then fit. A scatter view's slow paths would take a light kernel just past that. */
    enum { SCATTER_REGISTERS = 40 };
    if (k->traits & TEFF_TRAIT_LEAN)
        set_string_attribute(k->entry, "nvvm.maxnreg", text("%d", TEFF_LEAN_REGISTERS));
    else if (k->scatter_updates >= TEFF_UPDATES_FOR_CACHE && !(k->traits & TEFF_TRAIT_HEAVY))
        set_string_attribute(k->entry, "nvvm.maxnreg", text("%d", SCATTER_REGISTERS));
}

/* Given no limit, NVIDIA's assembler makes loads wait for each other to save a few registers. */
static void favour_loads(LLVMModuleRef module) {
    LLVMValueRef mark = LLVMGetNamedFunction(module, "teff_gpu_favour_loads");
    const values calls = mark ? users_of(mark) : (values){};
    for (LLVMValueRef *call = calls.items; call < calls.items + calls.count; call++) {
        LLVMValueRef entry = LLVMGetBasicBlockParent(LLVMGetInstructionParent(*call));
        if (!string_attribute(entry, "nvvm.maxnreg"))
            set_string_attribute(entry, "nvvm.maxnreg", "255");
        LLVMInstructionEraseFromParent(*call);
    }
}

/* Lets the next kernel of a graph be launched, and waits for the one before to end. */
static void overlap_launches(LLVMValueRef entry) {
    build_assembly(builder_before(first_after_allocas(entry)),
                   TEFF_FROM_SM90 "griddepcontrol.launch_dependents; griddepcontrol.wait;",
                   "~{memory}", LLVMVoidTypeInContext(context()), nullptr, 0);
}

static void make_kernel(kernel *k, size_t number) {
    for (unsigned p = 0; p < LLVMCountParams(k->entry); p++)
        LLVMAddAttributeAtIndex(
            k->entry, p + 1,
            LLVMCreateTypeAttribute(
                context(), attribute_kind("byval"),
                LLVMArrayType2(LLVMInt8TypeInContext(context()), parameter_bytes(k->entry, p))));
    limit_registers(k);
    overlap_launches(k->entry);
    LLVMSetFunctionCallConv(k->entry, LLVMPTXKernelCallConv);
    k->ptx_name = ptx_name("teff_", k->name, number);
    rename_value(k->entry, k->ptx_name);
}

static void forget_host(LLVMValueRef f) {
    static const char *const keys[] = {"target-cpu",    "target-features",  "tune-cpu",
                                       "frame-pointer", "denormal-fp-math", "no-builtins",
                                       "probe-stack"};
    static const char *const kinds[] = {"uwtable", "optnone", "optsize", "minsize", "optdebug"};
    const LLVMAttributeIndex whole = (LLVMAttributeIndex)LLVMAttributeFunctionIndex;
    for (size_t k = 0; k < LENGTH(keys); k++)
        LLVMRemoveStringAttributeAtIndex(f, whole, keys[k], (unsigned)strlen(keys[k]));
    for (size_t k = 0; k < LENGTH(kinds); k++)
        LLVMRemoveEnumAttributeAtIndex(f, whole, attribute_kind(kinds[k]));
    LLVMSetSection(f, "");
    /* Atomics work within one space. LLVM would otherwise make them reach the host too. */
    const values instructions = instructions_of(f);
    for (size_t k = 0; k < instructions.count; k++)
        if (LLVMIsAtomic(instructions.items[k]))
            LLVMSetAtomicSyncScopeID(instructions.items[k],
                                     LLVMGetSyncScopeID(context(), "device", strlen("device")));
}

static void forget_host_everywhere(LLVMModuleRef module) {
    const values functions = functions_of(module);
    for (size_t k = 0; k < functions.count; k++)
        forget_host(functions.items[k]);
}

/* The audit should leave nothing for this to find, but the driver must never be the one to. */
static void check_complete(LLVMModuleRef module) {
    const values symbols = symbols_of(module);
    for (size_t k = 0; k < symbols.count; k++) {
        LLVMValueRef s = symbols.items[k];
        if (LLVMIsDeclaration(s) && LLVMGetFirstUse(s) &&
            !matches(name_of(s), "llvm.* vprintf __assertfail teff_gpu_dynamic_shared"))
            die("a kernel needs '%s', which has no GPU code", name_of(s));
    }
    char *message;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        die("the kernels' code is malformed: %s", message);
    LLVMDisposeMessage(message);
}

static bytes generate(LLVMModuleRef module, const kernels *list, int architecture) {
    LLVMValueRef query = LLVMGetNamedFunction(module, "teff_gpu_architecture");
    const values calls = query ? users_of(query) : (values){};
    for (size_t k = 0; k < calls.count; k++)
        replace_instruction(calls.items[k], LLVMConstInt(LLVMTypeOf(calls.items[k]),
                                                         (unsigned)architecture, false));
    LLVMTargetMachineRef machine = machine_for(architecture);
    note_unrolling_choices(module);
    run_passes(module, "default<O3>", machine);
    unroll_over_local_arrays(module, machine);
    hoist_loads(module);
    share_addresses(module, machine);
    for (const kernel *k = list->items; k < list->items + list->count; k++)
        if (k->traits & TEFF_TRAIT_LANES)
            hint_streams(LLVMGetNamedFunction(module, k->ptx_name));
    widen_copies(module);
    guard_countdowns(module);
    guard_conditionals(module);
    order_variables(module);
    check_complete(module);
    LLVMMemoryBufferRef buffer;
    char *error;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMAssemblyFile, &error, &buffer))
        die("LLVM cannot compile the kernels: %s", error);
    return mend_ptx(text("%.*s", (int)LLVMGetBufferSize(buffer), LLVMGetBufferStart(buffer)));
}

void emit_ptx(LLVMModuleRef module, device_code *code) {
    LLVMStripModuleDebugInfo(module);
    LLVMSetTarget(module, triple);
    LLVMSetModuleDataLayout(module, gpu_data_layout());
    forget_host_everywhere(module);
    link_library(module, installed()->primitives);
    link_library(module, installed()->libdevice);
    forget_host_everywhere(module);
    keep_only_kernels(module);
    LLVMValueRef globals = LLVMGetNamedGlobal(module, TEFF_GPU_GLOBALS);
    code->needs_globals = globals != nullptr;
    if (globals) {
        LLVMSetLinkage(globals, LLVMExternalLinkage);
        LLVMSetGlobalConstant(globals, false);
        LLVMSetExternallyInitialized(globals, true);
    }
    const values symbols = symbols_of(module);
    for (size_t k = 0; k < symbols.count; k++)
        if (is_local(symbols.items[k]) && !starts_with(name_of(symbols.items[k]), "teff_gpu_"))
            rename_value(symbols.items[k], ptx_name("local_", name_of(symbols.items[k]), k));
    for (size_t k = 0; k < code->kernels.count; k++)
        make_kernel(&code->kernels.items[k], k);
    specialise(module, machine_for(architectures[0]));
    favour_loads(module);
    /* The driver compiles older PTX for the GPU at hand, so a second version is made only if the
     * device library would use other instructions in it. */
    if (LLVMGetNamedFunction(module, "teff_gpu_architecture"))
        code->ptx[1] = generate(LLVMCloneModule(module), &code->kernels, architectures[1]);
    code->ptx[0] = generate(module, &code->kernels, architectures[0]);
}
