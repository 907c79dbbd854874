/* The two passes over a C file. Both use one clang and the host's target, so they agree on every
 * struct's layout and on what the system headers say. */
#include "compiler/process.h"
#include "compiler/steps.h"
#include "compiler/unit.h"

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
    const char *const level = find_option(line, "-O*");
    /* Only an optimising front end emits what the GPU's optimiser needs, so hide that it is one. */
    if (!level || equal(level, "-O0"))
        add(&command, "-O2", "-U__OPTIMIZE__", "-D__NO_INLINE__", "-fno-strict-aliasing", NULL);
    add(&command, "-DTEFF_DEVICE_PASS", "-U_FORTIFY_SOURCE", "-w", "-fno-stack-protector",
        "-fcf-protection=none", "-gline-tables-only", "-Xclang", "-disable-llvm-passes", "-Xclang",
        "-fconvergent-functions", "-emit-llvm", "-c", "-o", bitcode, NULL);
    add_argument(&command, source);
    return command;
}

static strings host_pass(const command_line *line, const argument *input, const char *output,
                         const strings *extra) {
    strings command = clang_with_options(line, "");
    add_all(&command, extra);
    add_argument(&command, input);
    if (output)
        add(&command, "-o", output, NULL);
    return command;
}

void compile_input(const command_line *line, const argument *input, const char *output,
                   const strings *extra) {
    argument source = *input;
    if (source.is_c && equal(source.word, "-")) {
        source.word = temporary("stdin.c");
        write_file(source.word, read_stream(stdin, "standard input"));
        output = output ? output : find_option(line, "-S") ? "-.s" : "-.o";
    }
    strings host = host_pass(line, &source, output, extra);
    if (!source.is_c) {
        run_or_exit(&host);
        return;
    }
    const char *const bitcode = temporary("device.bc"), *const log = temporary("log");
    const strings device = device_pass(line, &source, bitcode);
    if (run(&device, log)) {
        /* The host pass has the user's own diagnostic options, so let it explain if it can. */
        add(&host, "-fsyntax-only", NULL);
        run_or_exit(&host);
        fputs(read_file(log).start, stderr);
        die("'%s' compiles for the host, but not with TEFF_DEVICE_PASS defined", input->word);
    }
    const char *const carrier = temporary("carrier.bc");
    const char *const id = pack_unit(bitcode, carrier);
    add(&host, text("-DTEFF_UNIT=%s", id), "-Xclang", "-mlink-bitcode-file", "-Xclang", carrier,
        NULL);
    run_or_exit(&host);
}
