#include "compiler/image.h"

#include "compiler/installation.h"
#include "compiler/process.h"

#include <stdlib.h>
#include <string.h>

/* Writes an array's initialiser, with one spare item so that it is never empty. Returns the count.
 */
static int write_offsets(FILE *file, const char *offsets) {
    int count = 0;
    fputs("[] = {", file);
    for (const char *offset = offsets; *offset; offset = strchr(offset, ' ') + 1, count++)
        fprintf(file, "{%ld}, ", strtol(offset, nullptr, 10));
    fputs("{0}};\n", file);
    return count;
}

static void write_entry(FILE *file, const kernel *k, size_t number, bool with_check) {
    fprintf(file, "static teff_entry_pointer pointers%zu", number);
    const int pointers = write_offsets(file, k->pointers);
    fprintf(file, "static const size_t scatters%zu", number);
    const int scatters = write_offsets(file, k->scatters);
    if (with_check) {
        const char *const symbol = text("%s" CHECK_SUFFIX, k->symbol);
        fprintf(file, "void check%zu(const void *, const void *) __asm__(", number);
        write_quoted(file, (bytes){symbol, strlen(symbol)});
        fputs(");\n", file);
    }
    fprintf(file, "teff_entry entry%zu __asm__(", number);
    write_quoted(file, (bytes){k->symbol, strlen(k->symbol)});
    fprintf(file, ") = {&image, \"%s\", %u, %d, pointers%zu, %d, scatters%zu, %d, %s};\n",
            k->ptx_name, k->traits, pointers, number, scatters, number, k->scatter_updates,
            with_check ? text("check%zu", number) : "0");
}

const char *compile_image(const device_code *code, bool is_runtime, bool with_check) {
    static const char *const fields[ARCHITECTURES] = {"ptx", "ptx_sm90"};
    const char *const source = temporary("image.c"), *const object = temporary("image.o");
    FILE *const file = create_file(source);
    fputs("#include <teff/detail/image.h>\n", file);
    if (code->check_object) {
        const char *const symbol = text("%s" CONSTANTS_SUFFIX, code->kernels.items[0].symbol);
        fputs("extern const teff_constant constants[] __asm__(", file);
        write_quoted(file, (bytes){symbol, strlen(symbol)});
        fputs(");\n", file);
    }
    fputs("static teff_image image = {", file);
    for (size_t k = 0; k < ARCHITECTURES; k++)
        if (code->ptx[k].start) {
            fprintf(file, ".%s = ", fields[k]);
            write_quoted(file, code->ptx[k]);
            fputs(",\n", file);
        }
    fprintf(file, ".needs_globals = %d, .constants = %s};\n", code->needs_globals,
            code->check_object ? "constants" : "0");
    for (size_t k = 0; k < code->kernels.count; k++)
        write_entry(file, &code->kernels.items[k], k, with_check);
    /* Weak, so that a program that does not use teff does not come to depend on it. The priority
     * puts it ahead of the program's own constructors. */
    if (!is_runtime)
        fprintf(file,
                "#pragma weak teff_image_announce\n"
                "__attribute__((constructor(101))) static void announce(void) {\n"
                "    if (teff_image_announce) teff_image_announce(%d);\n"
                "}\n",
                with_check);
    finish_file(file, source);
    strings command = {};
    add(&command, installed()->clang, "-w", "-fPIC", "-fvisibility=hidden", "-I",
        installed()->include_directory, "-c", source, "-o", object, nullptr);
    run_or_exit(&command);
    return object;
}
