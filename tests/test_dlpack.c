/* Views to and from DLPack. */
#include "support.h"
#include <teff/dlpack.h>

TEST(a_slice_makes_the_round_trip_in_place) {
    teff_double_2d u = teff_view_new(teff_double_2d, space, "u", (4, 6), .begin = {-1, 0},
                                     .memory = on_check() ? TEFF_MEMORY_PINNED : TEFF_MEMORY_SPACE);
    const teff_double_2d part =
        teff_view_slice(teff_double_2d, u, TEFF_ALL, teff_span_by(5, -1, -2));
    teff_view_set(u, 7.0, 0, 3);
    DLManagedTensor *const tensor = teff_view_to_dlpack(part);
    const DLTensor t = tensor->dl_tensor;
    assert_true(t.data == part.data && t.shape[1] == 3 && t.strides[1] == part.dim[1].stride &&
                t.dtype.code == kDLFloat && t.dtype.bits == 64);
    assert_int_equal(t.device.device_type, on_host() || on_check() ? kDLCPU : kDLCUDA);
    assert_error(teff_view_from_dlpack(teff_int64_2d, space, tensor), "type code 2", "code 0");
    assert_error(teff_view_from_dlpack(teff_double_1d, space, tensor), "rank 2", "rank 1");
    teff_double_2d back = teff_view_from_dlpack(teff_double_2d, space, tensor);
    assert_true(back.data == part.data && teff_view_get(back, 1, 1) == 7 &&
                teff_view_use_count(u) == 2);
    teff_view_release(&back);
    assert_int_equal(teff_view_use_count(u), 1);
    teff_view_release(&u);
}

static void count_deletion(DLManagedTensor *tensor) { ++*(int *)tensor->manager_ctx; }

TEST(a_foreign_tensor_is_deleted_once) {
    int data[] = {0, 1, 2, 3, 4, 5, 6}, deletions = 0;
    DLManagedTensor tensor = {
        {data, {kDLCPU, 0}, 2, {kDLInt, 32, 1}, (int64_t[]){2, 3}, nullptr, 4},
        &deletions,
        count_deletion};
    teff_int_2d view = teff_view_from_dlpack(teff_int_2d, space, &tensor),
                again = teff_view_retain(view);
    assert_true(TEFF_AT(view, 1, 0) == 4 && teff_space_is_host(teff_view_space(view)));
    teff_view_release(&view);
    assert_int_equal(deletions, 0);
    teff_view_release(&again);
    tensor.dl_tensor.strides = (int64_t[]){0, 0};
    view = teff_view_from_dlpack(teff_int_2d, space, &tensor);
    assert_int_equal(TEFF_AT(view, 1, 2), 1);
    teff_view_release(&view);
    tensor.dl_tensor.byte_offset = 1;
    assert_error(teff_view_from_dlpack(teff_int_2d, space, &tensor), "not aligned");
    tensor.dl_tensor.byte_offset = 0;
    tensor.dl_tensor.device.device_type = kDLMetal;
    assert_error(teff_view_from_dlpack(teff_int_2d, space, &tensor), "device type 8");
    assert_int_equal(deletions, 2);
}

TEST_MAIN(run_on_each_space, a_slice_makes_the_round_trip_in_place,
          a_foreign_tensor_is_deleted_once)
