/* The cuda space: opening and closing the GPU. */
#include "backend/cuda/device.h"
#include "core/ranks.h"
#include "core/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <teff/instance.h>

enum {
    OLDEST_GPU = 75,
    MAILBOX_SPIN_NS = 2000000 /* past this, the driver's slower wake-up no longer shows */
};

static void destroy(teff_cuda *cuda, bool is_root) {
    const bool usable = cuda->context && !cuda->gpu.in_forked_child;
    const bool pushed = usable && teff_cuda_driver.enter(&cuda->gpu);
    if (usable) {
        teff_gpu_release_buffers(&cuda->gpu);
        teff_cu.cuStreamSynchronize(cuda->stream);
        if (cuda->stream && cuda->owns_stream)
            teff_cu.cuStreamDestroy(cuda->stream);
        if (cuda->pool && is_root)
            teff_cu.cuMemPoolDestroy(cuda->pool);
    }
    for (teff_cuda_module *next; cuda->modules; cuda->modules = next) {
        next = cuda->modules->next;
        if (usable)
            teff_cu.cuModuleUnload(cuda->modules->handle);
        free(cuda->modules);
    }
    teff_cuda_driver.leave(pushed);
    if (usable && is_root)
        teff_cu.cuDevicePrimaryCtxRelease(cuda->device);
    free(cuda);
}

static void close_cuda(teff_space space) { destroy(space->state, space->root == space); }

/* Does nothing after a failure. */
static int attribute(const teff_cuda *cuda, CUdevice_attribute which, CUresult *result) {
    int value = 0;
    if (!*result)
        *result = teff_cu.cuDeviceGetAttribute(&value, which, cuda->device);
    return value;
}

/* A blocking stream, so that it is ordered with other libraries' work on the default one. Freed
 * memory stays in the pool; the driver takes it back if another allocation needs it. */
static CUresult create_stream_and_pool(teff_cuda *cuda) {
    CUresult result = teff_cu.cuDevicePrimaryCtxRetain(&cuda->context, cuda->device);
    if (result)
        return result;
    const bool pushed = teff_cuda_driver.enter(&cuda->gpu);
    const CUmemPoolProps properties = {
        .allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
        .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = cuda->device}};
    cuuint64_t keep = UINT64_MAX;
    result = teff_cu.cuStreamCreate(&cuda->stream, CU_STREAM_DEFAULT);
    if (!result)
        result = teff_cu.cuMemPoolCreate(&cuda->pool, &properties);
    if (!result)
        result =
            teff_cu.cuMemPoolSetAttribute(cuda->pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep);
    teff_cuda_driver.leave(pushed);
    return result;
}

static CUresult survey(teff_cuda *cuda, teff_space space, int *minor) {
    int count = 0;
    CUresult result = teff_cu.cuDeviceGetCount(&count);
    space->device = teff_chosen.device >= 0 ? teff_chosen.device
                    : count                 ? teff_ranks_find().local % count
                                            : 0;
    if (!result)
        result = teff_cu.cuDeviceGet(&cuda->device, space->device);
    cuda->major = attribute(cuda, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &result);
    *minor = attribute(cuda, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &result);
    cuda->gpu.processors = attribute(cuda, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &result);
    cuda->reaches_pageable_memory =
        attribute(cuda, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, &result);
    cuda->shared_bytes =
        attribute(cuda, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &result);
    space->limits = teff_gpu_team_limits(cuda->shared_bytes);
    space->concurrency =
        cuda->gpu.processors *
        attribute(cuda, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, &result);
    char name[128] = "";
    size_t bytes = 0;
    if (!result && !(result = teff_cu.cuDeviceGetName(name, sizeof name, cuda->device)))
        result = teff_cu.cuDeviceTotalMem(&bytes, cuda->device);
    snprintf(space->description, sizeof space->description,
             "GPU %d of %d: %s, sm_%d%d, %d multiprocessors, %zu MiB", space->device, count, name,
             cuda->major, *minor, cuda->gpu.processors, bytes >> 20);
    return result;
}

static bool start(teff_cuda *cuda, teff_space space) {
    static unsigned generations;
    int minor;
    CUresult result = survey(cuda, space, &minor);
    if (!result && cuda->major * 10 + minor < OLDEST_GPU) {
        snprintf(space->missing, sizeof space->missing,
                 "the GPU is sm_%d%d, and teff needs sm_%d or later; set TEFF_SPACE=threads to run "
                 "on the CPU",
                 cuda->major, minor, OLDEST_GPU);
        return false;
    }
    if (result || (result = create_stream_and_pool(cuda))) {
        char cause[256];
        teff_cuda_describe(result, cause, sizeof cause);
        snprintf(space->missing, sizeof space->missing, "GPU %d cannot be opened: %s",
                 space->device, cause);
        return false;
    }
    cuda->generation = ++generations;
    return true;
}

static teff_cuda *create(teff_space space) {
    teff_cuda *const cuda = malloc(sizeof *cuda);
    if (cuda)
        *cuda = (teff_cuda){.gpu = {.driver = &teff_cuda_driver,
                                    .space = space,
                                    .mailbox_spin_ns = MAILBOX_SPIN_NS,
                                    .lock = PTHREAD_MUTEX_INITIALIZER},
                            .owns_stream = true};
    return cuda;
}

static teff_opening open_cuda(teff_space space) {
    if (!teff_program_has_gpu_code()) {
        snprintf(space->missing, sizeof space->missing, "the program was not built with teffcc");
        return TEFF_ABSENT;
    }
    const teff_opening opening = teff_cuda_load_driver(space->missing, sizeof space->missing);
    if (opening != TEFF_OPENED)
        return opening;
    teff_cuda *const cuda = create(space);
    if (!cuda) {
        snprintf(space->missing, sizeof space->missing, "out of host memory");
        return TEFF_BROKEN;
    }
    if (!start(cuda, space)) {
        destroy(cuda, true);
        return TEFF_BROKEN;
    }
    space->state = cuda;
    return TEFF_OPENED;
}

/* `how` points to the stream. */
static teff_status wrap(teff_space instance, teff_space parent, const void *how) {
    teff_cuda *const root = parent->root->state;
    __atomic_store_n(&root->is_divided, true, __ATOMIC_RELAXED);
    teff_cuda *const cuda = instance->state = create(instance);
    if (!cuda)
        return teff_fail(TEFF_ERROR_MEMORY, "cannot make an instance: out of host memory");
    cuda->gpu.processors = root->gpu.processors;
    cuda->device = root->device;
    cuda->major = root->major;
    cuda->context = root->context;
    cuda->pool = root->pool;
    cuda->reaches_pageable_memory = root->reaches_pageable_memory;
    cuda->generation = root->generation;
    cuda->stream = *(const CUstream *)how;
    cuda->owns_stream = false;
    return TEFF_OK;
}

static teff_status split(teff_space instance, teff_space parent, const void *how TEFF_UNUSED) {
    const teff_gpu_turn turn = teff_gpu_enter(parent);
    if (!turn.gpu)
        return TEFF_ERROR_DEVICE;
    CUstream stream = nullptr;
    teff_status status = teff_cuda_check(
        turn.gpu, teff_cu.cuStreamCreate(&stream, CU_STREAM_DEFAULT), "make a stream", nullptr);
    if (!status && (status = wrap(instance, parent, (const void *)&stream)))
        teff_cu.cuStreamDestroy(stream);
    if (!status)
        ((teff_cuda *)instance->state)->owns_stream = true;
    return teff_gpu_leave(turn, status);
}

static teff_status set_bytes(teff_space space, void *to, unsigned char value, size_t bytes) {
    const teff_gpu_turn turn = teff_gpu_enter(space);
    if (!turn.gpu)
        return TEFF_ERROR_DEVICE;
    const CUresult result = teff_cu.cuMemsetD8Async((CUdeviceptr)(uintptr_t)to, value, bytes,
                                                    ((const teff_cuda *)space->state)->stream);
    return teff_gpu_leave(turn, teff_cuda_check(turn.gpu, result, "fill a view", nullptr));
}

teff_space teff_cuda_wrap(struct CUstream_st *stream) {
    teff_space root = teff_get_space("cuda");
    return root && !teff_fence(root) ? teff_instance_create(root, wrap, (const void *)&stream)
                                     : nullptr;
}

struct CUstream_st *teff_cuda_stream(teff_space space) {
    if (teff_space_check(space, __func__))
        return nullptr;
    if (space->backend == &teff_cuda_backend)
        return ((const teff_cuda *)space->state)->stream;
    teff_fail(TEFF_ERROR_ARGUMENT, "teff_cuda_stream: the space '%s' has no CUDA stream",
              space->backend->name);
    return nullptr;
}

const teff_backend teff_cuda_backend = {.name = "cuda",
                                        .open = open_cuda,
                                        .close = close_cuda,
                                        .set_bytes = set_bytes,
                                        .split = split,
                                        .build_graph = teff_cuda_build_graph,
                                        .launch_graph = teff_cuda_launch_graph,
                                        .free_graph = teff_cuda_free_graph,
                                        TEFF_GPU_SPACE_OPERATIONS};
