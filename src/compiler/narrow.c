/* Keeps NVIDIA's assembler from converting a number whose low bytes are stored.
 *
 * LLVM stores part of a register without cutting it first. If the register holds a floating-point
 * result, the assembler of CUDA 13.0 stores that number rounded to an integer. Instruction
 * selection makes these stores, so they can only be mended in the text. */
#include "compiler/ptx.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Of the narrowest register that holds an element of a store such as `st.global.v2.b8`. */
static int stored_bits(const char *store) {
    const char *const type = memrchr(store, '.', strcspn(store, " "));
    const int bits = (int)strtol(type + 2, nullptr, 10);
    return bits < 16 ? 16 : bits;
}

/* 0 for an operand that is neither %rN nor %rdN. */
static int register_bits(const char *operand) {
    return starts_with(operand, "%rd")   ? 64
           : starts_with(operand, "%rs") ? 0
           : starts_with(operand, "%r")  ? 32
                                         : 0;
}

/* Cuts each wide register in a scope of its own, which encloses the rest of the store. */
static void write_store(FILE *out, const char *store) {
    const int bits = stored_bits(store);
    int cuts = 0;
    for (const char *at = strchr(store, ']'); (at = strchr(at + 1, '%'));)
        if (register_bits(at) > bits) {
            const int before = (int)(at - store), length = (int)strcspn(at, ",};");
            (void)fprintf(out, "\t{ .reg .b%d %%low%d; cvt.u%d.u%d %%low%d, %.*s;\n", bits, cuts,
                          bits, register_bits(at), cuts, length, at);
            store = text("%.*s%%low%d%s", before, store, cuts++, at + length);
            at = store + before;
        }
    (void)fputs(store, out);
    while (cuts--)
        (void)fputs(" }", out);
}

bytes narrow_stores(char *ptx) {
    char *start;
    size_t size;
    FILE *const out = open_memstream(&start, &size);
    if (!out)
        die("out of memory");
    while (ptx) {
        const char *const line = strsep(&ptx, "\n");
        if (starts_with(line, "\tst."))
            write_store(out, line);
        else
            (void)fputs(line, out);
        (void)fputc('\n', out);
    }
    if (fclose(out))
        die("out of memory");
    return (bytes){start, size};
}
