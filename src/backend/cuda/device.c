/* The operations of an open GPU, as calls to the driver. */
#include "backend/cuda/device.h"

#include "core/arithmetic.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GRANULE = 16 }; /* atomics on bytes read the aligned word around them */

typedef union address {
    CUdeviceptr number;
    void *pointer;
} address;

static teff_cuda *cuda_of(teff_gpu *gpu) { return (teff_cuda *)gpu; }
static CUdeviceptr address_of(const void *pointer) { return (CUdeviceptr)(uintptr_t)pointer; }

/* Makes teff's context current, unless it is, so that the program's own is left as it was. */
static bool push_context(teff_gpu *gpu) {
    const teff_cuda *const cuda = cuda_of(gpu);
    CUcontext current = nullptr;
    teff_cu.cuCtxGetCurrent(&current);
    return current != cuda->context && !teff_cu.cuCtxPushCurrent(cuda->context) && current;
}

static void pop_context(bool pushed) {
    CUcontext popped;
    if (pushed)
        teff_cu.cuCtxPopCurrent(&popped);
}

/* The errors after which, by the driver's manual, the process must be restarted. */
static bool is_fault(CUresult result) {
    return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
           result == CUDA_ERROR_ASSERT || result == CUDA_ERROR_ECC_UNCORRECTABLE ||
           (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

teff_status teff_cuda_check(teff_gpu *gpu, CUresult result, const char *action, const char *name) {
    if (result == CUDA_SUCCESS)
        return TEFF_OK;
    if (gpu->fault[0])
        return TEFF_ERROR_DEVICE; /* this call has reported it already */
    char cause[256];
    teff_cuda_describe(result, cause, sizeof cause);
    if (!is_fault(result))
        return teff_fail(result == CUDA_ERROR_OUT_OF_MEMORY ? TEFF_ERROR_MEMORY : TEFF_ERROR_DEVICE,
                         "cuda: cannot %s%s%s%s: %s", action, name ? " '" : "", name ? name : "",
                         name ? "'" : "", cause);
    teff_gpu_record_fault(gpu, "", cause);
    return teff_fail(TEFF_ERROR_DEVICE, "%s", gpu->fault);
}

static teff_status set_globals(teff_gpu *gpu, CUmodule module) {
    address variable = {};
    TEFF_TRY(teff_cuda_check(
        gpu, teff_cu.cuModuleGetGlobal(&variable.number, nullptr, module, TEFF_GPU_GLOBALS), "find",
        TEFF_GPU_GLOBALS));
    teff_gpu_globals globals;
    TEFF_TRY(teff_gpu_get_globals(gpu, &globals));
    /* Done now, even while a graph is being built. */
    TEFF_TRY(teff_cuda_check(gpu,
                             teff_cu.cuMemcpyAsync(variable.number, address_of(&globals),
                                                   sizeof globals, cuda_of(gpu)->stream),
                             "set", TEFF_GPU_GLOBALS));
    return teff_gpu_wait(gpu);
}

/* A copy of the PTX for this GPU, or nullptr. */
static char *ptx_for(const teff_cuda *cuda, const teff_image *image) {
    static const char older[] = ".target sm_75", newer[] = ".target sm_90";
    char *const ptx = strdup(cuda->major >= 9 && image->ptx_sm90 ? image->ptx_sm90 : image->ptx);
    if (!ptx || cuda->major < 9)
        return ptx;
    char *at = strstr(ptx, older);
    if (at)
        memcpy(at, newer, sizeof newer - 1);
    for (at = ptx; (at = strstr(at, TEFF_FROM_SM90));)
        memset(at, ' ', strlen(TEFF_FROM_SM90));
    return ptx;
}

static teff_status load_image(teff_cuda *cuda, teff_image *image, const char *kernel) {
    teff_cuda_module *const module = malloc(sizeof *module);
    char *const ptx = module ? ptx_for(cuda, image) : nullptr;
    if (!ptx) {
        free(module);
        return teff_fail(TEFF_ERROR_MEMORY, "%s: out of host memory", kernel);
    }
    char log[TEFF_MESSAGE_BYTES / 2] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log}; // NOLINT(performance-no-int-to-ptr)
    const CUresult result = teff_cu.cuModuleLoadDataEx(&module->handle, ptx, 2, options, values);
    free(ptx);
    if (result) {
        free(module);
        if (log[0])
            return teff_fail(TEFF_ERROR_DEVICE, "%s: the driver rejects the GPU code: %s", kernel,
                             log);
        return teff_cuda_check(&cuda->gpu, result, "load the code of", kernel);
    }
    module->next = cuda->modules;
    cuda->modules = module;
    if (image->needs_globals)
        TEFF_TRY(set_globals(&cuda->gpu, module->handle));
    image->module = module->handle;
    image->generation = cuda->generation;
    return TEFF_OK;
}

static teff_status load_entry(teff_gpu *gpu, const teff_kernel *kernel, size_t shared_bytes) {
    teff_cuda *const cuda = cuda_of(gpu);
    teff_entry *const entry = kernel->entry;
    if (entry->generation == cuda->generation)
        return TEFF_OK;
    if (entry->image->generation != cuda->generation)
        TEFF_TRY(load_image(cuda, entry->image, kernel->name));
    CUfunction function;
    int per_processor;
    TEFF_TRY(teff_cuda_check(
        gpu, teff_cu.cuModuleGetFunction(&function, entry->image->module, entry->name), "load",
        kernel->name));
    TEFF_TRY(teff_cuda_check(gpu,
                             teff_cu.cuOccupancyMaxActiveBlocksPerMultiprocessor(
                                 &per_processor, function, TEFF_BLOCK, shared_bytes),
                             "load", kernel->name));
    if (kernel->loop->teams) {
        TEFF_TRY(teff_cuda_check(gpu,
                                 teff_cu.cuFuncGetAttribute(&entry->most_threads,
                                                            CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                                                            function),
                                 "load", kernel->name));
        TEFF_TRY(teff_cuda_check(
            gpu,
            teff_cu.cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                       cuda->shared_bytes),
            "load", kernel->name));
    }
    entry->function = function;
    entry->resident_blocks = (int)max64(1, per_processor) * gpu->processors;
    __atomic_store_n(&entry->generation, cuda->generation, __ATOMIC_RELEASE);
    return TEFF_OK;
}

/* Modules are the root's, and are loaded under its lock. */
static teff_status load(teff_gpu *gpu, const teff_kernel *kernel, size_t shared_bytes,
                        teff_gpu_fit *fit) {
    const teff_entry *const entry = kernel->entry;
    if (__atomic_load_n(&entry->generation, __ATOMIC_ACQUIRE) != cuda_of(gpu)->generation) {
        teff_gpu *const root = teff_gpu_root(gpu);
        if (root != gpu)
            pthread_mutex_lock(&root->lock);
        const teff_status status = load_entry(root, kernel, shared_bytes);
        if (root != gpu)
            pthread_mutex_unlock(&root->lock);
        TEFF_TRY(status);
    }
    *fit = (teff_gpu_fit){entry->resident_blocks, entry->most_threads};
    return TEFF_OK;
}

/* The next step of the same launch follows the node just added. */
static CUresult captured(teff_cuda_capture *capture, CUgraphNode node, CUresult result) {
    capture->last = node;
    capture->after = &capture->last;
    capture->after_count = 1;
    return result;
}

/* From sm_90, a kernel can be launched while the one before it runs, since every entry begins by
 * waiting for that one. Its waiting blocks would keep another instance's kernels off the GPU. */
static bool launches_early(teff_cuda *cuda) {
    return cuda->major >= 9 &&
           !__atomic_load_n(&cuda_of(teff_gpu_root(&cuda->gpu))->is_divided, __ATOMIC_RELAXED);
}

static CUresult add_kernel(teff_cuda *cuda, const CUDA_KERNEL_NODE_PARAMS *shape,
                           CUgraphNode *node) {
    const teff_cuda_capture *const c = cuda->capture;
    CUgraphNodeType before;
    if (!launches_early(cuda) || c->after_count != 1 ||
        teff_cu.cuGraphNodeGetType(*c->after, &before) || before != CU_GRAPH_NODE_TYPE_KERNEL)
        return teff_cu.cuGraphAddKernelNode(node, c->graph, c->after, c->after_count, shape);
    const CUgraphEdgeData early = {.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
                                   .type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
    const CUresult result = teff_cu.cuGraphAddKernelNode(node, c->graph, nullptr, 0, shape);
    return result ? result : teff_cu.cuGraphAddDependencies_v2(c->graph, c->after, node, &early, 1);
}

/* Only a small kernel gains from an early launch. */
static CUresult launch_now(teff_cuda *cuda, const CUDA_KERNEL_NODE_PARAMS *shape) {
    CUlaunchAttribute early = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                               .value.programmaticStreamSerializationAllowed = 1};
    const CUlaunchConfig config = {
        .gridDimX = shape->gridDimX,
        .gridDimY = 1,
        .gridDimZ = 1,
        .blockDimX = shape->blockDimX,
        .blockDimY = 1,
        .blockDimZ = 1,
        .sharedMemBytes = shape->sharedMemBytes,
        .hStream = cuda->stream,
        .attrs = &early,
        .numAttrs = launches_early(cuda) && shape->gridDimX <= 2 * (unsigned)cuda->gpu.processors};
    return teff_cu.cuLaunchKernelEx(&config, shape->func, shape->kernelParams, nullptr);
}

static teff_status launch(teff_gpu *gpu, const teff_kernel *kernel, const teff_gpu_plan *plan,
                          const void *args) {
    union {
        const void *given[2];
        void *taken[2]; /* the driver only reads them */
    } parameters = {{&plan->launch, args}};
    teff_cuda_capture *const capture = cuda_of(gpu)->capture;
    const CUDA_KERNEL_NODE_PARAMS shape = {.func = kernel->entry->function,
                                           .gridDimX = plan->blocks,
                                           .gridDimY = 1,
                                           .gridDimZ = 1,
                                           .blockDimX = plan->threads,
                                           .blockDimY = 1,
                                           .blockDimZ = 1,
                                           .sharedMemBytes = (unsigned)plan->shared_bytes,
                                           .kernelParams = parameters.taken};
    if (!capture)
        return teff_cuda_check(gpu, launch_now(cuda_of(gpu), &shape), "launch", kernel->name);
    CUgraphNode node = nullptr;
    const CUresult result = add_kernel(cuda_of(gpu), &shape, &node);
    return teff_cuda_check(gpu, captured(capture, node, result), "record", kernel->name);
}

static teff_status follow(teff_gpu *gpu, teff_gpu *other) {
    CUevent event;
    TEFF_TRY(teff_cuda_check(gpu, teff_cu.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING),
                             "make an event", nullptr));
    CUresult result = teff_cu.cuEventRecord(event, cuda_of(other)->stream);
    if (!result)
        result = teff_cu.cuStreamWaitEvent(cuda_of(gpu)->stream, event, 0);
    teff_cu.cuEventDestroy(event);
    return teff_cuda_check(gpu, result, "wait for another instance", nullptr);
}

static teff_status wait_for_stream(teff_gpu *gpu) {
    return teff_cuda_check(gpu, teff_cu.cuStreamSynchronize(cuda_of(gpu)->stream),
                           "wait for the GPU", nullptr);
}

static teff_status release(teff_gpu *gpu, const teff_allocation *a) {
    if (a->memory == TEFF_MEMORY_SPACE && !a->unpooled)
        return teff_cuda_check(gpu,
                               teff_cu.cuMemFreeAsync(address_of(a->start), cuda_of(gpu)->stream),
                               "free", a->label);
    const teff_status waited = teff_gpu_wait(gpu);
    const CUresult result = a->memory == TEFF_MEMORY_PINNED
                                ? teff_cu.cuMemFreeHost(a->start)
                                : teff_cu.cuMemFree(address_of(a->start));
    return waited ? waited : teff_cuda_check(gpu, result, "free", a->label);
}

static teff_status allocate(teff_gpu *gpu, teff_allocation *a, bool zero) {
    teff_cuda *const cuda = cuda_of(gpu);
    const size_t bytes = round_up(a->bytes ? a->bytes : 1, GRANULE);
    address got;
    const CUresult result =
        a->memory == TEFF_MEMORY_PINNED
            ? teff_cu.cuMemHostAlloc(&got.pointer, bytes,
                                     CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP)
        : a->memory == TEFF_MEMORY_MANAGED
            ? teff_cu.cuMemAllocManaged(&got.number, bytes, CU_MEM_ATTACH_GLOBAL)
        : a->unpooled
            ? teff_cu.cuMemAlloc(&got.number, bytes)
            : teff_cu.cuMemAllocFromPoolAsync(&got.number, bytes, cuda->pool, cuda->stream);
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return teff_fail(TEFF_ERROR_MEMORY,
                         "cannot allocate '%s': the space 'cuda' does not have %zu bytes", a->label,
                         a->bytes);
    TEFF_TRY(teff_cuda_check(gpu, result, "allocate", a->label));
    a->start = got.pointer;
    if (!zero)
        return TEFF_OK;
    if (a->memory == TEFF_MEMORY_PINNED) {
        memset(a->start, 0, bytes);
        return TEFF_OK;
    }
    teff_status status = teff_cuda_check(
        gpu, teff_cu.cuMemsetD8Async(got.number, 0, bytes, cuda->stream), "zero", a->label);
    if (!status && a->memory == TEFF_MEMORY_MANAGED) /* the host may touch it next */
        status = teff_gpu_wait(gpu);
    if (status) {
        release(gpu, a);
        a->start = nullptr;
    }
    return status;
}

/* The call for a single attribute fails on such memory, which compute-sanitizer reports. */
static bool is_pageable(const void *pointer) {
    CUpointer_attribute which = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned type = 0;
    teff_cu.cuPointerGetAttributes(1, &which, (void *[]){&type}, address_of(pointer));
    return !type;
}

static CUresult capture_copy(const teff_cuda *cuda, void *to, const void *from, size_t bytes) {
    teff_cuda_capture *const capture = cuda->capture;
    const CUDA_MEMCPY3D shape = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                                 .srcDevice = address_of(from),
                                 .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                                 .dstDevice = address_of(to),
                                 .WidthInBytes = bytes,
                                 .Height = 1,
                                 .Depth = 1};
    CUgraphNode node = nullptr;
    const CUresult result = teff_cu.cuGraphAddMemcpyNode(
        &node, capture->graph, capture->after, capture->after_count, &shape, cuda->context);
    return captured(capture, node, result);
}

static teff_status copy(teff_gpu *gpu, void *to, const void *from, size_t bytes) {
    const teff_cuda *const cuda = cuda_of(gpu);
    return teff_cuda_check(gpu,
                           cuda->capture ? capture_copy(cuda, to, from, bytes)
                                         : teff_cu.cuMemcpyAsync(address_of(to), address_of(from),
                                                                 bytes, cuda->stream),
                           "copy", nullptr);
}

/* Host memory is what this process can read and the driver has not mapped. One past the end of the
 * driver's memory passes, and so does a wild pointer, which a kernel may never follow. */
static bool is_unreachable(teff_gpu *gpu, const void *pointer) {
    return !cuda_of(gpu)->reaches_pageable_memory && is_pageable(pointer) &&
           is_pageable((const char *)pointer - 1) && teff_is_host_readable(pointer);
}

const teff_gpu_driver teff_cuda_driver = {push_context, pop_context,    load,       launch,
                                          allocate,     release,        copy,       wait_for_stream,
                                          follow,       is_unreachable, is_pageable};
