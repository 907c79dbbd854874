/* Mistakes that a CPU hides and the check space reports, each in a process of its own. */
#include "support.h"

#include <stdio.h>

static const char *report_of(const char *name) {
    if (!on_check())
        skip();
    int status;
    const char *output = run_afresh(name, &status);
    assert_int_not_equal(status, 0);
    return output;
}

static void assert_located(const char *output, const char *kernel) {
    assert_contains(output, kernel);
    assert_contains(output, "index");
    assert_contains(output, "test_check.c:");
}

TEFF_FOR(mark, i, (int *, x)) { x[i] = 1; }

FRESH_START(overrun) {
    mark(teff_range(space, 0, 101), teff_alloc(space, "short", 100 * sizeof(int)));
    teff_fence(space);
}

TEST(out_of_bounds) {
    const char *output = report_of("overrun");
    assert_contains(output, "writes 4 bytes out of bounds, at offset 400 of 'short'");
    assert_located(output, "mark");
    assert_contains(output, "index 100");
}

TEFF_FOR(mark_bytes, i, (char *, bytes)) { *(int *)(bytes + 4 * i + 1) = 1; }

FRESH_START(misalign) {
    mark_bytes(teff_range(space, 0, 1), teff_alloc(space, "bytes", 64));
    teff_fence(space);
}

TEST(misaligned) {
    const char *output = report_of("misalign");
    assert_contains(output, "misaligned");
    assert_located(output, "mark_bytes");
}

TEFF_FOR(follow, i, (int **, p)) { **p = 1; }

FRESH_START(use_freed) {
    int *gone = teff_alloc(space, "gone", sizeof *gone), **p = upload(&gone, sizeof gone);
    teff_free(space, gone);
    follow(teff_range(space, 0, 1), p);
    teff_fence(space);
}

TEST(use_after_free) {
    const char *output = report_of("use_freed");
    assert_contains(output, "'gone' after that was freed");
    assert_located(output, "follow");
}

FRESH_START(follow_to_the_host) {
    int *on_heap = scratch(sizeof *on_heap);
    follow(teff_range(space, 0, 1), upload(&on_heap, sizeof on_heap));
    teff_fence(space);
}

TEST(host_address_in_a_kernel) {
    const char *output = report_of("follow_to_the_host");
    assert_contains(output, "a host address");
    assert_located(output, "follow");
}

FRESH_START(touch_from_the_host) { printf("%d\n", *(int *)teff_alloc(space, "remote", 4)); }

TEST(space_memory_on_the_host) {
    assert_contains(report_of("touch_from_the_host"), "host code touched 'remote'");
}

TEFF_TEAM_FOR(diverge, team) {
    if (team->rank % 2)
        teff_team_barrier(team);
}
FRESH_START(skip_a_barrier) {
    diverge(teff_league(space, 1));
    teff_fence(space);
}
TEST(barrier_not_reached) {
    const char *output = report_of("skip_a_barrier");
    assert_contains(output, "not every thread reaches this barrier");
    assert_located(output, "diverge");
}

TEST(launches_wait_for_a_fence) {
    if (!on_check())
        skip();
    int *x = teff_alloc_with(space, "x", 4, (teff_alloc_options){.memory = TEFF_MEMORY_PINNED});
    mark(teff_range(space, 0, 1), x);
    assert_int_equal(*x, 0);
    teff_fence(space);
    assert_int_equal(*x, 1);
    teff_free(space, x);
}

TEST_MAIN(run_on_each_space, out_of_bounds, misaligned, use_after_free, host_address_in_a_kernel,
          space_memory_on_the_host, barrier_not_reached, launches_wait_for_a_fence)
