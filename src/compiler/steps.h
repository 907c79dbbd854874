/* What teffcc does with a command line. Each ends teffcc if it fails. */
#pragma once

#include "compiler/command.h"

/* Compiles one input to `output`, or to clang's default name for nullptr. The object of a C file
 * also carries the file's bitcode. `extra` are more options for the host compilation. */
void compile_input(const command_line *line, const argument *input, const char *output,
                   const strings *extra);

/* Compiles the C inputs, links, and adds the GPU code of every kernel that the link took in. */
void link_program(const command_line *line);
