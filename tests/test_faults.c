/* Mistakes inside kernels, each in a process of its own. */
#define TEFF_CHECK_BOUNDS
#undef NDEBUG
#include "support.h"

#include <assert.h>
#include <stdio.h>

static void assert_dies(const char *name, const char *part, const char *on_gpu) {
    int status;
    const char *output = run_afresh(name, &status);
    assert_contains(output, part);
    if (!on_host())
        assert_contains(output, on_gpu);
    assert_int_not_equal(status, 0);
}

TEFF_FOR(shift, (i, j), (teff_int_2d, v), (int, by)) { TEFF_AT(v, i, j + by) = 1; }

FRESH_START(overrun) {
    teff_int_2d v = teff_view_new(teff_int_2d, space, "field", (500, 8), .begin = {0, -1});
    shift(teff_box_of(v), v, 0);
    teff_fence(space);
    shift(teff_box_of(v), v, 1);
    teff_view_release(&v);
    teff_fence(space);
}

TEST(a_bad_index_is_named) {
    assert_dies("overrun",
                ": the index 7 is outside dimension 1 of 'field', which is [-1, 7), extent 8",
                "GPU fault in the kernel 'shift'");
}

TEFF_REDUCE(insist, i, TEFF_SUM(int), count) {
    assert(i != 777 && "not this one");
    ++*count;
}

FRESH_START(fail_an_assertion) {
    int count;
    insist(teff_range(space, 0, 100000), &count);
}

TEST(a_failed_assertion_has_its_message) {
    assert_dies("fail_an_assertion", "not this one", "the kernel 'insist'");
}

TEFF_FOR(poke, i, (int *, harmless), (int *, target)) {
    if (target)
        target[i] = 1;
}
TEFF_FOR(idle, i) {}

static void show_error(teff_status status, const char *message, void *context) {
    (void)context;
    printf("[%d] %s\n", (int)status, message);
}

FRESH_START(fault_and_go_on) {
    teff_set_error_handler(show_error, nullptr);
    idle(teff_range(space, 0, 1));
    poke(teff_range(space, 0, 1), nullptr, (int *)64); // NOLINT(performance-no-int-to-ptr)
    teff_fence(space);
    printf("later: %d\n", teff_alloc(space, "more", 8) == nullptr &&
                              idle(teff_range(space, 0, 1)) == TEFF_ERROR_DEVICE);
    printf("host: %d\n", idle(teff_range(teff_host_space(), 0, 9)) == TEFF_OK);
    teff_finalize();
}

TEST(a_gpu_fault_names_the_candidates_and_lasts) {
    if (on_host())
        skip();
    int status;
    const char *output = run_afresh("fault_and_go_on", &status);
    assert_contains(output, "'poke'");
    assert_contains(output, "later: 1\nhost: 1\n");
    assert_int_equal(status, 0);
}

typedef struct {
    int *never_followed;
    teff_int_2d inner;
} nest;
TEFF_FOR(take_nest, i, (int, first), (nest, nested)) {}

TEST(unreachable_arguments_are_named) {
    if (on_host())
        skip();
    static const int table[2] = {1, 2};
    int local, *own = zeroed(64);
    const teff_range once = teff_range(space, 0, 1);
    TEFF_SCOPED teff_int_2d on_cpu =
        teff_view_new(teff_int_2d, teff_host_space(), "on the cpu", (2, 2));
    assert_int_equal(poke(once, own + 16, nullptr), TEFF_OK);
    assert_int_equal(take_nest(once, 0, (nest){.never_followed = &local}), TEFF_OK);
    assert_error(poke(once, own, &local), "poke: the argument 'target' points to host memory");
    assert_error(poke(once, (int *)table, own), "'harmless'");
    assert_error(poke(once, own, scratch(8)), "'target'");
    assert_error(shift(teff_box(space, (0, 0), (2, 2)), on_cpu, 0), "the argument 'v'",
                 "on the cpu");
    assert_error(take_nest(once, 0, (nest){.inner = on_cpu}), "the argument 'nested'");
    assert_error(insist(teff_range(space, 0, 1, .result_in_space = true), &local),
                 "result_in_space");
}

TEST_MAIN(run_on_each_space, a_bad_index_is_named, a_failed_assertion_has_its_message,
          a_gpu_fault_names_the_candidates_and_lasts, unreachable_arguments_are_named)
