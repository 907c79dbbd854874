/* What a kernel's body does, as far as that decides how it is launched. */
#include "compiler/traits.h"

#include <teff/detail/gpu_launch.h>

enum { TRACKED_PARAMETERS = 40, MOST_CALLS_FOLLOWED = 64, NARROW_BYTES = 16 };

typedef enum origin { ELSEWHERE, GIVEN, LOCAL, ACCUMULATOR } origin;

typedef struct call {
    LLVMValueRef function;
    origin parameters[TRACKED_PARAMETERS];
} call;

typedef struct search {
    int calls_left;
    uint64_t bytes; /* that are loaded and stored elsewhere; more than NARROW_BYTES if unknown */
} search;

static origin origin_of(const call *c, LLVMValueRef pointer) {
    while (LLVMIsAGetElementPtrInst(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    for (unsigned k = 0; k < TRACKED_PARAMETERS && k < LLVMCountParams(c->function); k++)
        if (pointer == LLVMGetParam(c->function, k))
            return c->parameters[k];
    return LLVMIsAAllocaInst(pointer) ? LOCAL : ELSEWHERE;
}

static unsigned store_to(const call *c, LLVMValueRef pointer) {
    return origin_of(c, pointer) < LOCAL ? TEFF_TRAIT_WRITES : 0;
}

static uint64_t bytes_at(const call *c, LLVMValueRef pointer, LLVMValueRef value) {
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(c->function));
    return origin_of(c, pointer) != ELSEWHERE ? 0
           : value                            ? LLVMStoreSizeOfType(layout, LLVMTypeOf(value))
                                              : NARROW_BYTES + 1;
}

static uint64_t bytes_moved(const call *c, LLVMValueRef i) {
    if (LLVMIsALoadInst(i))
        return bytes_at(c, LLVMGetOperand(i, 0), i);
    if (LLVMIsAStoreInst(i))
        return bytes_at(c, LLVMGetOperand(i, 1), LLVMGetOperand(i, 0));
    uint64_t total = 0;
    const bool is_opaque = LLVMIsAAtomicRMWInst(i) || LLVMIsAAtomicCmpXchgInst(i) ||
                           (callee_of(i) && LLVMIsDeclaration(callee_of(i)));
    for (int k = 0; is_opaque && k < LLVMGetNumOperands(i); k++) {
        LLVMValueRef operand = LLVMGetOperand(i, (unsigned)k);
        if (LLVMGetTypeKind(LLVMTypeOf(operand)) == LLVMPointerTypeKind &&
            !LLVMIsAConstant(operand))
            total += bytes_at(c, operand, nullptr);
    }
    return total;
}

/* A loop's counter becomes a constant when the loop is unrolled. */
static bool has_computed_index(LLVMValueRef address) {
    for (int k = 1; k < LLVMGetNumOperands(address); k++) {
        LLVMValueRef index = LLVMGetOperand(address, (unsigned)k);
        if (LLVMIsASExtInst(index) || LLVMIsAZExtInst(index))
            index = LLVMGetOperand(index, 0);
        if (!LLVMIsAConstant(index) && !LLVMIsAPHINode(index))
            return true;
    }
    return false;
}

static unsigned traits_of(const call *c, search *s);

static unsigned traits_of_call(const call *c, LLVMValueRef instruction, search *s) {
    call inner = {.function = callee_of(instruction)};
    if (!inner.function)
        return TEFF_TRAIT_WRITES;
    if (matches(name_of(inner.function), "llvm.mem*"))
        return store_to(c, LLVMGetOperand(instruction, 0));
    unsigned through_arguments = 0;
    for (unsigned k = 0; k < LLVMGetNumArgOperands(instruction); k++) {
        LLVMValueRef argument = LLVMGetOperand(instruction, k);
        if (LLVMGetTypeKind(LLVMTypeOf(argument)) == LLVMPointerTypeKind)
            through_arguments |= store_to(c, argument);
        if (k < TRACKED_PARAMETERS)
            inner.parameters[k] = origin_of(c, argument);
    }
    if (LLVMIsDeclaration(inner.function))
        return through_arguments;
    return --s->calls_left < 0 ? TEFF_TRAIT_WRITES : traits_of(&inner, s);
}

static unsigned traits_of(const call *c, search *s) {
    unsigned traits = 0;
    const values instructions = instructions_of(c->function);
    for (size_t k = 0; k < instructions.count; k++) {
        LLVMValueRef i = instructions.items[k];
        s->bytes += bytes_moved(c, i);
        if (LLVMIsAStoreInst(i))
            traits |= store_to(c, LLVMGetOperand(i, 1));
        else if (LLVMIsAAtomicRMWInst(i) || LLVMIsAAtomicCmpXchgInst(i))
            traits |= TEFF_TRAIT_WRITES;
        else if (LLVMIsACallInst(i))
            traits |= traits_of_call(c, i, s);
        else if (LLVMIsAGetElementPtrInst(i) && origin_of(c, i) == ACCUMULATOR &&
                 has_computed_index(i))
            traits |= TEFF_TRAIT_INDEXES;
    }
    return traits;
}

unsigned memory_traits(LLVMValueRef step) {
    search s = {MOST_CALLS_FOLLOWED, 0};
    /* A step's parameters are the arguments, the index and the accumulator. */
    const unsigned traits = traits_of(&(call){step, {GIVEN, GIVEN, ACCUMULATOR}}, &s);
    if (s.calls_left < 0 || s.bytes > NARROW_BYTES)
        return traits;
    return traits | TEFF_TRAIT_NARROW | (s.bytes <= NARROW_BYTES / 2 ? TEFF_TRAIT_VERY_NARROW : 0);
}

unsigned traits_of_name(const char *name) {
    static const struct {
        const char *name;
        unsigned traits;
    } known[] = {{"teff_gpu_print", TEFF_TRAIT_PRINTS},
                 {"teff_team_vector_loop", TEFF_TRAIT_LANES},
                 {"teff_bound_*", TEFF_TRAIT_LOOPS},
                 {"teff_keep_lean", TEFF_TRAIT_LEAN},
                 {"teff_table_probe", TEFF_TRAIT_HEAVY}};
    for (size_t k = 0; k < LENGTH(known); k++)
        if (matches(name, known[k].name))
            return known[k].traits;
    return 0;
}
