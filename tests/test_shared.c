#include "support.h"

#include <stdio.h>

typedef struct {
    char text[64];
} note;
TEFF_VIEW_TYPE(handle_0d, teff_shared, 0);

static int deleted;

static void free_in_space(void *pointer, void *context) {
    __atomic_fetch_add(&deleted, 1, __ATOMIC_RELAXED);
    teff_free(context, pointer);
}

static teff_shared make_note(teff_memory memory) {
    return teff_shared_make(
        teff_alloc_with(space, "note", sizeof(note), (teff_alloc_options){.memory = memory}),
        free_in_space, space);
}

static const teff_memory kinds[] = {TEFF_MEMORY_SPACE, TEFF_MEMORY_PINNED, TEFF_MEMORY_MANAGED};

TEFF_FOR(write_note, i, (teff_shared, handle), (bool, aloud)) {
    note *n = handle.pointer;
    strncpy(n->text, "written by a kernel", sizeof n->text);
    if (aloud)
        printf("%s at %ld\n", n->text, i);
}

TEST(a_kernel_follows_a_handle) {
    for (int k = 0; k < LENGTH(kinds); k++) {
        deleted = 0;
        {
            TEFF_SCOPED teff_shared handle = make_note(kinds[k]);
            write_note(teff_range(space, 0, 1), handle, false);
            assert_string_equal(download(handle.pointer, sizeof(note)), "written by a kernel");
            assert_int_equal(teff_shared_use_count(handle), 1);
            assert_int_equal(deleted, 0);
        }
        assert_int_equal(deleted, 1);
    }
}

FRESH_START(speak) {
    TEFF_SCOPED teff_shared handle = teff_shared_alloc(space, "note", sizeof(note));
    write_note(teff_range(space, 5, 6), handle, true);
    teff_fence(space);
}

TEST(a_kernel_prints) {
    int status;
    assert_string_equal(run_afresh("speak", &status), "written by a kernel at 5\n");
}

TEFF_REDUCE(juggle, i, TEFF_SUM(int), wrong, (teff_shared, given), (bool, counts)) {
    void *const pointer = given.pointer;
    teff_shared empty = {}, copy = teff_shared_copy(given), moved = teff_shared_move(&copy);
    *wrong += !teff_shared_is_null(empty) || !teff_shared_is_null(copy) || moved.pointer != pointer;
    teff_shared_assign(&empty, moved);
    teff_shared_assign(&empty, empty);
    *wrong += empty.pointer != pointer ||
              (counts ? teff_shared_use_count(empty) < 3 : teff_shared_use_count(empty) != 0);
    teff_shared_assign(&moved, copy);
    teff_shared_release(&empty);
    *wrong += !teff_shared_is_null(moved) || !teff_shared_is_null(empty) ||
              teff_shared_use_count(empty) != 0;
    /* The argument is borrowed, so neither of these takes the caller's count. */
    TEFF_SCOPED teff_shared taken = i % 2 ? teff_shared_move(&given) : empty;
    teff_shared_release(&given);
}

TEST(kernels_copy_move_and_assign) {
    deleted = 0;
    teff_shared handle = make_note(TEFF_MEMORY_SPACE);
    int wrong = -1;
    juggle(teff_range(space, 0, 20000), &wrong, handle, on_host());
    assert_int_equal(wrong, 0);
    assert_int_equal(teff_shared_use_count(handle), 1);
    teff_shared_release(&handle);
    teff_shared_release(&handle);
    assert_int_equal(deleted, 1);
}

TEFF_FOR(store, i, (handle_0d, slot), (teff_shared, handle)) {
    teff_shared_assign(&TEFF_AT(slot), handle);
}

#define assert_counts(first, second)                         \
    do {                                                     \
        teff_fence(space);                                   \
        assert_int_equal(teff_shared_use_count(f1), first);  \
        assert_int_equal(teff_shared_use_count(f2), second); \
    } while (0)

TEST(only_the_host_counts) {
    const int counted = on_host() ? 2 : 1;
    const teff_range once = teff_range(space, 0, 1);
    for (int k = 0; k < LENGTH(kinds); k++) {
        TEFF_SCOPED teff_shared f1 = make_note(kinds[k]);
        TEFF_SCOPED teff_shared f2 = make_note(kinds[k]);
        void *raw = teff_alloc_with(space, "raw", sizeof(teff_shared),
                                    (teff_alloc_options){.memory = kinds[k]});
        const handle_0d slot = teff_view_wrap(handle_0d, space, raw, ());
        TEFF_SCOPED handle_0d host = teff_view_mirror(teff_host_space(), slot);

        store(once, slot, f1);
        assert_counts(counted, 1);
        teff_view_copy(host, slot);
        assert_counts(counted, 1);
        assert_ptr_equal(TEFF_AT(host).pointer, f1.pointer);
        teff_shared_assign(&TEFF_AT(host), f2);
        assert_counts(1, 2);
        teff_view_copy(slot, host);
        assert_counts(1, 2);
        teff_shared_release(&TEFF_AT(host));
        teff_view_copy(slot, host);
        assert_counts(1, 1);

        store(once, slot, f1);
        assert_counts(counted, 1);
        store(once, slot, f2);
        assert_counts(1, counted);
        store(once, slot, (teff_shared){});
        assert_counts(1, 1);
        teff_free(space, raw);
    }
}

TEFF_FOR(drop, i, (teff_shared *, handles)) { teff_shared_release(&handles[i]); }

TEST(the_last_release_may_be_in_a_kernel) {
    deleted = 0;
    teff_shared handles[100] = {make_note(TEFF_MEMORY_SPACE)};
    for (int k = 1; k < LENGTH(handles); k++)
        handles[k] = teff_shared_copy(handles[0]);
    drop(teff_range(teff_host_space(), 0, LENGTH(handles)), handles);
    assert_int_equal(deleted, 1);
}

TEST(the_deleter_is_optional) {
    int local = 0;
    TEFF_SCOPED teff_shared handle = teff_shared_make(&local, nullptr, nullptr);
    assert_int_equal(teff_shared_use_count(handle), 1);
    assert_true(teff_shared_is_null(teff_shared_make(nullptr, free_in_space, space)));
}

TEST_MAIN(run_on_each_space, a_kernel_follows_a_handle, a_kernel_prints,
          kernels_copy_move_and_assign, only_the_host_counts, the_last_release_may_be_in_a_kernel,
          the_deleter_is_optional)
