#include "support.h"

#include <pthread.h>
#include <sched.h>

TEFF_FOR(number, i, (unsigned char *, bytes)) { bytes[i] = (unsigned char)(i % 251 + 1); }
TEFF_REDUCE(count_set, i, TEFF_SUM(int64_t), count, (const unsigned char *, bytes)) {
    *count += bytes[i] != 0;
}

TEST(memory_is_zeroed_and_aligned_even_when_reused) {
    const int64_t sizes[] = {0, 1, 63, 4097, 300001, 3 << 20, (32 << 20) + 5};
    for (teff_memory memory = TEFF_MEMORY_SPACE; memory <= TEFF_MEMORY_MANAGED; memory++)
        for (int k = 0; k < 3 * LENGTH(sizes); k++) {
            const int64_t n = sizes[k / 3];
            if ((memory == TEFF_MEMORY_MANAGED || on_check()) && n > 1 << 20)
                break;
            teff_space user = memory == TEFF_MEMORY_HOST ? teff_host_space() : space;
            unsigned char *p =
                teff_alloc_with(space, "p", (size_t)n,
                                (teff_alloc_options){.memory = memory, .unpooled = k % 3 == 2});
            assert_true(p && (uintptr_t)p % 64 == 0);
            int64_t set;
            count_set(teff_range(user, 0, n), &set, p);
            assert_int_equal(set, 0);
            number(teff_range(user, 0, n), p);
            teff_fence(user);
            if (memory != TEFF_MEMORY_SPACE && n)
                assert_int_equal(p[n - 1], (n - 1) % 251 + 1);
            teff_free(space, p);
        }
}

TEST(copies_may_overlap) {
    enum { N = 1000003 };
    unsigned char *p = zeroed(N);
    number(teff_range(space, 0, N), p);
    unsigned char *expected = download(p, N);
    teff_copy(space, p + 1000, p, N - 1000);
    memmove(expected + 1000, expected, N - 1000);
    teff_copy(space, p, p + 7, N - 7);
    memmove(expected, expected + 7, N - 7);
    assert_memory_equal(download(p, N), expected, N);
}

static void assert_round_trip(size_t bytes) {
    unsigned char *const far = zeroed(bytes + 2), *const sent = scratch(bytes),
                         *const back = scratch(bytes + 2);
    for (size_t k = 0; k < bytes; k++)
        sent[k] = (unsigned char)(mix(k / 1000) + k);
    number(teff_range(space, 0, 1000), far);
    teff_copy(space, far + 1, sent, bytes);
    teff_copy(space, back, far, bytes + 1);
    assert_true(back[0] == 1 && READ(far + bytes + 1) == 0 && back[bytes + 1] == 0);
    assert_true(!memcmp(back + 1, sent, bytes));
}

TEST(large_copies_arrive_whole) {
    assert_round_trip(4 << 20);
    assert_round_trip((4 << 20) + 259);
    assert_round_trip((21 << 20) + 77);
}

TEFF_FOR(TEFF_HOST_ONLY(hold_the_pool), i, (int *, state)) {
    __atomic_store_n(state, 1, __ATOMIC_RELAXED);
    while (__atomic_load_n(state, __ATOMIC_RELAXED) == 1)
        sched_yield();
}

static void *hold(void *state) {
    hold_the_pool(teff_range(teff_host_space(), 0, 1), state);
    return nullptr;
}

TEST(a_copy_to_a_gpu_does_not_wait_for_the_hosts_kernels) {
    if (on_host())
        skip();
    enum { BYTES = 5 << 20 };
    unsigned char *const far = zeroed(BYTES), *const near = scratch(BYTES);
    near[BYTES - 1] = 7;
    int progress = 0;
    pthread_t holder;
    assert_int_equal(pthread_create(&holder, nullptr, hold, &progress), 0);
    while (!__atomic_load_n(&progress, __ATOMIC_RELAXED))
        sched_yield();
    teff_copy(space, far, near, BYTES);
    __atomic_store_n(&progress, 2, __ATOMIC_RELAXED);
    pthread_join(holder, nullptr);
    assert_int_equal(READ(far + BYTES - 1), 7);
}

TEST(any_space_can_copy_another_spaces_memory) {
    unsigned char *p = zeroed(4), got[4];
    number(teff_range(space, 0, 4), p);
    teff_copy(teff_get_space("serial"), got, p, 4);
    assert_memory_equal(got, "\1\2\3\4", 4);
}

TEST(freeing_waits_for_launched_work) {
    for (int round = 0; round < SCALED(20, 2); round++) {
        unsigned char *p = teff_alloc(space, "doomed", 1 << 20);
        number(teff_range(space, 0, 1 << 20), p);
        teff_free(space, p);
        int64_t set;
        count_set(teff_range(space, 0, 1 << 20), &set, zeroed(1 << 20));
        assert_int_equal(set, 0);
    }
}

TEST(impossible_allocations_are_refused) {
    const int negative = -8;
    assert_error(teff_alloc(space, "minus", negative * sizeof(double)), "'minus'",
                 "negative (-64)");
    assert_error(teff_alloc_array(space, "product", (size_t)1 << 62, 8), "'product'", "overflow");
    assert_error(teff_alloc(space, "vast", (size_t)1 << 46), "'vast'", "70368744177664 bytes");
    assert_int_equal(last_status, TEFF_ERROR_MEMORY);
    assert_non_null(zeroed(8));
}

TEST(bad_frees_are_refused) {
    char *p = teff_alloc(space, "once", 100), local;
    assert_error(teff_free(space, p + 4), "4 bytes into 'once'");
    assert_int_equal(teff_free(space, p), TEFF_OK);
    assert_error(teff_free(space, p), "'once'", "already freed");
    assert_error(teff_free(space, &local), "did not come from teff_alloc");
    assert_int_equal(teff_free(space, nullptr), TEFF_OK);
}

TEST(bad_copies_are_refused) {
    char *p = zeroed(8), bytes[16] = "untouched";
    assert_error(teff_copy(space, bytes, p + 1, 8), "overrun the source 'test data'");
    assert_error(teff_copy(space, p, bytes, 9), "overrun the destination");
    assert_error(teff_copy(space, nullptr, bytes, 1), "NULL");
    assert_string_equal(bytes, "untouched");
    assert_int_equal(READ(p), 0);
}

TEST_MAIN(run_on_each_space, memory_is_zeroed_and_aligned_even_when_reused, copies_may_overlap,
          large_copies_arrive_whole, a_copy_to_a_gpu_does_not_wait_for_the_hosts_kernels,
          any_space_can_copy_another_spaces_memory, freeing_waits_for_launched_work,
          impossible_allocations_are_refused, bad_frees_are_refused, bad_copies_are_refused)
