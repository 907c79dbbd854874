#include "shell.h"

#include <stdio.h>
#include <unistd.h>

void put_file(const char *path, const char *contents) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(contents, file);
    assert_int_equal(fclose(file), 0);
}

static const char *run(bool should_succeed, const char *format, va_list arguments) {
    enum { CAPACITY = 1 << 16 };
    char *command = scratch(CAPACITY), *output = scratch(CAPACITY);
    const int used = snprintf(command, CAPACITY, "exec 2>&1; set -e; ulimit -c 0; ");
    vsnprintf(command + used, (size_t)(CAPACITY - used), format, arguments);
    FILE *pipe = popen(command, "r"); // NOLINT(bugprone-command-processor)
    assert_non_null(pipe);
    for (size_t length = fread(output, 1, CAPACITY, pipe);
         length == CAPACITY && fgetc(pipe) != EOF;) {
    }
    if ((pclose(pipe) == 0) != should_succeed) {
        fprintf(stderr, "%s\n%s\n", command + used, output);
        fail_msg("the command should have %s", should_succeed ? "succeeded" : "failed");
    }
    return output;
}

const char *succeeds(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *output = run(true, format, arguments);
    va_end(arguments);
    return output;
}

const char *fails(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *output = run(false, format, arguments);
    va_end(arguments);
    return output;
}

void need_teffcc(void) {
    if (!TEFF_HAS_GPU)
        skip();
}

void need_command(const char *command) {
    if (strcmp(succeeds("{ %s; } >/dev/null 2>&1 || echo no", command), "") != 0)
        skip();
}

const char *const *compilers(void) {
    static const char *const list[] = {TEFF_COMPILERS nullptr};
    return list;
}

int run_in_a_folder(const struct CMUnitTest *tests, int count) {
    char folder[] = "/tmp/teff test-XXXXXX", *path;
    if (!mkdtemp(folder) || chdir(folder) ||
        asprintf(&path, "%s:%s", TEFF_BIN_DIR, getenv("PATH")) < 0)
        return 1;
    setenv("PATH", path, 1);
    free(path);
    setenv("BUILD", TEFF_BUILD_DIR, 1);
    setenv("SOURCE", TEFF_SOURCE_DIR, 1);
    setenv("PKG_CONFIG_PATH", TEFF_LIB_DIR "/pkgconfig", 1);
    setenv("PTXAS", TEFF_PTXAS, 1);
    setenv("FOLDER", folder, 1);
    setenv("LC_ALL", "C", 1);
    unsetenv("MAKEFLAGS");
    const int status = run_once(tests, count);
    return system("cd / && rm -rf \"$FOLDER\"") || status; // NOLINT(bugprone-command-processor)
}
