#include "compiler/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_COMMAND = 100000 }; /* under the least that Linux allows */

static const char *volatile directory, *volatile unfinished;
static volatile pid_t child;
static bool verbose;

/* Uses only system calls, so that a signal handler can call it. */
static void clean_up(void) {
    struct stat status;
    if (unfinished && !stat(unfinished, &status) && S_ISREG(status.st_mode))
        unlink(unfinished);
    const int folder = directory ? open(directory, O_RDONLY | O_DIRECTORY) : -1;
    if (folder < 0)
        return;
    alignas(struct dirent64) char entries[4096];
    for (ssize_t length; (length = getdents64(folder, entries, sizeof entries)) > 0;)
        for (const char *at = entries; at < entries + length;) {
            const struct dirent64 *const entry = (const void *)at;
            unlinkat(folder, entry->d_name, 0);
            at += entry->d_reclen;
        }
    close(folder);
    rmdir(directory);
}

static void on_signal(int number) {
    if (child > 0 && !kill(child, SIGTERM))
        waitpid(child, nullptr, 0);
    clean_up();
    raise(number);
}

static void prepare_to_clean_up(void) {
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGABRT, SIGSEGV};
    atexit(clean_up);
    for (size_t k = 0; k < LENGTH(fatal); k++) {
        struct sigaction before;
        if (!sigaction(fatal[k], nullptr, &before) && before.sa_handler != SIG_IGN)
            sigaction(fatal[k],
                      &(struct sigaction){.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND},
                      nullptr);
    }
}

const char *temporary(const char *name) {
    static int made;
    if (!directory) {
        const char *const chosen = getenv("TMPDIR"), *const parent =
                                                         chosen && *chosen ? chosen : "/tmp";
        prepare_to_clean_up();
        directory = mkdtemp(text("%s/teffcc-XXXXXX", parent));
        if (!directory)
            die("cannot make a temporary directory in '%s': %s", parent, strerror(errno));
    }
    return text("%s/%d-%s", directory, made++, name);
}

void remove_unless_finished(const char *path) { unfinished = path; }

void show_commands(void) { verbose = true; }

static void write_word(FILE *file, const char *word) {
    fputc('"', file);
    for (const char *c = word; *c; c++)
        fprintf(file, "%s%c", strchr("\"\\$`", *c) ? "\\" : "", *c);
    fputs("\" ", file);
}

static void write_words(FILE *file, const strings *command, size_t first) {
    for (size_t k = first; k < command->count; k++)
        write_word(file, command->items[k]);
    fputc('\n', file);
}

static char *const *argument_vector(const strings *command) {
    size_t length = 0;
    char **const vector = (char **)allocate((command->count + 2) * sizeof(char *));
    for (size_t k = 0; k < command->count; k++) {
        vector[k] = text("%s", command->items[k]);
        length += strlen(vector[k]) + 1 + sizeof(char *);
    }
    if (length > LONGEST_COMMAND) {
        const char *const path = temporary("arguments");
        FILE *const file = create_file(path);
        write_words(file, command, 1);
        finish_file(file, path);
        vector[1] = text("@%s", path);
        vector[2] = nullptr;
    }
    return vector;
}

int run(const strings *command, const char *log) {
    if (verbose)
        write_words(stderr, command, 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (log) {
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT,
                                         S_IRUSR | S_IWUSR);
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    }
    pid_t started;
    const int error = posix_spawnp(&started, command->items[0], &actions, nullptr,
                                   argument_vector(command), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        die("cannot run '%s': %s", command->items[0], strerror(error));
    child = started;
    int status;
    while (waitpid(started, &status, 0) < 0)
        if (errno != EINTR)
            die("cannot wait for '%s': %s", command->items[0], strerror(errno));
    child = 0;
    if (WIFSIGNALED(status))
        die("'%s' was ended by a signal: %s", command->items[0], strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status);
}

void run_or_exit(const strings *command) {
    const int status = run(command, nullptr);
    if (status)
        exit(status);
}

void run_quietly_or_exit(const strings *command) {
    const char *const log = temporary("log");
    const int status = run(command, log);
    if (status) {
        fputs(read_file(log).start, stderr);
        exit(status);
    }
}
