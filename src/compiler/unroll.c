/* Unrolls the loops that index a small local array, so that it can live in registers.
 *
 * LLVM weighs only a loop's size. On a GPU, an array that is left in memory sends each store to the
 * L2 cache, which costs far more than the code does. */
#include "compiler/loop_properties.h"
#include "compiler/ptx.h"

enum {
    MOST_BYTES = 512, /* half of a thread's registers */
    MOST_TURNS = 128,
    MOST_STEPS = 256, /* of arithmetic, from an array back to the counters */
    ROUNDS = 4        /* unrolling one loop can reveal the bounds of another */
};

#define CHOSEN "teff.unroll.chosen"

void note_unrolling_choices(LLVMModuleRef module) {
    const values all = all_instructions_of(module);
    values old = {}, fresh = {}; /* a loop can have several branches, which must share a list */
    for (LLVMValueRef *i = all.items; i < all.items + all.count; i++) {
        if (!LLVMIsABranchInst(*i) || !has_property(*i, UNROLL))
            continue;
        size_t k = 0;
        while (k < old.count && old.items[k] != LLVMGetMetadata(*i, loop_kind()))
            k++;
        if (k == old.count) {
            APPEND(&old, LLVMGetMetadata(*i, loop_kind()));
            APPEND(&fresh, list_with(*i, CHOSEN, CHOSEN));
        }
        LLVMSetMetadata(*i, loop_kind(), fresh.items[k]);
    }
}

static bool is_step_from(LLVMValueRef value, LLVMValueRef counter) {
    while (value != counter && (LLVMIsABinaryOperator(value) || LLVMIsAGetElementPtrInst(value)))
        value = LLVMGetOperand(value, LLVMGetNumOperands(value) > 1 &&
                                          LLVMGetOperand(value, 1) == counter);
    return value == counter;
}

/* The branch that repeats a counter's loop, or nullptr if the value is no counter. */
static LLVMValueRef latch_of(LLVMValueRef value) {
    for (unsigned k = 0; LLVMIsAPHINode(value) && k < LLVMCountIncoming(value); k++)
        if (is_step_from(LLVMGetIncomingValue(value, k), value))
            return LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(value, k));
    return nullptr;
}

static bool is_few(LLVMValueRef value) {
    return is_small_constant(value) && LLVMConstIntGetSExtValue(value) >= -MOST_TURNS &&
           LLVMConstIntGetSExtValue(value) <= MOST_TURNS;
}

/* Whether it starts from a constant and takes constant steps. */
static bool is_fixed(LLVMValueRef counter) {
    for (unsigned k = 0; k < LLVMCountIncoming(counter); k++) {
        LLVMValueRef value = LLVMGetIncomingValue(counter, k);
        while (LLVMIsABinaryOperator(value) && LLVMIsAConstant(LLVMGetOperand(value, 1)))
            value = LLVMGetOperand(value, 0);
        if (value != counter && !is_few(value))
            return false;
    }
    return true;
}

/* What decides a loop's length, going by the tests on any of its counters. */
typedef enum length { UNKNOWN, OUTER_COUNTERS, CONSTANTS } length;

static length length_of(LLVMValueRef counter, const values *tests) {
    length best = UNKNOWN;
    for (LLVMValueRef own = LLVMGetFirstInstruction(LLVMGetInstructionParent(counter));
         LLVMIsAPHINode(own); own = LLVMGetNextInstruction(own))
        for (LLVMValueRef *test = tests->items; test < tests->items + tests->count; test++) {
            if (!is_step_from(LLVMGetOperand(*test, 0), own))
                continue;
            LLVMValueRef bound = LLVMGetOperand(*test, 1);
            if (is_few(bound) && is_fixed(own))
                return CONSTANTS;
            if (is_few(bound) || LLVMIsAInstruction(bound))
                best = OUTER_COUNTERS;
        }
    return best;
}

/* Lists the addresses that are made from the array. Returns false if one gets out of sight. */
static bool find_addresses(values *addresses) {
    for (size_t k = 0; k < addresses->count; k++) {
        const values users = users_of(addresses->items[k]);
        for (LLVMValueRef *u = users.items; u < users.items + users.count; u++) {
            if (LLVMIsAGetElementPtrInst(*u) || LLVMIsAPHINode(*u) || LLVMIsASelectInst(*u)) {
                if (!contains(addresses, *u))
                    APPEND(addresses, *u);
            } else if (!LLVMIsALoadInst(*u) && !LLVMIsAIntrinsicInst(*u) && !LLVMIsAICmpInst(*u) &&
                       !(LLVMIsAStoreInst(*u) && LLVMGetOperand(*u, 0) != addresses->items[k])) {
                return false;
            }
        }
    }
    return true;
}

/* Extends a list of addresses by all that they are computed from. Returns false if that is not
 * just constants, tables of them and the counters of short loops. */
static bool find_origins(values *found, const values *tests) {
    const size_t most = found->count + MOST_STEPS;
    for (size_t k = 1; k < found->count; k++) {
        LLVMValueRef value = found->items[k];
        if (LLVMIsAConstant(value)) {
            LLVMValueRef table = value;
            while (LLVMIsAConstantExpr(table))
                table = LLVMGetOperand(table, 0);
            if (LLVMIsAGlobalVariable(table) && !LLVMIsGlobalConstant(table))
                return false;
            continue;
        }
        if (!LLVMIsAInstruction(value) || LLVMIsAAllocaInst(value) || found->count > most ||
            (LLVMIsACallInst(value) && !LLVMGetNumArgOperands(value)) ||
            (latch_of(value) &&
             (has_property(latch_of(value), CHOSEN) || length_of(value, tests) == UNKNOWN)))
            return false;
        for (int o = 0; o < LLVMGetNumOperands(value); o++)
            if (!contains(found, LLVMGetOperand(value, (unsigned)o)) &&
                !LLVMIsAConstantInt(LLVMGetOperand(value, (unsigned)o)))
                APPEND(found, LLVMGetOperand(value, (unsigned)o));
    }
    return true;
}

/* Of a local variable, and 0 for another instruction. */
static uint64_t bytes_of(LLVMValueRef i) {
    LLVMModuleRef module =
        LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInstructionParent(i)));
    return LLVMIsAAllocaInst(i)
               ? LLVMABISizeOfType(LLVMGetModuleDataLayout(module), LLVMGetAllocatedType(i))
               : 0;
}

/* A loop whose length depends on another's counter has to wait until that one is unrolled. */
static values latches_to_unroll(LLVMValueRef function) {
    const values instructions = instructions_of(function);
    values tests = {}, latches = {};
    for (size_t k = 0; k < instructions.count; k++)
        if (LLVMIsABranchInst(instructions.items[k]) && comparison_of(instructions.items[k]))
            APPEND(&tests, comparison_of(instructions.items[k]));
    for (LLVMValueRef *i = instructions.items; i < instructions.items + instructions.count; i++) {
        if (!LLVMIsAAllocaInst(*i) || bytes_of(*i) > MOST_BYTES)
            continue;
        values found = {};
        APPEND(&found, *i);
        if (!find_addresses(&found) || !find_origins(&found, &tests))
            continue;
        for (size_t k = 0; k < found.count; k++) {
            LLVMValueRef latch = latch_of(found.items[k]);
            if (latch && length_of(found.items[k], &tests) == CONSTANTS)
                APPEND(&latches, latch);
        }
    }
    return latches;
}

static uint64_t local_bytes(LLVMValueRef function) {
    const values instructions = instructions_of(function);
    uint64_t total = 0;
    for (size_t k = 0; k < instructions.count; k++)
        total += bytes_of(instructions.items[k]);
    return total;
}

static void unroll(LLVMValueRef function, LLVMTargetMachineRef machine) {
#define TIDY "instcombine<no-verify-fixpoint>,simplifycfg,"
    for (int round = 0; round < ROUNDS; round++) {
        const values latches = latches_to_unroll(function);
        if (!latches.count)
            return;
        for (LLVMValueRef *l = latches.items; l < latches.items + latches.count; l++)
            LLVMSetMetadata(*l, loop_kind(), list_with(*l, UNROLL "enable", UNROLL));
        run_passes_on(function,
                      "loop(loop-unroll-full)," TIDY "sroa<modify-cfg>," TIDY "gvn," TIDY "adce",
                      machine);
    }
}

/* It is tried on a copy first, so that no function grows for nothing. */
void unroll_over_local_arrays(LLVMModuleRef module, LLVMTargetMachineRef machine) {
    const values functions = functions_of(module);
    LLVMModuleRef trial = nullptr;
    for (size_t k = 0; k < functions.count; k++) {
        if (!latches_to_unroll(functions.items[k]).count)
            continue;
        trial = trial ? trial : LLVMCloneModule(module);
        LLVMValueRef copy = LLVMGetNamedFunction(trial, name_of(functions.items[k]));
        unroll(copy, machine);
        if (local_bytes(copy) < local_bytes(functions.items[k]))
            unroll(functions.items[k], machine);
    }
    if (trial)
        LLVMDisposeModule(trial);
}
