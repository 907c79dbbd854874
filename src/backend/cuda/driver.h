/* The NVIDIA driver, opened at run time. */
#pragma once

#include "core/backend.h"

#include <cuda.h>

// clang-format off
#define TEFF_CUDA_FUNCTIONS(f)                                                                    \
    f(cuInit) f(cuGetErrorName) f(cuGetErrorString) f(cuDeviceGet) f(cuDeviceGetAttribute)        \
    f(cuDevicePrimaryCtxRetain) f(cuDevicePrimaryCtxRelease) f(cuCtxGetCurrent)                   \
    f(cuCtxPushCurrent) f(cuCtxPopCurrent) f(cuStreamCreate) f(cuStreamDestroy)                   \
    f(cuStreamSynchronize) f(cuModuleLoadDataEx) f(cuModuleUnload) f(cuModuleGetFunction)         \
    f(cuModuleGetGlobal) f(cuOccupancyMaxActiveBlocksPerMultiprocessor) f(cuLaunchKernelEx)         \
    f(cuMemPoolCreate) f(cuMemPoolDestroy) f(cuMemPoolSetAttribute) f(cuMemAllocFromPoolAsync)    \
    f(cuMemFreeAsync) f(cuMemAllocManaged) f(cuMemFree) f(cuMemHostAlloc) f(cuMemFreeHost)        \
    f(cuMemsetD8Async) f(cuMemcpyAsync) f(cuPointerGetAttributes) f(cuFuncGetAttribute)           \
    f(cuFuncSetAttribute) f(cuEventCreate) f(cuEventRecord) f(cuEventDestroy)                     \
    f(cuStreamWaitEvent) f(cuGraphCreate) f(cuGraphDestroy) f(cuGraphAddKernelNode)               \
    f(cuGraphAddMemcpyNode) f(cuGraphAddEmptyNode) f(cuGraphInstantiateWithFlags)                 \
    f(cuGraphLaunch) f(cuGraphExecDestroy) f(cuDeviceGetCount) f(cuDeviceGetName)                  \
    f(cuDeviceTotalMem) f(cuGraphNodeGetType) f(cuGraphAddDependencies_v2) f(cuMemAlloc)
// clang-format on

/* cuda.h maps some names to versioned ones. The members follow, and so do the symbols looked up. */
#define TEFF_CUDA_MEMBER(name) typeof(name) *name;
typedef struct teff_cuda_functions {
    TEFF_CUDA_FUNCTIONS(TEFF_CUDA_MEMBER)
} teff_cuda_functions;

extern teff_cuda_functions teff_cu;

/* Fills teff_cu and initialises the driver, or writes why it cannot. */
teff_opening teff_cuda_load_driver(char *why, size_t capacity);

/* Writes "description (CUDA_ERROR_NAME)". */
void teff_cuda_describe(CUresult result, char *text, size_t capacity);
