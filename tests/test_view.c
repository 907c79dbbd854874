#include "support.h"

#include <stdio.h>

typedef struct {
    double x, y, z;
} point;
TEFF_VIEW_TYPE(points, point, 1);
TEFF_VIEW_TYPE(shorts_8d, short, 8);

TEFF_FOR(number, (i, j), (teff_int_2d, v)) { TEFF_AT(v, i, j) = (int)(100 * i + j); }
TEFF_REDUCE(sum_of, (i, j), TEFF_SUM(int), sum, (teff_int_2d_const, v)) {
    *sum += TEFF_AT(v, i, j);
}

TEST(layouts_set_the_strides) {
    const teff_view_options options[] = {
        {.layout = TEFF_ROW_MAJOR}, {.layout = TEFF_COLUMN_MAJOR}, {.stride = {2, 7}}, {0}};
    const int64_t strides[][2] = {{4, 1}, {1, 3}, {2, 7}, {on_host() ? 4 : 1, on_host() ? 1 : 3}};
    for (int k = 0; k < LENGTH(options); k++) {
        TEFF_SCOPED teff_int_2d v = teff_view_new(
            teff_int_2d, space, "grid", (3, 4), .begin = {-1, 10}, .layout = options[k].layout,
            .stride = {options[k].stride[0], options[k].stride[1]});
        assert_true(v.dim[0].stride == strides[k][0] && v.dim[1].stride == strides[k][1]);
        assert_int_equal(teff_box_of(v).order,
                         strides[k][0] < strides[k][1] ? TEFF_COLUMN_MAJOR : TEFF_ROW_MAJOR);
        assert_string_equal(teff_view_label(v), "grid");
        assert_int_equal(teff_view_count(v), 12);
        int sum = -1;
        sum_of(teff_box_of(v), &sum, v.as_const);
        assert_int_equal(sum, 0);
        number(teff_box_of(v), v);
        assert_int_equal(READ(v.data), -90);
        assert_int_equal(READ(v.data + 2 * strides[k][0] + 3 * strides[k][1]), 113);
        sum_of(teff_interior_of(v, 1), &sum, v.as_const);
        assert_int_equal(sum, 11 + 12);
    }
}

TEFF_FOR(touch_extremes, i, (teff_double_0d, scalar), (shorts_8d, deep), (points, p)) {
    int64_t k = 0;
    TEFF_AT(p, k++).y += TEFF_AT(scalar);
    TEFF_AT(deep, 1, 0, 1, 0, 1, 0, 1, k) = 77;
    TEFF_AT(scalar) = (double)k;
}

TEST(ranks_zero_and_eight_and_struct_elements) {
    TEFF_SCOPED teff_double_0d scalar = teff_view_new(teff_double_0d, space, "scalar", ());
    TEFF_SCOPED shorts_8d deep =
        teff_view_new(shorts_8d, space, "deep", (2, 2, 2, 2, 2, 2, 2, 2), .layout = TEFF_ROW_MAJOR);
    TEFF_SCOPED points p = teff_view_new(points, space, "points", (1000));
    teff_view_set(scalar, 2.5);
    teff_view_fill(p, {1, 2, 3});
    touch_extremes(teff_range(space, 0, 1), scalar, deep, p);
    assert_true(teff_view_get(scalar) == 1);
    assert_int_equal(READ(deep.data + 0xab), 77);
    assert_true(teff_view_get(p, 0).y == 4.5 && teff_view_get(p.as_const, 999).z == 3);
    assert_int_equal(teff_range_of(p).end, 1000);
}

TEST(wrapped_memory_stays_the_callers) {
    int *memory = upload((int[]){1, 2, 3, 4, 5, 6}, 6 * sizeof(int)), local[6] = {};
    teff_int_2d v = teff_view_wrap(teff_int_2d, space, memory, (2, 3), .layout = TEFF_ROW_MAJOR,
                                   .begin = {1, 1});
    teff_int_2d on_stack =
        teff_view_wrap(teff_int_2d, teff_host_space(), local, (2, 3), .layout = TEFF_COLUMN_MAJOR);
    assert_int_equal(teff_view_get(v, 2, 1), 4);
    assert_int_equal(teff_view_use_count(v), 0);
    teff_view_copy(on_stack, v);
    assert_memory_equal(local, ((int[]){1, 4, 2, 5, 3, 6}), sizeof local);
    teff_view_release(&v);
    assert_null(v.data);
    assert_int_equal(READ(memory + 5), 6);
    assert_error(teff_view_wrap(teff_int_1d, space, memory + 1, (6)), "overrun 'test data'");
    assert_error(teff_view_wrap(teff_int_1d, space, nullptr, (6)), "NULL");
}

TEST(bad_shapes_are_refused) {
    teff_int_2d v;
    assert_error(v = teff_view_new(teff_int_2d, space, "minus", (3, -4)), "'minus'",
                 "negative extent, -4", "dimension 1");
    assert_null(v.data);
    assert_error(teff_view_new(teff_int_2d, space, "huge", (1L << 32, 1L << 32)), "'huge'",
                 "overflow");
    assert_error(teff_view_new(teff_int_1d, space, "far", (2), .begin = {INT64_MAX}), "'far'",
                 "overflow");
    assert_error(teff_view_new(teff_int_2d, space, "flat", (2, 2), .stride = {1, 0}), "'flat'",
                 "positive stride");
    assert_error(teff_view_new(teff_int_1d, space, "vast", (1L << 44)), "'vast'", "does not have");
    assert_error(teff_view_fill(v, 1), "null");
    assert_error(number(teff_box_of(v), v), "number", "NULL");
}

TEFF_REDUCE(sum_rows, i, TEFF_SUM(int), sum, (teff_int_2d_const, v)) {
    const teff_int_1d_const row = teff_view_slice(teff_int_1d_const, v, i, teff_span_by(1, 6, 2));
    for (int64_t j = 0; j < row.dim[0].extent; j++)
        *sum += TEFF_AT(row, j);
}

TEST(slices_borrow_and_work_in_kernels) {
    teff_int_2d v = teff_view_new(teff_int_2d, space, "parent", (4, 6), .begin = {2, 0});
    number(teff_box_of(v), v);
    int sum;
    sum_rows(teff_range(space, 2, 6), &sum, v.as_const);
    assert_int_equal(sum, 3 * 1400 + 4 * 9);
    teff_int_1d column = teff_view_slice(teff_int_1d, v, TEFF_ALL, 5);
    TEFF_SCOPED teff_int_1d kept = teff_view_retain(column);
    assert_int_equal(teff_view_use_count(v), 2);
    teff_view_release(&column);
    teff_view_release(&v);
    assert_int_equal(teff_view_use_count(kept), 1);
    assert_int_equal(teff_view_get(kept, 2), 205);
    assert_string_equal(teff_view_label(kept), "parent");
}

TEST(bad_slices_and_indices_are_refused) {
    TEFF_SCOPED teff_int_1d v = teff_view_new(teff_int_1d, space, "line", (10), .begin = {-2});
    teff_int_1d s;
    assert_error(s = teff_view_slice(teff_int_1d, v, teff_span(0, 9)), "test_view.c:", "[0, 9)",
                 "'line'", "[-2, 8), extent 10");
    assert_null(s.data);
    assert_error(teff_view_slice(teff_int_1d, v, teff_span(3, 2)), "[3, 2)");
    assert_error(teff_view_slice(teff_int_1d, v, teff_span(-3, 2)), "[-3, 2)");
    assert_error(teff_view_slice(teff_int_1d, v, teff_span_by(0, 2, 0)), "step 0");
    assert_error(teff_view_slice(teff_int_0d, v, 8), "index 8");
    assert_error(teff_view_set(v, 1, -3), "teff_view_set", "index -3");
    assert_error(teff_view_get(v, 8), "teff_view_get", "index 8");
    assert_error(teff_view_as(teff_int_2d, teff_view_erase(v)), "'line' has rank 1");
    s = teff_view_slice(teff_int_1d, v, teff_span(8, 8));
    assert_int_equal(teff_view_count(s), 0);
    assert_int_equal(teff_view_copy(s, teff_view_slice(teff_int_1d, v, teff_span(0, 0))), TEFF_OK);
}

TEST(mirrors_alias_when_they_can) {
    for (teff_memory memory = TEFF_MEMORY_SPACE; memory <= TEFF_MEMORY_MANAGED; memory++) {
        TEFF_SCOPED teff_int_2d v =
            teff_view_new(teff_int_2d, space, "v", (30, 40), .begin = {1, 1}, .memory = memory);
        number(teff_box_of(v), v);
        TEFF_SCOPED teff_int_2d host = teff_view_mirror_copy(teff_host_space(), v);
        assert_int_equal(host.data == v.data, on_host() || memory != TEFF_MEMORY_SPACE);
        assert_int_equal(TEFF_AT(host, 30, 40), 3040);
        TEFF_AT(host, 1, 2) = -1;
        TEFF_SCOPED teff_int_2d_const back = teff_view_mirror_copy(space, host.as_const);
        assert_int_equal(back.data == host.data, on_host() || memory >= TEFF_MEMORY_PINNED);
        assert_int_equal(teff_view_get(back, 1, 2), -1);
    }
}

TEST(resizing_keeps_contents) {
    TEFF_SCOPED teff_int_2d v = teff_view_new(teff_int_2d, space, "growing", (3, 5),
                                              .begin = {1, 0}, .layout = TEFF_COLUMN_MAJOR);
    number(teff_box_of(v), v);
    TEFF_SCOPED teff_int_2d old = teff_view_retain(v);
    assert_error(teff_view_resize(&v, (-1, 2)), "'growing'", "negative");
    assert_ptr_equal(v.data, old.data);
    teff_view_resize(&v, (6, 2));
    assert_memory_equal(download(v.data, 12 * sizeof(int)),
                        ((int[]){100, 200, 300, 0, 0, 0, 101, 201, 301, 0, 0, 0}),
                        12 * sizeof(int));
    assert_string_equal(teff_view_label(v), "growing");
    assert_int_equal(teff_view_use_count(old), 1);
    assert_int_equal(teff_view_get(old, 3, 4), 304);
    teff_view_resize(&v, (0, 2));
    teff_view_resize(&v, (1, 1));
    assert_int_equal(teff_view_get(v, 1, 0), 0);
}

TEST(dual_views_copy_only_what_changed) {
    teff_int_2d_dual d = teff_dual_new(teff_int_2d_dual, space, "dual", (4, 5));
    assert_int_equal(d.host.data == d.device.data, on_host());
    number(teff_box_of(d.device), d.device);
    teff_dual_modify(&d, TEFF_DEVICE_SIDE);
    assert_true(teff_dual_needs_sync(&d, TEFF_HOST_SIDE) &&
                !teff_dual_needs_sync(&d, TEFF_DEVICE_SIDE));
    assert_error(teff_dual_modify(&d, TEFF_HOST_SIDE), "'dual'", "teff_dual_sync");
    teff_dual_sync(&d, TEFF_DEVICE_SIDE);
    teff_dual_sync(&d, TEFF_HOST_SIDE);
    assert_int_equal(TEFF_AT(d.host, 3, 4), 304);
    TEFF_AT(d.host, 0, 0) = 9;
    teff_dual_sync(&d, TEFF_DEVICE_SIDE);
    assert_int_equal(teff_view_get(d.device, 0, 0), on_host() ? 9 : 0);
    teff_dual_modify(&d, TEFF_HOST_SIDE);
    teff_dual_sync(&d, TEFF_DEVICE_SIDE);
    assert_int_equal(teff_view_get(d.device, 0, 0), 9);
    teff_dual_release(&d);
    assert_true(!d.host.data && !d.device.data);
}

TEST(a_view_can_be_released_while_a_kernel_uses_it) {
    for (int round = 0, sum; round < 10; round++) {
        teff_int_2d doomed = teff_view_new(teff_int_2d, space, "doomed", (500, 500));
        number(teff_box_of(doomed), doomed);
        teff_view_release(&doomed);
        TEFF_SCOPED teff_int_2d fresh = teff_view_new(teff_int_2d, space, "fresh", (500, 500));
        sum_of(teff_box_of(fresh), &sum, fresh.as_const);
        assert_int_equal(sum, 0);
    }
}

FRESH_START(outlive_teff) {
    teff_int_1d late = teff_view_new(teff_int_1d, space, "late view", (3));
    teff_shared handle = teff_shared_alloc(space, "late handle", 8);
    teff_finalize();
    teff_view_release(&late);
    teff_init(nullptr, nullptr);
    teff_shared_release(&handle);
    puts("survived");
}

TEST(releasing_after_finalize_is_safe) {
    int status;
    const char *output = run_afresh("outlive_teff", &status);
    assert_contains(output, "'late view' (12 bytes");
    assert_contains(output, "'late handle' (8 bytes");
    assert_contains(output, "survived");
    assert_int_equal(status, 0);
}

TEST_MAIN(run_on_each_space, layouts_set_the_strides, ranks_zero_and_eight_and_struct_elements,
          wrapped_memory_stays_the_callers, bad_shapes_are_refused,
          slices_borrow_and_work_in_kernels, bad_slices_and_indices_are_refused,
          mirrors_alias_when_they_can, resizing_keeps_contents, dual_views_copy_only_what_changed,
          a_view_can_be_released_while_a_kernel_uses_it, releasing_after_finalize_is_safe)
