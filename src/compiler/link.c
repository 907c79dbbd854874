/* Links twice. The first link gathers the bitcode of exactly the objects that the program takes
 * in, and the second adds the GPU code made from it. */
#include "compiler/device_code.h"
#include "compiler/image.h"
#include "compiler/installation.h"
#include "compiler/process.h"
#include "compiler/steps.h"
#include "compiler/unit.h"

#include <string.h>
#include <sys/stat.h>

static const char *without_extension(const char *path) {
    const char *const dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? text("%.*s", (int)(dot - path), path) : path;
}

/* Side files are named after the output, as they are when clang compiles and links in one step. */
static const char *compile_to_temporary(const command_line *line, const argument *source,
                                        const char *output) {
    const char *const slash = strrchr(source->word, '/');
    const char *const object =
        temporary(text("%.200s.o", without_extension(slash ? slash + 1 : source->word)));
    strings extra = {};
    add(&extra, "-c", nullptr);
    if (!find_option(line, "-dumpdir"))
        add(&extra, "-dumpdir", text("%s-", output), nullptr);
    if (find_option(line, "-MD -MMD") && !find_option(line, "-MF*"))
        add(&extra, "-MF", text("%s.d", without_extension(output)), nullptr);
    if (find_option(line, "-MD -MMD") && !find_option(line, "-MT* -MQ*"))
        add(&extra, "-MQ", output, nullptr);
    compile_input(line, source, object, &extra);
    return object;
}

static strings link_command(const command_line *line, const char *output) {
    strings command = {};
    add(&command, installed()->clang, "-Qunused-arguments", "-I", installed()->include_directory,
        nullptr);
    for (size_t k = 0; k < line->arguments.count; k++) {
        const argument *const a = &line->arguments.items[k];
        if (a->is_c)
            add_argument(&command, &(argument){.word = compile_to_temporary(line, a, output),
                                               .is_input = true});
        else
            add_argument(&command, a);
    }
    return command;
}

static void add_runtime(const command_line *line, strings *command) {
    const char *const directory = installed()->library_directory;
    if (!line->is_runtime)
        add(command, "-L", directory, "-Wl,--push-state,--as-needed", "-lteff", "-Wl,--pop-state",
            "-Xlinker", "-rpath", "-Xlinker", directory, nullptr);
}

/* The dependency file is the first link's to write: the second has temporary names in it. */
static strings second_link(const strings *objects) {
    strings command = {};
    for (size_t k = 0; k < objects->count; k++) {
        if (k + 1 < objects->count && equal(objects->items[k], "-Xlinker") &&
            starts_with(objects->items[k + 1], "--dependency-file="))
            k++;
        else if (!starts_with(objects->items[k], "-Wl,--dependency-file"))
            APPEND(&command, objects->items[k]);
    }
    return command;
}

static void add_image(const command_line *line, units from, const char *name, strings *command) {
    const char *const level = find_option(line, "-O*");
    const device_code code =
        make_device_code(from, !line->check                                         ? nullptr
                               : level && !equal(level, "-O0") && !line->is_runtime ? "-O1"
                                                                                    : "-O0");
    for (size_t k = 0; line->keep_ptx && k < ARCHITECTURES; k++)
        if (code.ptx[k].start)
            write_file(text("%s.sm_%d.ptx", name, architectures[k]), code.ptx[k]);
    add_argument(command, &(argument){.word = compile_image(&code, line->is_runtime, line->check),
                                      .is_input = true});
    add(command, code.check_object, nullptr);
}

/* The driver compiles a whole image at its first launch, and a program uses few of the library's.
 */
static void add_image_of_each(const command_line *line, units all, const char *name,
                              strings *command) {
    for (size_t k = 0; k < all.count; k++)
        if (all.items[k].has_kernels)
            add_image(line, (units){all.items + k, 1}, text("%s.%zu", name, k), command);
}

void link_program(const command_line *line) {
    const char *const output = line->output ? line->output : "a.out";
    strings objects = link_command(line, output);
    if (find_option(line, "-r") && !line->is_runtime) { /* a partial link passes the bitcode on */
        add(&objects, "-o", output, nullptr);
        run_or_exit(&objects);
        return;
    }
    struct stat existing;
    const char *const first_output =
        !stat(output, &existing) && !S_ISREG(existing.st_mode) ? temporary("first") : output;
    strings first = {};
    add_all(&first, &objects);
    add_runtime(line, &first);
    add(&first, "-o", first_output, nullptr);
    run_quietly_or_exit(&first);
    remove_unless_finished(first_output);

    const char *const second_output = temporary("linked");
    strings second = second_link(&objects), strip = {};
    const units all = unpack_units(first_output);
    if (line->is_runtime)
        add_image_of_each(line, all, output, &second);
    else
        add_image(line, all, output, &second);
    add_runtime(line, &second);
    add(&second, "-o", second_output, nullptr);
    run_or_exit(&second);
    add(&strip, "objcopy", "--remove-section", UNIT_SECTION, second_output, output, nullptr);
    run_or_exit(&strip);
    remove_unless_finished(nullptr);
}
