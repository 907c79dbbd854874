#include "support.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

teff_space space;
teff_status last_status;

static char last_message[2048];
static int errors;
static bool expecting;

typedef struct block {
    void *pointer;
    bool in_space;
    struct block *next;
} block;
static block *blocks;

bool on_host(void) { return teff_space_is_host(space); }

bool on_check(void) { return strcmp(teff_space_name(space), "check") == 0; }

bool is_slow(void) { return on_check() || getenv("SMALL_TESTS"); }

static void record(teff_status status, const char *message, void *context) {
    (void)context;
    last_status = status;
    snprintf(last_message, sizeof last_message, "%s", message);
    if (__atomic_add_fetch(&errors, 1, __ATOMIC_RELAXED) && !expecting)
        fprintf(stderr, "unexpected error: %s\n", message);
}

void expect_errors(void) {
    assert_int_equal(errors, 0);
    expecting = true;
}

void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("\"%s\" is not in:\n%s", part, text);
}

void assert_one_error(const char *file, int line, ...) {
    const int seen = errors;
    errors = 0;
    expecting = false;
    if (seen != 1)
        fail_msg("%s:%d: %d errors, not 1", file, line, seen);
    va_list parts;
    va_start(parts, line);
    for (const char *part; (part = va_arg(parts, const char *));)
        assert_contains(last_message, part);
    va_end(parts);
}

void assert_result_waits(teff_status kernel(teff_range range, int *count, int mark, int *marks)) {
    enum { N = 100000 };
    int *marks = teff_alloc_with(space, "marks", N * sizeof(int),
                                 (teff_alloc_options){.memory = TEFF_MEMORY_PINNED});
    for (int mark = 1, count; mark < SCALED(20, 3); mark++) {
        kernel(teff_range(space, 0, N), &count, mark, marks);
        for (int i = N - 1; i >= 0; i--)
            count -= marks[i] == mark;
        assert_int_equal(count, 0);
    }
    teff_free(space, marks);
}

static void *keep(void *pointer, bool in_space) {
    block *b = malloc(sizeof *b);
    if (!b || !pointer)
        abort();
    *b = (block){pointer, in_space, blocks};
    blocks = b;
    return pointer;
}

void *zeroed(size_t bytes) { return keep(teff_alloc(space, "test data", bytes), true); }
void *scratch(size_t bytes) { return keep(calloc(bytes + 1, 1), false); }

void *upload(const void *from, size_t bytes) {
    void *to = zeroed(bytes);
    teff_copy(space, to, from, bytes);
    return to;
}

void *download(const void *from, size_t bytes) {
    void *to = scratch(bytes);
    teff_copy(space, to, from, bytes);
    return to;
}

const char *run_in_child(void (*body)(void), int *status) {
    FILE *log = tmpfile();
    assert_non_null(log);
    fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(SIGSEGV, SIG_DFL);
        alarm(60);
        dup2(fileno(log), STDOUT_FILENO);
        dup2(fileno(log), STDERR_FILENO);
        teff_set_error_handler(nullptr, nullptr);
        body();
        fflush(nullptr);
        _exit(0);
    }
    assert_int_equal(waitpid(child, status, 0), child);
    char *text = scratch(1 << 16);
    assert_true(pread(fileno(log), text, 1 << 16, 0) >= 0);
    fclose(log);
    return text;
}

static void (*fresh_body)(void);
static const char *fresh_name;

void offer_fresh_start(const char *name, void (*body)(void)) {
    const char *wanted = getenv("TEST_FRESH_START");
    if (wanted && strcmp(wanted, name) == 0)
        fresh_body = body;
}

static void start_again(void) {
    setenv("TEST_FRESH_START", fresh_name, 1);
    setenv("TEFF_SPACE", teff_space_name(space), 1);
    execl("/proc/self/exe", program_invocation_name, (char *)nullptr);
}

const char *run_afresh(const char *name, int *status) {
    fresh_name = name;
    return run_in_child(start_again, status);
}

static int after_test(void **state) {
    (void)state;
    for (block *next; blocks; blocks = next) {
        next = blocks->next;
        if (blocks->in_space)
            teff_free(space, blocks->pointer);
        else
            free(blocks->pointer);
        free(blocks);
    }
    if (space)
        teff_fence(space);
    const int unexpected = errors;
    errors = 0;
    expecting = false;
    return unexpected;
}

static int run_group(const char *name, const struct CMUnitTest *tests, int count) {
    struct CMUnitTest *cleaned = calloc((size_t)count, sizeof *cleaned);
    if (!cleaned)
        abort();
    for (int k = 0; k < count; k++) {
        cleaned[k] = tests[k];
        cleaned[k].teardown_func = after_test;
    }
    printf("== %s ran on %s\n", program_invocation_short_name, name);
    const int failed = _cmocka_run_group_tests(name, cleaned, (size_t)count, nullptr, nullptr);
    free(cleaned);
    return failed != 0;
}

static void prepare(void) {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    teff_set_error_handler(record, nullptr);
    if (getenv("TEST_FILTER"))
        cmocka_set_test_filter(getenv("TEST_FILTER"));
}

int run_once(const struct CMUnitTest *tests, int count) {
    prepare();
    return run_group("no space", tests, count);
}

int run_on_each_space(const struct CMUnitTest *tests, int count) {
    if (fresh_body) {
        teff_init(nullptr, nullptr);
        space = teff_default_space();
        fresh_body();
        return 0;
    }
    prepare();
    if (teff_init(nullptr, nullptr))
        return 1;
    int failed = 0;
    for (int k = 0; teff_known_space(k); k++) {
        const char *name = teff_known_space(k), *missing;
        if (getenv("TEFF_SPACE"))
            missing = strcmp(teff_space_name(teff_default_space()), name) != 0
                          ? "TEFF_SPACE names another"
                          : nullptr;
        else
            missing = teff_space_missing(name);
        if (missing) {
            printf("== %s skipped %d on %s: %s\n", program_invocation_short_name, count, name,
                   missing);
            continue;
        }
        space = teff_get_space(name);
        failed |= run_group(name, tests, count);
    }
    return failed || teff_finalize() || errors;
}
