/* Unrolls the loops that index a small local array, so that it can live in registers.
 *
 * LLVM weighs only a loop's size. On a GPU, an array that is left in memory sends each store to the
 * L2 cache, which costs far more than the code does. */
#include "compiler/ptx.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_BYTES = 512, /* half of a thread's registers */
    MOST_TURNS = 128,
    MOST_STEPS = 256, /* of arithmetic, from an array back to the counters */
    ROUNDS = 3        /* unrolling one loop can reveal the bounds of another */
};

#define UNROLL "llvm.loop.unroll."
#define CHOSEN "teff.unroll.chosen"

static unsigned loop_kind(void) {
    return LLVMGetMDKindIDInContext(context(), "llvm.loop", strlen("llvm.loop"));
}

/* A loop's properties are on the branch that repeats it, after a reference to their own list. */
static values properties_of(LLVMValueRef branch) {
    LLVMValueRef list = LLVMGetMetadata(branch, loop_kind());
    values properties = {};
    for (int k = 1; list && k < LLVMGetNumOperands(list); k++)
        APPEND(&properties, LLVMGetOperand(list, (unsigned)k));
    return properties;
}

static bool is_named(LLVMValueRef property, const char *prefix) {
    unsigned length = 0;
    const char *const name = LLVMGetNumOperands(property) && LLVMGetOperand(property, 0)
                                 ? LLVMGetMDString(LLVMGetOperand(property, 0), &length)
                                 : nullptr;
    return name && length >= strlen(prefix) && !memcmp(name, prefix, strlen(prefix));
}

static bool has_property(LLVMValueRef branch, const char *prefix) {
    const values properties = properties_of(branch);
    for (size_t k = 0; k < properties.count; k++)
        if (is_named(properties.items[k], prefix))
            return true;
    return false;
}

/* The branch's list with one more property, and without those that start with `dropped`. */
static LLVMValueRef list_with(LLVMValueRef branch, const char *added, const char *dropped) {
    struct {
        LLVMMetadataRef *items;
        size_t count;
    } list = {};
    LLVMMetadataRef name = LLVMMDStringInContext2(context(), added, strlen(added));
    APPEND(&list, LLVMTemporaryMDNode(context(), nullptr, 0));
    APPEND(&list, LLVMMDNodeInContext2(context(), &name, 1));
    const values old = properties_of(branch);
    for (size_t k = 0; k < old.count; k++)
        if (!is_named(old.items[k], dropped))
            APPEND(&list, LLVMValueAsMetadata(old.items[k]));
    LLVMMetadataRef whole = LLVMMDNodeInContext2(context(), list.items, list.count);
    LLVMMetadataReplaceAllUsesWith(list.items[0], whole);
    return LLVMMetadataAsValue(context(), whole);
}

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
    while (value != counter && (is_operation(value, LLVMAdd) || is_operation(value, LLVMOr) ||
                                LLVMIsAGetElementPtrInst(value)))
        value = LLVMGetOperand(value, 0);
    return value == counter;
}

/* The branch that repeats a counter's loop, or nullptr if the value is no counter. */
static LLVMValueRef latch_of(LLVMValueRef value) {
    for (unsigned k = 0; LLVMIsAPHINode(value) && k < LLVMCountIncoming(value); k++)
        if (is_step_from(LLVMGetIncomingValue(value, k), value))
            return LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(value, k));
    return nullptr;
}

/* Whether the loop compares a counter with a small constant, or with another loop's counter. */
static bool looks_short(LLVMValueRef counter, const values *tests) {
    for (size_t k = 0; k < tests->count; k++) {
        LLVMValueRef bound = LLVMGetOperand(tests->items[k], 1);
        if (!latch_of(bound) && !(is_small_constant(bound) &&
                                  llabs(LLVMConstIntGetSExtValue(bound) / 2) <= MOST_TURNS / 2))
            continue;
        for (LLVMValueRef own = LLVMGetFirstInstruction(LLVMGetInstructionParent(counter));
             LLVMIsAPHINode(own); own = LLVMGetNextInstruction(own))
            if (is_step_from(LLVMGetOperand(tests->items[k], 0), own))
                return true;
    }
    return false;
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
             (has_property(latch_of(value), CHOSEN) || !looks_short(value, tests))))
            return false;
        for (int o = 0; o < LLVMGetNumOperands(value); o++)
            if (!contains(found, LLVMGetOperand(value, (unsigned)o)) &&
                !LLVMIsAConstantInt(LLVMGetOperand(value, (unsigned)o)))
                APPEND(found, LLVMGetOperand(value, (unsigned)o));
    }
    return true;
}

/* Returns whether it marked any. */
static bool mark_loops(LLVMValueRef function, LLVMTargetDataRef layout) {
    const values instructions = instructions_of(function);
    values tests = {};
    for (size_t k = 0; k < instructions.count; k++)
        if (LLVMIsABranchInst(instructions.items[k]) && comparison_of(instructions.items[k]))
            APPEND(&tests, comparison_of(instructions.items[k]));
    bool marked = false;
    for (LLVMValueRef *i = instructions.items; i < instructions.items + instructions.count; i++) {
        if (!LLVMIsAAllocaInst(*i) ||
            LLVMABISizeOfType(layout, LLVMGetAllocatedType(*i)) > MOST_BYTES)
            continue;
        values found = {};
        APPEND(&found, *i);
        if (!find_addresses(&found) || !find_origins(&found, &tests))
            continue;
        for (size_t k = 0; k < found.count; k++) {
            LLVMValueRef latch = latch_of(found.items[k]);
            if (latch)
                LLVMSetMetadata(latch, loop_kind(), list_with(latch, UNROLL "enable", UNROLL));
            marked |= latch != nullptr;
        }
    }
    return marked;
}

void unroll_over_local_arrays(LLVMModuleRef module, LLVMTargetMachineRef machine) {
#define TIDY "instcombine<no-verify-fixpoint>,simplifycfg,"
    const values functions = functions_of(module);
    for (LLVMValueRef *f = functions.items; f < functions.items + functions.count; f++)
        for (int round = 0; round < ROUNDS && mark_loops(*f, LLVMGetModuleDataLayout(module));
             round++)
            run_passes_on(*f,
                          "loop(loop-unroll-full)," TIDY "sroa<modify-cfg>," TIDY
                          "gvn," TIDY "adce",
                          machine);
}
