/* Walks all that each kernel reaches, before any optimisation, so that a verdict does not depend on
 * the optimiser and every line number is exact. Taking a function's address counts as calling it.
 */
#include "compiler/device_code.h"
#include "compiler/ptx.h"
#include "compiler/rules.h"
#include "compiler/traits.h"

#include <llvm-c/Target.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <teff/detail/gpu_launch.h>

enum {
    MOST_STACK_BYTES =
        32 << 10,       /* the driver reserves this for every thread that the GPU can hold */
    HEAVY_WEIGHT = 200, /* in instructions */
    MATH_WEIGHT = 100
};

/* What is known of a symbol and all that it reaches. */
typedef struct summary {
    LLVMValueRef symbol;
    bool walking;
    unsigned traits;
    uint64_t weight, stack;
    double updates; /* of scatter views */
} summary;

/* A step on the way from a kernel's entry. */
typedef struct frame {
    const struct frame *caller;
    LLVMValueRef symbol, instruction; /* no instruction in a variable's initialiser */
} frame;

typedef struct auditor {
    LLVMTargetDataRef host, gpu;
    void *summaries;
    const kernel *kernel;
    int errors;
    const char *last_message;
} auditor;

static const char *place_of(LLVMValueRef value) {
    unsigned length = 0;
    const char *const file =
        value && LLVMGetDebugLocLine(value) ? LLVMGetDebugLocFilename(value, &length) : nullptr;
    if (!file)
        return nullptr;
    const unsigned column = LLVMIsAInstruction(value) ? LLVMGetDebugLocColumn(value) : 0;
    return text("%.*s:%u:%u", (int)length, file, LLVMGetDebugLocLine(value), column ? column : 1);
}

/* The functions that a kernel macro generates around the user's body. */
static bool is_plumbing(LLVMValueRef symbol) {
    const char *const name = source_name(symbol);
    return strstr(name, "_teff_") && !ends_with(name, "_teff_body") &&
           !ends_with(name, "_teff_typed_join");
}

static const char *place_in(const frame *f) {
    const char *const exact = place_of(f->instruction);
    return exact ? exact : LLVMIsAFunction(f->symbol) ? place_of(f->symbol) : nullptr;
}

static void report(auditor *a, const frame *where, verdict v) {
    const frame *f = where;
    while (f->caller && !place_in(f))
        f = f->caller;
    const char *const message =
        text("%s: error: the kernel '%s' %s", place_in(f) ? place_in(f) : "teffcc", a->kernel->name,
             v.problem);
    /* One expression can be many instructions. */
    if (a->last_message && equal(strchr(message, ' '), strchr(a->last_message, ' ')))
        return;
    a->last_message = message;
    a->errors++;
    fprintf(stderr, "%s\n", message);
    for (; f->caller; f = f->caller)
        if (place_in(f->caller) && !is_plumbing(f->caller->symbol) && !is_plumbing(f->symbol))
            fprintf(stderr, "%s: note: '%s' is reached from here\n", place_in(f->caller),
                    source_name(f->symbol));
    fprintf(stderr, "note: %s\n", v.remedy);
}

static int compare(const void *a, const void *b) {
    const uintptr_t left = (uintptr_t)((const summary *)a)->symbol,
                    right = (uintptr_t)((const summary *)b)->symbol;
    return (left > right) - (left < right);
}

static const summary *walk_symbol(auditor *a, const frame *caller, LLVMValueRef symbol);

static void walk_constant(auditor *a, const frame *here, LLVMValueRef value, summary *into) {
    if (LLVMIsAGlobalValue(value)) {
        const summary *const s = walk_symbol(a, here, value);
        into->traits |= s->traits;
        into->updates += s->updates;
        into->weight += s->weight < HEAVY_WEIGHT ? s->weight : HEAVY_WEIGHT;
        into->stack = s->stack > into->stack ? s->stack : into->stack;
    } else if (LLVMIsABlockAddress(value)) {
        report(a, here, (verdict){"uses a computed goto", "use a switch"});
    } else if (LLVMIsAConstant(value)) {
        for (int k = 0; k < LLVMGetNumOperands(value); k++)
            walk_constant(a, here, LLVMGetOperand(value, (unsigned)k), into);
    }
}

/* An instruction that has no line borrows that of a branch to its block. */
static LLVMValueRef located(LLVMValueRef i) {
    for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(LLVMGetInstructionParent(i)));
         use && !LLVMGetDebugLocLine(i); use = LLVMGetNextUse(use))
        if (LLVMIsAInstruction(LLVMGetUser(use)))
            i = LLVMGetUser(use);
    return i;
}

static void walk_function(auditor *a, frame *here, summary *s) {
    const values instructions = instructions_of(s->symbol);
    uint64_t locals = 0, work = 0;
    for (size_t n = 0; n < instructions.count; n++) {
        LLVMValueRef i = instructions.items[n];
        here->instruction = located(i);
        const verdict v = judge_instruction(i, a->host, a->gpu);
        if (v.problem) {
            report(a, here, v);
            continue;
        }
        work += !LLVMIsAGetElementPtrInst(i) && !LLVMIsACastInst(i); /* most of those fold away */
        if (LLVMIsAAllocaInst(i))
            locals += LLVMABISizeOfType(a->host, LLVMGetAllocatedType(i)) *
                      LLVMConstIntGetZExtValue(LLVMGetOperand(i, 0));
        const double updates = s->updates;
        for (int k = 0; k < LLVMGetNumOperands(i); k++)
            walk_constant(a, here, LLVMGetOperand(i, (unsigned)k), s);
        if (s->updates > updates)
            s->updates = updates + (s->updates - updates) * likely_turns(i);
    }
    /* teff's own code is generic, and folds to a few instructions. */
    s->weight = starts_with(name_of(s->symbol), "teff_")
                    ? 0
                    : s->weight + (is_plumbing(s->symbol) ? 0 : work);
    here->instruction = nullptr;
    if (s->stack <= MOST_STACK_BYTES && s->stack + locals > MOST_STACK_BYTES)
        report(a, here,
               (verdict){text("needs %lu bytes of local variables, and the limit is %d",
                              s->stack + locals, MOST_STACK_BYTES),
                         "pass in memory for large arrays"});
    s->stack += locals;
}

static const summary *walk_symbol(auditor *a, const frame *caller, LLVMValueRef symbol) {
    static const summary nothing;
    const verdict v = judge_symbol(symbol);
    if (v.problem) {
        report(a, caller, v);
        return &nothing;
    }
    summary *const *const known =
        (summary *const *)tfind(&(summary){.symbol = symbol}, &a->summaries, compare);
    if (known && (*known)->walking)
        report(a, caller,
               LLVMIsAFunction(symbol)
                   ? (verdict){text("is recursive, through '%s'", source_name(symbol)),
                               "a GPU thread's stack cannot grow: use a loop, with an array of "
                               "fixed length as the stack"}
                   : (verdict){text("uses the table '%s', which refers back to itself",
                                    source_name(symbol)),
                               "link its entries by index, not by pointer"});
    if (known)
        return *known;
    summary *const s = allocate(sizeof *s);
    *s = (summary){.symbol = symbol, .walking = true};
    if (!tsearch(s, &a->summaries, compare))
        die("out of memory");
    frame here = {caller, symbol, nullptr};
    if (LLVMIsDeclaration(symbol)) {
        s->weight = starts_with(name_of(symbol), "__nv_") ? MATH_WEIGHT : 0;
        s->traits = traits_of_name(name_of(symbol));
    } else if (LLVMIsAFunction(symbol)) {
        walk_function(a, &here, s);
        s->traits |= traits_of_name(source_name(symbol));
        s->updates += equal(source_name(symbol), "teff_scatter_apply");
        if (!starts_with(name_of(symbol), "teff_") && has_loop(symbol))
            s->traits |= TEFF_TRAIT_LOOPS;
        if (ends_with(source_name(symbol), "_teff_step"))
            s->traits |= memory_traits(symbol);
    } else {
        walk_constant(a, &here, LLVMGetInitializer(symbol), s);
    }
    s->walking = false;
    return s;
}

void audit(LLVMModuleRef module, kernels *list) {
    auditor a = {.host = LLVMGetModuleDataLayout(module), .gpu = gpu_data_layout()};
    for (kernel *k = list->items; k < list->items + list->count; k++) {
        a.kernel = k;
        const frame top = {nullptr, k->entry, nullptr};
        const summary *const s = walk_symbol(&a, &top, k->entry);
        k->traits = s->traits | (s->weight >= HEAVY_WEIGHT ? TEFF_TRAIT_HEAVY : 0) |
                    (*k->scatters ? TEFF_TRAIT_SCATTERS : 0);
        k->scatter_updates = s->updates < INT16_MAX ? (int)s->updates : INT16_MAX;
        if (parameter_bytes(k->entry, 1) > TEFF_GPU_ARGUMENT_BYTES)
            report(&a, &top,
                   (verdict){text("has %lu bytes of arguments, and the limit is %d",
                                  parameter_bytes(k->entry, 1), TEFF_GPU_ARGUMENT_BYTES),
                             "pass large data through a pointer"});
    }
    if (a.errors)
        die("kernels use C that cannot run on a GPU (%d %s)", a.errors,
            a.errors == 1 ? "place" : "places");
}
