#include "support.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

static int argc;
static char **argv;

/* Splits the line at '|'. */
static teff_status init_with(const char *line) {
    char *rest = strcpy(scratch(strlen(line) + 1), line);
    argv = (char **)scratch(16 * sizeof(char *));
    for (argc = 0; rest; argc++)
        argv[argc] = strsep(&rest, "|");
    return teff_init(&argc, argv);
}

static void set_environment(const char *space_name, const char *threads) {
    setenv("TEFF_SPACE", space_name, 1);
    setenv("TEFF_THREADS", threads, 1);
}

TEST(flags_win_and_are_removed) {
    set_environment("threads", "nonsense");
    assert_int_equal(init_with("app|a|--teff-space=serial|--teff-threads|3|b|--|--teff-x"),
                     TEFF_OK);
    assert_int_equal(argc, 5);
    assert_string_equal(argv[2], "b");
    assert_string_equal(argv[4], "--teff-x");
    assert_null(argv[5]);
    assert_string_equal(teff_space_name(teff_default_space()), "serial");
    assert_string_equal(teff_space_name(teff_host_space()), "serial");
    assert_int_equal(teff_space_concurrency(teff_get_space("threads")), 3);
    teff_finalize();
}

TEST(case_and_blanks_do_not_matter) {
    set_environment(" THREADS\r\n", " 2 ");
    assert_int_equal(init_with("app"), TEFF_OK);
    assert_string_equal(teff_space_name(teff_default_space()), "threads");
    assert_int_equal(teff_space_concurrency(teff_default_space()), 2);
    teff_finalize();
}

TEST(bad_settings_are_named) {
    set_environment("gpu", "");
    assert_error(init_with("app"), "TEFF_SPACE", "'gpu'", "serial, threads, cuda");
    const char *counts[] = {"0", "-1", "two", "2.5", "4x", "99999999999999999999"};
    for (int k = 0; k < LENGTH(counts); k++) {
        set_environment("", counts[k]);
        assert_error(init_with("app"), "TEFF_THREADS", counts[k]);
    }
    set_environment("", "");
    assert_error(init_with("app|--teff-thread=2"), "unknown flag '--teff-thread=2'");
    assert_error(init_with("app|--teff-space"), "--teff-space needs a value");
    assert_error(init_with("app|--teff-threads="), "--teff-threads", "''");
    assert_int_equal(argc, 2);
    assert_false(teff_is_initialized());
}

TEFF_REDUCE(count, i, TEFF_SUM(int), n) { ++*n; }

TEST(calls_out_of_order_are_named) {
    set_environment("", "");
    int n = 0;
    assert_error(teff_default_space(), "teff_default_space", "before teff_init");
    assert_error(teff_finalize(), "teff_finalize", "before teff_init");
    init_with("app");
    assert_error(teff_init(nullptr, nullptr), "twice");
    assert_error(teff_get_space("opencl"), "unknown space 'opencl'");
    teff_space stale = teff_host_space();
    teff_finalize();
    assert_error(count(teff_range(stale, 0, 1), &n), "count", "after teff_finalize");
    assert_error(teff_alloc(stale, "x", 1), "teff_alloc", "after teff_finalize");
    assert_int_equal(n, 0);
}

static void reverse_a_range(void) {
    int n;
    teff_init(nullptr, nullptr);
    count(teff_range(teff_host_space(), 2, 1), &n);
}

TEST(by_default_an_error_prints_once_and_aborts) {
    int status;
    assert_string_equal(run_in_child(reverse_a_range, &status),
                        "teff: error: count: the range [2, 1) ends before it begins\n");
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}

static void leak(void) {
    teff_init(nullptr, nullptr);
    teff_alloc(teff_default_space(), "100% forgotten", 24);
    teff_finalize();
}

TEST(leaks_are_listed_by_label) {
    int status;
    assert_contains(run_in_child(leak, &status), "'100% forgotten' (24 bytes");
    assert_int_equal(status, 0);
}

static void run_without_a_gpu(void) {
    int n;
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    teff_init(nullptr, nullptr);
    count(teff_range(teff_host_space(), 0, 7), &n);
    printf("driver %d, ", dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD) != nullptr);
    count(teff_range(teff_default_space(), 0, 7), &n);
    printf("%s %d", teff_space_name(teff_default_space()), n);
}

TEST(without_a_gpu_the_default_is_threads_but_cuda_is_an_error) {
    int status;
    set_environment("", "");
    assert_string_equal(run_in_child(run_without_a_gpu, &status), "driver 0, threads 7");
    set_environment("cuda", "");
    assert_contains(run_in_child(run_without_a_gpu, &status),
                    "driver 0, teff: error: the space 'cuda' is not available: ");
}

TEST(teff_can_start_again) {
    set_environment("", "");
    for (int round = 0, n; round < 2; round++) {
        init_with("app");
        count(teff_range(teff_default_space(), 0, 5000), &n);
        assert_int_equal(n, 5000);
        assert_int_equal(teff_finalize(), TEFF_OK);
    }
}

static char farewells[8];
static void bid_farewell(void *letter) {
    assert_true(teff_is_initialized());
    strcat(farewells, letter);
}

TEST(finalize_calls_its_hooks_once_and_the_last_first) {
    set_environment("", "");
    for (int lifetime = 0; lifetime < 2; lifetime++) {
        assert_int_equal(init_with("app"), TEFF_OK);
        if (!lifetime) {
            teff_at_finalize(bid_farewell, "a");
            teff_at_finalize(bid_farewell, "b");
        }
        teff_finalize();
        assert_string_equal(farewells, "ba");
    }
}

TEST_MAIN(run_once, finalize_calls_its_hooks_once_and_the_last_first, flags_win_and_are_removed,
          case_and_blanks_do_not_matter, bad_settings_are_named, calls_out_of_order_are_named,
          by_default_an_error_prints_once_and_aborts, leaks_are_listed_by_label,
          without_a_gpu_the_default_is_threads_but_cuda_is_an_error, teff_can_start_again)
