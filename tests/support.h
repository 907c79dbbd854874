/* What every test program shares. */
#pragma once

// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
// clang-format on
#include <stdlib.h>
#include <string.h>
#include <teff/teff.h>

/* cmocka does not tell static analysers that a failed assertion never returns. */
#undef assert_non_null
#define assert_non_null(pointer) \
    ((pointer) ? (void)0 : (_assert_true(0, #pointer, __FILE__, __LINE__), abort()))

/* The start of a shell command. Open MPI has to be told that root and more ranks than cores are
 * fine. */
#define MPIEXEC                                                      \
    "env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 " \
    "OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_btl=self,vader "   \
    "OMPI_MCA_btl_vader_single_copy_mechanism=none MPIEXEC_TIMEOUT=200 mpiexec"

/* ThreadSanitizer does not model fences, so it is told the object that one acquires or releases. */
#if TEFF_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#define tell_tsan(order, object) __tsan_##order(object)
#else
#define tell_tsan(order, object) (void)0
#endif

#ifdef TEFF_SANITIZED
enum { IS_SANITIZED = true };
#else
enum { IS_SANITIZED = false };
#endif

/* For a test that counts threads or limits memory, of which the sanitizers take their own, or that
 * runs billions of iterations. */
#define skip_if_sanitized() (IS_SANITIZED ? skip() : (void)0)

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))
#define TEST(name) static void name(void **state __attribute__((unused)))

/* The space under test. */
extern teff_space space;
bool on_host(void);

bool on_check(void);

/* Large sizes are cut down on the check space, which simulates every thread, and if SMALL_TESTS is
 * set, as for compute-sanitizer. */
bool is_slow(void);
#define SCALED(usual, small) (is_slow() ? (small) : (usual))

/* Each runs the tests, and returns the exit status. The first does so on each space that is
 * available, or on TEFF_SPACE alone if that is set. The second leaves teff_init to the tests. */
int run_on_each_space(const struct CMUnitTest *tests, int count);
int run_once(const struct CMUnitTest *tests, int count);

#define TEST_MAIN(runner, ...)                                                        \
    int main(void) {                                                                  \
        const struct CMUnitTest tests[] = {TEFF_PP_EACH(TEST_ENTRY, ~, __VA_ARGS__)}; \
        return runner(tests, LENGTH(tests));                                          \
    }
#define TEST_ENTRY(unused, name) cmocka_unit_test(name),

/* An error that a test does not expect fails it. */
#define assert_error(call, ...)                                     \
    do {                                                            \
        expect_errors();                                            \
        (void)(call);                                               \
        assert_one_error(__FILE__, __LINE__, __VA_ARGS__, nullptr); \
    } while (0)
void expect_errors(void);
void assert_one_error(const char *file, int line, ...);
extern teff_status last_status;

/* All of this memory is freed when the test ends. */
void *zeroed(size_t bytes);                     /* in the space */
void *upload(const void *from, size_t bytes);   /* to the space */
void *download(const void *from, size_t bytes); /* to the host */
void *scratch(size_t bytes);                    /* on the host, zeroed */
#define READ(pointer) (*(TEFF_VALUE_TYPE_OF(*(pointer)) *)download(pointer, sizeof *(pointer)))

/* Runs this program again, to call the FRESH_START function of that name on the space under test.
 * Unlike a forked child, it can use the GPU. Returns as run_in_child does. */
const char *run_afresh(const char *name, int *status);
#define FRESH_START(name)                                         \
    static void name(void);                                       \
    __attribute__((constructor)) static void offer_##name(void) { \
        offer_fresh_start(#name, name);                           \
    }                                                             \
    static void name(void)
void offer_fresh_start(const char *name, void (*body)(void));

/* Runs `body` in a forked child, with the default error handling and at most a minute. Returns what
 * it wrote to stdout and stderr, and sets *status as waitpid does. */
const char *run_in_child(void (*body)(void), int *status);

/* For a kernel that sets each mark and counts them. */
void assert_result_waits(teff_status kernel(teff_range range, int *count, int mark, int *marks));

void assert_contains(const char *text, const char *part);

static inline uint64_t mix(uint64_t x) {
    x = (x + 1) * 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 31) * 0xbf58476d1ce4e5b9U;
    return x ^ x >> 29;
}
