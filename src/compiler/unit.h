/* A unit is one C file's bitcode. It rides in a section of the file's object, and the linker
 * strings the sections together. */
#pragma once

#include "compiler/ir.h"

#define UNIT_SECTION ".teff.units"

typedef struct unit {
    const char *id;
    bool has_kernels;
    strings exports;
    bytes bitcode;
} unit;

typedef struct units {
    unit *items;
    size_t count;
} units;

/* Prepares the device pass's bitcode, and writes a carrier: bitcode that puts the unit into the
 * object that it is linked into. Returns the unit's id, a hash of its contents. */
const char *pack_unit(const char *bitcode_path, const char *carrier_path);

/* Without repeats. */
units unpack_units(const char *linked_path);

/* Marks the kernels' entries, and leaves defined only what is the same in every run and cannot be
 * replaced from another file. Returns whether there are kernels. */
bool prepare_unit(LLVMModuleRef module);

/* The suffixes of an entry's name in the device pass, and of a variable that has been withheld. */
#define ENTRY_SUFFIX "_teff_entry"
#define WITHHELD_SUFFIX ".withheld"
