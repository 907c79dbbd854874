#include "core/owner.h"
#include "view/view.h"
#include <stdlib.h>
#include <string.h>
#include <teff/dlpack.h>

enum { BOOL_CODE = 6 }; /* kDLBool, from DLPack 0.8 */

/* `bits` is 0 for a type that DLPack lacks. */
static DLDataType data_type(teff_type type) {
#define INTEGER(c, tag, T, W, lowest, highest) {(lowest) ? kDLInt : kDLUInt, 8 * sizeof(T), 1},
#define OTHER(code, tag, T, ...) {code, (uint8_t)(8 * sizeof(T)), 1},
    static const DLDataType types[] = {TEFF_INTEGER_TYPES(INTEGER, ~) TEFF_FLOATING_TYPES(
        OTHER, kDLFloat) TEFF_COMPLEX_TYPES(OTHER, kDLComplex)};
    return type == teff_type_of_bool      ? (DLDataType){BOOL_CODE, 8, 1}
           : type == teff_type_of_ldouble ? (DLDataType){0, 0, 0}
                                          : types[type];
}

typedef struct exported {
    DLManagedTensor tensor;
    teff_owner owner;
    int64_t shape[TEFF_VIEW_MAX_RANK], strides[TEFF_VIEW_MAX_RANK];
} exported;

static void delete_export(DLManagedTensor *tensor) {
    exported *const e = tensor->manager_ctx;
    teff_owner_release(e->owner);
    free(e);
}

static teff_status device_of(const teff_view *view, DLDevice *device) {
    static const DLDeviceType kinds[] = {kDLCUDA, kDLCPU, kDLCUDAHost, kDLCUDAManaged};
    const struct teff_instance *const space = view->head.space;
    const bool is_cuda = space->backend == &teff_cuda_backend;
    *device = (DLDevice){is_cuda ? kinds[view->head.memory] : kDLCPU,
                         is_cuda && view->head.memory == TEFF_MEMORY_SPACE ? space->device : 0};
    if (is_cuda || view->head.memory != TEFF_MEMORY_SPACE)
        return TEFF_OK;
    return teff_fail(TEFF_ERROR_ARGUMENT,
                     "teff_view_to_dlpack: only teff can reach '%s', on the space '%s'",
                     teff_view_name(view), space->backend->name);
}

DLManagedTensor *teff_dlpack_export(teff_view view, teff_type type) {
    DLDevice device;
    if (teff_view_check(&view, "teff_view_to_dlpack") || device_of(&view, &device) ||
        teff_fence(view.head.space))
        return nullptr;
    if (!data_type(type).bits) {
        teff_fail(TEFF_ERROR_ARGUMENT,
                  "teff_view_to_dlpack: '%s' holds long double, which DLPack lacks",
                  teff_view_name(&view));
        return nullptr;
    }
    exported *const e = malloc(sizeof *e);
    if (!e) {
        teff_fail(TEFF_ERROR_MEMORY, "teff_view_to_dlpack: out of host memory");
        return nullptr;
    }
    *e = (exported){
        .tensor = {{view.data, device, view.rank, data_type(type), e->shape, e->strides, 0},
                   e,
                   delete_export},
        .owner = teff_owner_retain(view.head.owner)};
    for (int d = 0; d < view.rank; d++) {
        e->shape[d] = view.dim[d].extent;
        e->strides[d] = view.dim[d].stride;
    }
    return &e->tensor;
}

typedef struct import {
    DLManagedTensor *tensor;
    teff_space root;
    unsigned lifetime;
} import;

static void delete_import(void *pointer, void *context TEFF_UNUSED) {
    import *const i = pointer;
    if (i->lifetime == teff_lifetime()) {
        i->root->backend->fence(i->root);
        teff_instances_fence(i->root);
    }
    if (i->tensor->deleter)
        i->tensor->deleter(i->tensor);
    free(i);
}

static teff_status check_elements(const DLTensor *t, const char *data, int rank, teff_type type) {
    const DLDataType wanted = data_type(type);
    if (t->ndim != rank || !wanted.bits || t->dtype.code != wanted.code ||
        t->dtype.bits != wanted.bits || t->dtype.lanes != 1)
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "teff_view_from_dlpack: the tensor has rank %d, type code %d, %d bits and "
                         "%d lanes, but the view needs rank %d, code %d, %d bits and 1 lane",
                         t->ndim, t->dtype.code, t->dtype.bits, t->dtype.lanes, rank, wanted.code,
                         wanted.bits);
    if ((uintptr_t)data % (wanted.bits / (wanted.code == kDLComplex ? 16U : 8U)))
        return teff_fail(
            TEFF_ERROR_ARGUMENT,
            "teff_view_from_dlpack: the tensor's data, at %p, is not aligned for its type",
            (const void *)data);
    return TEFF_OK;
}

static teff_status place(DLDevice device, teff_space *space, teff_memory *memory) {
    const DLDeviceType kind = device.device_type;
    if (kind != kDLCPU && kind != kDLCUDA && kind != kDLCUDAHost && kind != kDLCUDAManaged)
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "teff_view_from_dlpack: teff has no space for the device type %d",
                         (int)kind);
    *memory = kind == kDLCPU        ? TEFF_MEMORY_HOST
              : kind == kDLCUDA     ? TEFF_MEMORY_SPACE
              : kind == kDLCUDAHost ? TEFF_MEMORY_PINNED
                                    : TEFF_MEMORY_MANAGED;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): teff_space_check refuses nullptr
    if (kind == kDLCUDA && (*space)->backend != &teff_cuda_backend &&
        !(*space = teff_get_space("cuda")))
        return teff_last_failure();
    if (kind == kDLCUDA && (*space)->device != device.device_id)
        return teff_fail(
            TEFF_ERROR_ARGUMENT,
            "teff_view_from_dlpack: the tensor is on GPU %d, but teff uses GPU %d; set TEFF_DEVICE",
            device.device_id, (*space)->device);
    return TEFF_OK;
}

teff_view teff_dlpack_import(teff_space space, DLManagedTensor *tensor, int rank, teff_type type) {
    static const teff_view null_view;
    if (teff_space_check(space, "teff_view_from_dlpack"))
        return null_view;
    if (!tensor) {
        teff_fail(TEFF_ERROR_ARGUMENT, "teff_view_from_dlpack: the tensor is NULL");
        return null_view;
    }
    const DLTensor *const t = &tensor->dl_tensor;
    const char *const data = t->data ? (char *)t->data + t->byte_offset : nullptr;
    teff_view_options options = {.layout = TEFF_ROW_MAJOR};
    if (check_elements(t, data, rank, type) || place(t->device, &space, &options.memory))
        return null_view;
    bool has_stride = !t->strides;
    for (int d = 0; t->strides && d < rank; d++)
        has_stride |= (options.stride[d] = t->strides[d]) != 0;
    /* Strides that are all 0 would ask for a layout, so one element is wrapped and then repeated.
     */
    int64_t extents[TEFF_VIEW_MAX_RANK] = {};
    for (int d = 0; d < rank; d++)
        extents[d] = has_stride || t->shape[d] < 1 ? t->shape[d] : 1;
    teff_view view = teff_view_enclose(space, data, rank, t->dtype.bits / 8U, extents, &options);
    if (!view.head.space)
        return null_view;
    for (int d = 0; !has_stride && d < rank; d++)
        view.dim[d] = (teff_dimension){0, t->shape[d], 0};
    import *const i = malloc(sizeof *i);
    if (i)
        *i = (import){tensor, view.head.space->root, teff_lifetime()};
    else
        teff_fail(TEFF_ERROR_MEMORY, "teff_view_from_dlpack: out of host memory");
    if ((view.head.owner = teff_shared_make(i, delete_import, nullptr).owner))
        return view;
    free(i);
    return null_view;
}
