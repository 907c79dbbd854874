/* The two passes over a C file. Both use one clang and the host's target, so they agree on every
 * struct's layout and on what the system headers say. */
#include "compiler/process.h"
#include "compiler/steps.h"
#include "compiler/unit.h"

#include <stdlib.h>

/* Options that write other files or add instrumentation. None changes what a program means. */
static const char not_for_the_device[] =
    "-c -S -v -H -M* -Wp,-M* -Wp,-D_FORTIFY_SOURCE* -g* -p -pg -R* -emit-llvm -save-temps* "
    "--save-temps* "
    "-save-stats* -serialize-diagnostics --serialize-diagnostics --coverage -coverage -fsanitize* "
    "-fprofile* -fcs-profile* -fcoverage* -ftest-coverage -fmemory-profile* -finstrument* -fxray* "
    "-flto* "
    "-ffat-lto-objects -fwhole-program-vtables -fembed-bitcode* -ftime-* -fproc-stat-report* "
    "-fstack-* -fsplit-stack -fcf-protection* "
    "-fsave-optimization-record* -foptimization-record* -fpatchable-function-entry* -fexceptions "
    "-mfentry";

static strings device_pass(const command_line *line, const argument *source, const char *bitcode) {
    strings command = clang_with_options(line, not_for_the_device);
    const char *const level = find_option(line, "-O*"), *const debugging = find_option(
                                                            line,
                                                            "-g -g0 -g1 -g2 -g3 -ggdb* -gdwarf*");
    /* Only an optimising front end emits what the GPU's optimiser needs, so hide that it is one. */
    if (!level || equal(level, "-O0"))
        add(&command, "-O2", "-U__OPTIMIZE__", "-fno-strict-aliasing", nullptr);
    /* glibc's inline and fortified forms of its functions lead into its internals. */
    add(&command, "-DTEFF_DEVICE_PASS", "-D__NO_INLINE__", "-U_FORTIFY_SOURCE", "-w",
        "-fno-stack-protector", "-fcf-protection=none",
        debugging && !matches(debugging, "-g0 -g1") ? "-g" : "-gline-tables-only", "-Xclang",
        "-disable-llvm-passes", "-Xclang", "-fconvergent-functions", "-emit-llvm", "-c", "-o",
        bitcode, nullptr);
    add_argument(&command, source);
    return command;
}

static strings host_pass(const command_line *line, const argument *input, const char *output,
                         const strings *extra) {
    strings command = clang_with_options(line, "");
    add_all(&command, extra);
    add_argument(&command, input);
    if (output)
        add(&command, "-o", output, nullptr);
    return command;
}

/* Each pass must be able to read standard input from its start. */
static void rewind_input(void) {
    static const char *saved;
    if (!saved) {
        saved = temporary("stdin");
        write_file(saved, read_stream(stdin, "standard input"));
    }
    if (!freopen(saved, "r", stdin))
        die("cannot read '%s'", saved);
}

static int run_pass(const strings *command, const argument *input, const char *log) {
    if (equal(input->word, "-"))
        rewind_input();
    return run(command, log);
}

static void run_pass_or_exit(const strings *command, const argument *input) {
    const int status = run_pass(command, input, nullptr);
    if (status)
        exit(status);
}

void compile_input(const command_line *line, const argument *input, const char *output,
                   const strings *extra) {
    strings host = host_pass(line, input, output, extra);
    if (!input->is_c) {
        run_pass_or_exit(&host, input);
        return;
    }
    const char *const bitcode = temporary("device.bc"), *const log = temporary("log");
    const strings device = device_pass(line, input, bitcode);
    if (run_pass(&device, input, log)) {
        /* The host pass has the user's own diagnostic options, so let it explain if it can. */
        add(&host, "-fsyntax-only", nullptr);
        run_pass_or_exit(&host, input);
        fputs(read_file(log).start, stderr);
        die("'%s' compiles for the host, but not with TEFF_DEVICE_PASS defined", input->word);
    }
    const char *const carrier = temporary("carrier.bc");
    const char *const id = pack_unit(bitcode, carrier);
    add(&host, text("-DTEFF_UNIT=%s", id), "-Xclang", "-mlink-bitcode-file", "-Xclang", carrier,
        nullptr);
    run_pass_or_exit(&host, input);
}
