/* Child processes and temporary files. Whatever way teffcc ends, short of SIGKILL, it leaves
 * nothing behind. */
#pragma once

#include "compiler/support.h"

/* A new path in a private directory, ending in `name`. */
const char *temporary(const char *name);

/* Removes the file if teffcc ends before this is called again, with nullptr. */
void remove_unless_finished(const char *path);

/* Returns the exit status. With a log, both output streams go to that file. */
int run(const strings *command, const char *log);

/* Ends teffcc with the command's status if it fails. */
void run_or_exit(const strings *command);

/* The same, showing the command's output only if it fails. */
void run_quietly_or_exit(const strings *command);

/* Echoes each command to stderr from now on. */
void show_commands(void);
