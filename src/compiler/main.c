#include "compiler/installation.h"
#include "compiler/process.h"
#include "compiler/steps.h"

#include <llvm/Config/llvm-config.h>
#include <stdlib.h>

static const char help[] =
    "Usage: teffcc [options] file...\n"
    "\n"
    "Compiles and links C as cc does, and adds GPU code for every teff kernel. It takes\n"
    "clang's options, finds teff's headers and links teff's library.\n"
    "\n"
    "    teffcc -O2 app.c -o app -lm\n"
    "    make CC=teffcc\n"
    "    OMPI_CC=teffcc mpicc app.c -o app\n"
    "\n"
    "Compile every file that a kernel calls into with teffcc, and link with it too: that is\n"
    "when GPU code is made, and when C that cannot run on a GPU is reported.\n"
    "\n"
    "Options of its own:\n"
    "  --teff-check           when linking, add the space `check`, which finds GPU mistakes on\n"
    "                         the CPU; run with TEFF_SPACE=check\n"
    "  --teff-keep-ptx        when linking, also write OUTPUT.sm_75.ptx, and OUTPUT.sm_90.ptx\n"
    "                         if that would differ\n"
    "  --teff-verbose         show the commands that teffcc runs\n"
    "  --teff-instead-of CC   ignored, so that teffcc can be a build system's compiler launcher\n"
    "  --help, --version\n";

static void forward(const command_line *line) {
    strings command = clang_with_options(line, "");
    for (size_t k = 0; k < line->arguments.count; k++)
        if (line->arguments.items[k].is_input)
            add_argument(&command, &line->arguments.items[k]);
    if (line->output)
        add(&command, "-o", line->output, nullptr);
    run_or_exit(&command);
}

static void compile_inputs(const command_line *line) {
    if (line->output && line->inputs > 1)
        die("-o names one file, but -c or -S was given %zu inputs", line->inputs);
    for (size_t k = 0; k < line->arguments.count; k++)
        if (line->arguments.items[k].is_input)
            compile_input(line, &line->arguments.items[k], line->output, &(strings){});
}

int main(int argc, char **argv) {
    command_line line;
    parse_command(&line, argc, argv);
    if (line.help)
        fputs(help, stdout);
    else if (line.version)
        printf("teffcc %s (clang version %s)\nGPU code: PTX for sm_75 and later\nclang: "
               "%s\nlibdevice: %s\nlibraries: %s\n",
               TEFF_VERSION, LLVM_VERSION_STRING, installed()->clang, installed()->libdevice,
               installed()->library_directory);
    else if (line.goal == GOAL_FORWARD)
        forward(&line);
    else if (line.goal == GOAL_COMPILE)
        compile_inputs(&line);
    else
        link_program(&line);
    return EXIT_SUCCESS;
}
