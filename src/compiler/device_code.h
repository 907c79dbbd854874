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
} device_code;

/* Ends teffcc if a kernel cannot run on a GPU. */
device_code make_device_code(units available);

/* The steps, in order. */

/* Links the kernels and what they reach in other units. NULL if there are no kernels. */
LLVMModuleRef gather(units available, kernels *found);

/* Rewrites what the GPU's code generator lacks or gets wrong as calls to the device library. */
void lower(LLVMModuleRef module);

/* Reports all that is not known to be safe on a GPU, and finds each kernel's traits. */
void audit(LLVMModuleRef module, kernels *list);

/* Consumes the module. */
void emit_ptx(LLVMModuleRef module, device_code *code);
