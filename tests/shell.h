/* For tests that build programs. They run in a fresh folder whose name has a space in it, with
 * $BUILD and $SOURCE naming teff's trees and with teffcc and teff.pc within reach. */
#pragma once

#include "support.h"

/* Runs the tests with the folder in place, and removes it. */
int run_in_a_folder(const struct CMUnitTest *tests, int count);

void put_file(const char *path, const char *contents);

/* Each runs a shell command, and returns what it wrote to stdout and stderr. */
__attribute__((format(printf, 1, 2))) const char *succeeds(const char *format, ...);
__attribute__((format(printf, 1, 2))) const char *fails(const char *format, ...);

/* Skips the test if teff was built without teffcc. */
void need_teffcc(void);

/* Skips the test unless the command succeeds. */
void need_command(const char *command);

/* The C compilers that are installed, up to a nullptr. */
const char *const *compilers(void);

#define PKG_CONFIG_FLAGS "$(pkg-config --cflags --libs teff)"
