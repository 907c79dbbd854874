/* Launches from several threads, from kernels and from forked children. */
#include "support.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>

TEFF_REDUCE(scaled_sum, i, TEFF_SUM(int64_t), sum, (int64_t, scale)) { *sum += scale * i; }
TEFF_SCAN(scaled_scan, i, TEFF_SUM(int64_t), sum, final, (int64_t, scale), (int64_t *, out)) {
    *sum += scale * i;
    if (final)
        out[i] = *sum;
}

static bool sums_are_right(teff_space on, int64_t n, int64_t scale) {
    int64_t sum, total, middle, *out = teff_alloc(on, "out", (size_t)n * sizeof *out);
    scaled_sum(teff_range(on, 0, n), &sum, scale);
    scaled_scan(teff_range(on, 0, n), &total, scale, out);
    teff_copy(on, &middle, out + n / 2, sizeof middle);
    teff_free(on, out);
    return sum == scale * n * (n - 1) / 2 && total == sum &&
           middle == scale * (n / 2) * (n / 2 + 1) / 2;
}

static void *call_often(void *argument) {
    int64_t *scale = argument;
    for (int64_t round = 1; round <= 60 && *scale; round++)
        if (!sums_are_right(space, round * round * 7, *scale))
            *scale = 0;
    return nullptr;
}

TEST(several_threads_share_a_space) {
    pthread_t threads[4];
    int64_t scales[4] = {1, 2, 3, 4};
    for (int k = 0; k < 4; k++)
        assert_int_equal(pthread_create(&threads[k], nullptr, call_often, &scales[k]), 0);
    for (int k = 0; k < 4; k++)
        pthread_join(threads[k], nullptr);
    assert_memory_equal(scales, ((int64_t[]){1, 2, 3, 4}), sizeof scales);
}

TEFF_REDUCE(TEFF_HOST_ONLY(launch_inside), i, TEFF_SUM(int), right, (teff_space, inner)) {
    *right += sums_are_right(inner, 100 + 50 * i, i);
}

TEST(a_host_kernel_can_launch) {
    int right;
    launch_inside(teff_range(teff_get_space("threads"), 0, 40), &right, space);
    assert_int_equal(right, 40);
    launch_inside(teff_range(teff_get_space("serial"), 0, 5), &right, space);
    assert_int_equal(right, 5);
}

static void launch_on_threads(void) {
    printf("right: %d", sums_are_right(teff_get_space("threads"), 100000, 3));
}
static void launch_on_space(void) { printf("right: %d", sums_are_right(space, 100000, 3)); }

TEST(a_forked_child_can_use_the_host) {
    int status;
    assert_true(sums_are_right(teff_get_space("threads"), 100000, 1) &&
                sums_are_right(space, 100000, 1));
    assert_string_equal(run_in_child(launch_on_threads, &status), "right: 1");
    assert_contains(run_in_child(launch_on_space, &status),
                    on_host() ? "right: 1" : "forked child");
    assert_true(sums_are_right(space, 100000, 2));
}

TEST(forking_while_another_thread_launches) {
    pthread_t thread;
    int64_t scale = 5;
    assert_int_equal(pthread_create(&thread, nullptr, call_often, &scale), 0);
    for (int round = 0, status; round < 5; round++)
        assert_string_equal(run_in_child(launch_on_threads, &status), "right: 1");
    pthread_join(thread, nullptr);
    assert_int_equal(scale, 5);
}

TEST_MAIN(run_on_each_space, several_threads_share_a_space, a_host_kernel_can_launch,
          a_forked_child_can_use_the_host, forking_while_another_thread_launches)
