/* Instances, and the order of work within and between them. */
#include "support.h"
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

TEFF_FOR(advance, i, (uint64_t *, x), (uint64_t, by)) { x[i] = x[i] * 3 + by; }
TEFF_REDUCE(total, i, TEFF_SUM(uint64_t), sum, (const uint64_t *, x)) { *sum += x[i]; }

static bool is(const char *name) { return strcmp(teff_space_name(space), name) == 0; }
static uint64_t total_on(teff_space on, const uint64_t *x, int64_t n) {
    uint64_t sum = 0;
    total(teff_range(on, 0, n), &sum, x);
    return sum;
}

TEST(each_instance_keeps_its_order) {
    const int64_t n = SCALED(100000, 300);
    teff_space parts[3];
    uint64_t *x[3], expected[3] = {};
    teff_space_split(space, 3, parts);
    for (int k = 0; k < 3; k++)
        x[k] = teff_alloc(parts[k], "x", (size_t)n * sizeof **x);
    for (uint64_t round = 0; round < 60; round++) {
        advance(teff_range(parts[round % 3], 0, n), x[round % 3], round);
        expected[round % 3] = expected[round % 3] * 3 + round;
    }
    for (int k = 0; k < 3; k++) {
        assert_int_equal(total_on(parts[k], x[k], n), expected[k] * (uint64_t)n);
        assert_string_equal(teff_space_name(parts[k]), teff_space_name(space));
        teff_space_free(parts[k]);
        teff_free(space, x[k]);
    }
}

TEST(one_waits_for_another) {
    const int64_t n = SCALED(1000000, 300);
    uint64_t *x = zeroed((size_t)n * sizeof *x), expected = 0;
    teff_space parts[2];
    teff_space_split(space, 2, parts);
    const teff_space turns[] = {parts[0], parts[1], space};
    for (uint64_t round = 0; round < 30; round++) {
        advance(teff_range(turns[round % 3], 0, n), x, round);
        teff_space_wait(turns[(round + 1) % 3], turns[round % 3]);
        expected = expected * 3 + round;
    }
    assert_int_equal(total_on(parts[0], x, n), expected * (uint64_t)n);
    teff_space_free(parts[0]);
    teff_space_free(parts[1]);
}

/* Neither can end unless the other is running. */
TEFF_FOR(meet, i, (int *, arrived)) {
    teff_atomic_inc(arrived);
    while (teff_atomic_load(arrived) < 2) {
    }
}
TEST(instances_run_at_the_same_time) {
    if (is("serial") || on_check())
        skip();
    teff_space parts[2];
    int *arrived = upload(&(int){1}, sizeof(int));
    meet(teff_range(space, 0, 1), arrived); /* loading code may wait for the GPU */
    teff_copy(space, arrived, &(int){}, sizeof(int));
    teff_space_split(space, 2, parts);
    if (on_host() && teff_space_concurrency(space) > 1)
        assert_int_equal(teff_space_concurrency(parts[0]) + teff_space_concurrency(parts[1]),
                         teff_space_concurrency(space));
    meet(teff_range(parts[0], 0, 1), arrived);
    meet(teff_range(parts[1], 0, 1), arrived);
    teff_space_free(parts[0]);
    teff_space_free(parts[1]);
    assert_int_equal(READ(arrived), 2);
}

TEST(copies_without_waiting) {
    teff_space part;
    teff_space_split(space, 1, &part);
    TEFF_SCOPED const teff_int64_2d pinned =
        teff_view_new(teff_int64_2d, space, "pinned", (4, 5), .memory = TEFF_MEMORY_PINNED);
    TEFF_SCOPED const teff_int64_2d rows =
        teff_view_new(teff_int64_2d, part, "rows", (4, 5), .layout = TEFF_ROW_MAJOR);
    TEFF_AT(pinned, 1, 2) = 10;
    teff_view_copy_async(part, rows, pinned);
    advance(teff_range(part, 0, 20), (uint64_t *)rows.data, 1);
    teff_copy_async(part, pinned.data, rows.data, sizeof(int64_t[20]));
    teff_fence(part);
    assert_int_equal(pinned.data[7], 31);
    assert_int_equal(pinned.data[8], 1);
    assert_error(teff_copy_async(part, rows.data, rows.data + 1, 16), "overlap");
    teff_space_free(part);
}

TEFF_FOR(tally, i, (teff_tokens, pool), (teff_int_1d_sum, s)) {
    const int token = teff_token_acquire(pool);
    teff_scatter_update(s, token < pool.size, i % 4);
    teff_token_release(pool, token);
}
static void *work_on(void *part) {
    TEFF_SCOPED const teff_int_1d bins = teff_view_new(teff_int_1d, part, "bins", (4));
    TEFF_SCOPED const teff_int_1d_sum s = teff_scatter_new(teff_int_1d_sum, bins);
    for (int round = 0; round < 10; round++) {
        tally(teff_range(part, 0, 400), teff_tokens_global(part), s);
        teff_scatter_contribute(s);
    }
    return teff_view_get(bins, 3) == 1000 ? part : nullptr;
}
TEST(a_thread_for_each_instance) {
    teff_space parts[4];
    pthread_t threads[4];
    teff_space_split(space, 4, parts);
    for (int k = 0; k < 4; k++)
        assert_int_equal(pthread_create(&threads[k], nullptr, work_on, parts[k]), 0);
    for (int k = 0; k < 4; k++) {
        void *right;
        pthread_join(threads[k], &right);
        assert_non_null(right);
        teff_space_free(parts[k]);
    }
}

TEST(misuse_is_reported) {
    teff_space part;
    assert_error(teff_space_split(space, 0, &part), "count", "not 0");
    teff_space_split(space, 1, &part);
    teff_space_free(part);
    if (part != space)
        assert_error(teff_fence(part), "teff_space_free");
    if (!is("cuda"))
        assert_error(teff_cuda_stream(space), "no CUDA stream");
}

TEST(streams_pass_both_ways) {
    if (!is("cuda"))
        skip();
    void *const driver = dlopen("libcuda.so.1", RTLD_NOW);
    assert_non_null(driver);
    int (*create)(struct CUstream_st **, unsigned) = dlsym(driver, "cuStreamCreate");
    int (*set)(void *, unsigned char, size_t, struct CUstream_st *) =
        dlsym(driver, "cuMemsetD8Async");
    int (*destroy)(struct CUstream_st *) = dlsym(driver, "cuStreamDestroy_v2");
    uint64_t *x = zeroed(8000);
    struct CUstream_st *own;
    assert_int_equal(create(&own, 1), 0);
    const teff_space both[] = {teff_cuda_wrap(own), space};
    assert_ptr_equal(teff_cuda_stream(both[0]), own);
    for (int k = 0; k < 2; k++) {
        assert_int_equal(set(x, 1, 8000, teff_cuda_stream(both[k])), 0);
        advance(teff_range(both[k], 0, 1000), x, 0);
        assert_int_equal(total_on(both[k], x, 1000), 0x0303030303030303U * 1000);
    }
    teff_space_free(both[0]);
    assert_int_equal(destroy(own), 0);
}

TEST_MAIN(run_on_each_space, each_instance_keeps_its_order, one_waits_for_another,
          instances_run_at_the_same_time, copies_without_waiting, a_thread_for_each_instance,
          misuse_is_reported, streams_pass_both_ways)
