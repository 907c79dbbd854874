/* The cuda space: opening and closing the GPU. */
#include "backend/cuda/device.h"
#include "core/settings.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    OLDEST_GPU = 75,
    MAILBOX_SPIN_NS = 2000000 /* past this, the driver's slower wake-up no longer shows */
};

static void destroy(teff_cuda *cuda) {
    const bool usable = cuda->context && !cuda->gpu.in_forked_child;
    const bool pushed = usable && teff_cuda_driver.enter(&cuda->gpu);
    if (usable) {
        teff_gpu_release_buffers(&cuda->gpu);
        if (cuda->stream) {
            teff_cu.cuStreamSynchronize(cuda->stream);
            teff_cu.cuStreamDestroy(cuda->stream);
        }
        if (cuda->pool)
            teff_cu.cuMemPoolDestroy(cuda->pool);
    }
    for (teff_cuda_module *next; cuda->modules; cuda->modules = next) {
        next = cuda->modules->next;
        if (usable)
            teff_cu.cuModuleUnload(cuda->modules->handle);
        free(cuda->modules);
    }
    teff_cuda_driver.leave(pushed);
    if (usable)
        teff_cu.cuDevicePrimaryCtxRelease(cuda->device);
    free(cuda);
}

static void close_cuda(teff_space space) { destroy(space->state); }

static int attribute(const teff_cuda *cuda, CUdevice_attribute which) {
    int value = 0;
    teff_cu.cuDeviceGetAttribute(&value, which, cuda->device);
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

static bool start(teff_cuda *cuda, teff_space space) {
    static unsigned generations;
    CUresult result = teff_cu.cuDeviceGet(&cuda->device, teff_chosen.device);
    cuda->major = attribute(cuda, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    const int minor = attribute(cuda, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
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
                 teff_chosen.device, cause);
        return false;
    }
    cuda->gpu.processors = attribute(cuda, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    cuda->reaches_pageable_memory = attribute(cuda, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
    cuda->generation = ++generations;
    space->concurrency =
        cuda->gpu.processors * attribute(cuda, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    return true;
}

static teff_opening open_cuda(teff_space space) {
    if (!teff_program_has_gpu_code()) {
        snprintf(space->missing, sizeof space->missing, "the program was not built with teffcc");
        return TEFF_ABSENT;
    }
    const teff_opening opening = teff_cuda_load_driver(space->missing, sizeof space->missing);
    if (opening != TEFF_OPENED)
        return opening;
    teff_cuda *const cuda = malloc(sizeof *cuda);
    if (!cuda) {
        snprintf(space->missing, sizeof space->missing, "out of host memory");
        return TEFF_BROKEN;
    }
    *cuda = (teff_cuda){.gpu = {.driver = &teff_cuda_driver,
                                .space = space,
                                .mailbox_spin_ns = MAILBOX_SPIN_NS,
                                .lock = PTHREAD_MUTEX_INITIALIZER}};
    if (!start(cuda, space)) {
        destroy(cuda);
        return TEFF_BROKEN;
    }
    space->state = cuda;
    return TEFF_OPENED;
}

const teff_backend teff_cuda_backend = {
    .name = "cuda", .open = open_cuda, .close = close_cuda, TEFF_GPU_SPACE_OPERATIONS};
