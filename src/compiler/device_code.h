/* From the units of a linked program to its GPU code. */
#pragma once

#include "compiler/unit.h"

enum { ARCHITECTURES = 2 };
static const int architectures[ARCHITECTURES] = {75, 90};

typedef struct kernel {
    const char *name;
    const char *symbol;              /* of its teff_entry, which the host object refers to */
    const char *pointers, *scatters; /* offsets, each followed by a space */
    const char *ptx_name;
    unsigned traits;
    int scatter_updates;
    LLVMValueRef entry;
} kernel;

typedef struct kernels {
    kernel *items;
    size_t count;
} kernels;

typedef struct device_code {
    kernels kernels;
    bytes ptx[ARCHITECTURES]; /* empty without kernels, or where the one before serves */
    bool needs_globals;
    const char *check_object; /* or nullptr */
} device_code;

/* Ends teffcc if a kernel cannot run on a GPU. With an option such as -O1, also makes code for the
 * check space. */
device_code make_device_code(units available, const char *check_optimisation);

/* The steps, in order. */

/* Links the kernels and what they reach in other units. nullptr if there are no kernels. */
LLVMModuleRef gather(units available, kernels *found);

/* Rewrites what the GPU's code generator lacks or gets wrong as calls to the device library. */
void lower(LLVMModuleRef module);

/* Reports all that is not known to be safe on a GPU, and finds each kernel's traits. */
void audit(LLVMModuleRef module, kernels *list);

void apply_traits(LLVMValueRef entry, unsigned traits);

/* Inlines the device library's generic code, and folds its constants. */
void specialise(LLVMModuleRef module, LLVMTargetMachineRef machine);

/* Takes the module as gathered, and consumes it. Returns the path of an object that defines these:
 * each kernel's symbol with the first suffix, and the first kernel's with the second. */
const char *compile_for_check(LLVMModuleRef module, const kernels *list, const char *optimisation);
#define CHECK_SUFFIX "_check"
#define CONSTANTS_SUFFIX "_constants"

/* Consumes the module. */
void emit_ptx(LLVMModuleRef module, device_code *code);
