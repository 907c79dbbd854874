/* teffcc's command line. */
#pragma once

#include "compiler/support.h"

typedef enum goal {
    GOAL_LINK,
    GOAL_COMPILE, /* -c or -S */
    GOAL_FORWARD  /* preprocessing, a query, or anything else that makes no code */
} goal;

/* An input file, or an option with its value if that is a separate word. */
typedef struct argument {
    const char *word, *value;
    bool is_input, is_c;
    const char *language; /* of an input, from -x; or nullptr */
} argument;

typedef struct command_line {
    struct {
        argument *items;
        size_t count;
    } arguments; /* in order, without -o, -x and teffcc's own */
    goal goal;
    const char *output;
    size_t inputs;
    bool help, version, keep_ptx, check, is_runtime;
} command_line;

void parse_command(command_line *line, int argc, char *const *argv);

/* The last option that matches, or nullptr. */
const char *find_option(const command_line *line, const char *patterns);

/* clang, teff's include directory, and the options that do not match `except`. */
strings clang_with_options(const command_line *line, const char *except);

void add_argument(strings *command, const argument *a);
