/* Rewrites the instructions that NVIDIA's assembler, as of CUDA 13.0, gets wrong or refuses.
 * Instruction selection makes them, so they can only be mended in the text. */
#include "compiler/ptx.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ABSOLUTE(bits)                                                                 \
    "{ .reg .pred %below; .reg .b" #bits " %minus; setp.lt.s" #bits " %below, $1, 0; " \
    "neg.s" #bits " %minus, $1; selp.b" #bits " $0, %minus, $1, %below; }"
#define CHOICE(test) \
    "{ .reg .pred %first; setp." #test " %first, $1, $2; selp.b16 $0, $1, $2, %first; }"
#define PRIVATE_SWAP(bits)                                                        \
    "{ .reg .pred %same; .reg .b" #bits " %seen; ld.local.b" #bits " %seen, $1; " \
    "setp.eq.b" #bits " %same, %seen, $2; @%same st.local.b" #bits " $1, $3; "    \
    "mov.b" #bits " $0, %seen; }"

/* $k stands for the k-th operand. */
static const struct {
    const char *opcode, *replacement;
} rewrites[] = {
    /* From sm_90, a negation is lost if two signed minima or maxima are fused after it. */
    {"neg.s32", "{ .reg .b32 %less; add.s32 %less, $1, -1; not.b32 $0, %less; }"},
    /* These are taken not to wrap for the lowest number. */
    {"neg.s16", "mul.lo.s16 $0, $1, -1;"},
    {"sub.s16", "mad.lo.s16 $0, $2, -1, $1;"},
    {"abs.s16", "{ .reg .b32 %wide; cvt.s32.s16 %wide, $1; abs.s32 %wide, %wide; "
                "cvt.u16.u32 $0, %wide; }"},
    {"abs.s32", ABSOLUTE(32)},
    {"abs.s64", ABSOLUTE(64)},
    /* From sm_90 these work on pairs, and a test of the result can see the other half. */
    {"min.u16", CHOICE(lt.u16)},
    {"min.s16", CHOICE(lt.s16)},
    {"max.u16", CHOICE(gt.u16)},
    {"max.s16", CHOICE(gt.s16)},
    /* A thread's own memory has no atomics, and needs none. */
    {"atom.relaxed.gpu.local.cas.b32", PRIVATE_SWAP(32)},
    {"atom.relaxed.gpu.local.cas.b64", PRIVATE_SWAP(64)}};

static void write_operand(FILE *out, const char *operands, int number) {
    while (number--)
        operands += strcspn(operands, ",") + 1;
    (void)fprintf(out, "%.*s", (int)strcspn(operands, ",;"), operands);
}

/* Returns false if the line needs none. */
static bool write_replacement(FILE *out, const char *line) {
    line += strspn(line, "\t");
    const size_t length = strcspn(line, " ");
    for (size_t k = 0; k < LENGTH(rewrites); k++) {
        if (strlen(rewrites[k].opcode) != length || !starts_with(line, rewrites[k].opcode))
            continue;
        for (const char *c = rewrites[k].replacement; *c; c++)
            if (*c == '$')
                write_operand(out, line + length, *++c - '0');
            else
                (void)fputc(*c, out);
        return true;
    }
    return false;
}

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

/* Storing part of a register that holds a floating-point result stores that number as an integer.
 * So each wide register is cut first, in a scope that encloses the rest of the store. */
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

bytes mend_ptx(char *ptx) {
    char *start;
    size_t size;
    FILE *const out = open_memstream(&start, &size);
    if (!out)
        die("out of memory");
    while (ptx) {
        const char *const line = strsep(&ptx, "\n");
        if (starts_with(line, "\tst."))
            write_store(out, line);
        else if (!write_replacement(out, line))
            (void)fputs(line, out);
        (void)fputc('\n', out);
    }
    if (fclose(out))
        die("out of memory");
    return (bytes){start, size};
}
