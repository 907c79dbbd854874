#include "compiler/image.h"

#include "compiler/installation.h"
#include "compiler/process.h"

#include <stdlib.h>
#include <string.h>

static void write_entry(FILE *file, const kernel *k, size_t number) {
    int count = 0;
    fprintf(file, "static teff_entry_pointer pointers%zu[] = {", number);
    for (const char *offset = k->pointers; *offset; offset = strchr(offset, ' ') + 1, count++)
        fprintf(file, "{%ld}, ", strtol(offset, NULL, 10));
    fprintf(file, "{0}};\nteff_entry entry%zu __asm__(", number);
    write_quoted(file, (bytes){k->symbol, strlen(k->symbol)});
    fprintf(file,
            ") = {.image = &image, .name = \"%s\", .traits = %u, .pointer_count = %d, .pointers = "
            "pointers%zu};\n",
            k->ptx_name, k->traits, count, number);
}

const char *compile_image(const device_code *code, bool is_runtime) {
    static const char *const fields[ARCHITECTURES] = {"ptx", "ptx_sm90"};
    const char *const source = temporary("image.c"), *const object = temporary("image.o");
    FILE *const file = create_file(source);
    fputs("#include <teff/detail/image.h>\nstatic teff_image image = {", file);
    for (size_t k = 0; k < ARCHITECTURES; k++)
        if (code->ptx[k].start) {
            fprintf(file, ".%s = ", fields[k]);
            write_quoted(file, code->ptx[k]);
            fputs(",\n", file);
        }
    fputs("};\n", file);
    for (size_t k = 0; k < code->kernels.count; k++)
        write_entry(file, &code->kernels.items[k], k);
    /* Weak, so that a program that does not use teff does not come to depend on it. The priority
     * puts it ahead of the program's own constructors. */
    if (!is_runtime)
        fputs("#pragma weak teff_image_announce\n"
              "__attribute__((constructor(101))) static void announce(void) {\n"
              "    if (teff_image_announce) teff_image_announce();\n"
              "}\n",
              file);
    finish_file(file, source);
    strings command = {0};
    add(&command, installed()->clang, "-w", "-fPIC", "-fvisibility=hidden", "-I",
        installed()->include_directory, "-c", source, "-o", object, NULL);
    run_or_exit(&command);
    return object;
}
