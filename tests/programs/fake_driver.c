/* A libcuda.so.1 whose memory is the host's and whose kernels do nothing. One of its calls fails,
 * and it counts what is open. */
#include <cuda.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

long fake_countdown = -1, fake_open;

// NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr,clang-analyzer-unix.Malloc)
#define DOES(...)                                                                        \
    {                                                                                    \
        return fake_countdown-- == 0 ? CUDA_ERROR_UNKNOWN : (__VA_ARGS__, CUDA_SUCCESS); \
    }
#define ALWAYS(...)                       \
    {                                     \
        return __VA_ARGS__, CUDA_SUCCESS; \
    }
#define OPENS(handle) DOES(fake_open++, *handle = (__typeof__(*handle))8)
#define CLOSES ALWAYS(fake_open--)
#define ALLOCATES DOES(fake_open++, *block = (__typeof__(*block))aligned_alloc(256, bytes + 256))
#define FREES ALWAYS(fake_open--, free((void *)block))

static int attribute(CUdevice_attribute which) {
    return which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR            ? 9
           : which == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN ? 65536
           : which == CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR    ? 1024
                                                                            : 2;
}

static char globals[64];

/* As the real one does under a debugger. */
static void start_agent(void) {
    const pid_t child = fork();
    if (child == 0)
        _exit(0);
    waitpid(child, NULL, 0);
}

// clang-format off
CUresult cuInit(unsigned flags) DOES(start_agent())
CUresult cuDriverGetVersion(int *version) ALWAYS(*version = CUDA_VERSION)
CUresult cuGetErrorName(CUresult r, const char **text) ALWAYS(*text = "FAKE")
CUresult cuGetErrorString(CUresult r, const char **text) ALWAYS(*text = "injected")
CUresult cuDeviceGetCount(int *count) DOES(*count = 1)
CUresult cuDeviceGet(CUdevice *device, int number) DOES(*device = number)
CUresult cuDeviceGetName(char *name, int room, CUdevice d) ALWAYS(*name = 0)
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice d) ALWAYS(*bytes = 0)
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice d) DOES(*value = attribute(which))
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice d) OPENS(context)
CUresult cuDevicePrimaryCtxRelease(CUdevice d) CLOSES
CUresult cuCtxGetCurrent(CUcontext *context) ALWAYS(*context = (CUcontext)8)
CUresult cuCtxPushCurrent(CUcontext c) ALWAYS((void)0)
CUresult cuCtxPopCurrent(CUcontext *c) ALWAYS((void)0)
CUresult cuStreamCreate(CUstream *stream, unsigned flags) OPENS(stream)
CUresult cuStreamDestroy(CUstream s) CLOSES
CUresult cuStreamSynchronize(CUstream s) DOES((void)0)
CUresult cuStreamWaitEvent(CUstream s, CUevent e, unsigned flags) DOES((void)0)
CUresult cuEventCreate(CUevent *event, unsigned flags) OPENS(event)
CUresult cuEventRecord(CUevent e, CUstream s) DOES((void)0)
CUresult cuEventDestroy(CUevent e) CLOSES
CUresult cuModuleLoadDataEx(CUmodule *module, const void *ptx, unsigned n, CUjit_option *o, void **v) OPENS(module)
CUresult cuModuleUnload(CUmodule m) CLOSES
CUresult cuModuleGetFunction(CUfunction *function, CUmodule m, const char *name) DOES(*function = (CUfunction)8)
CUresult cuModuleGetGlobal(CUdeviceptr *at, size_t *bytes, CUmodule m, const char *name) DOES(*at = (CUdeviceptr)globals)
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction f, int threads, size_t shared) DOES(*blocks = 2)
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute which, CUfunction f) DOES(*value = 1024)
CUresult cuFuncSetAttribute(CUfunction f, CUfunction_attribute which, int value) DOES((void)0)
CUresult cuLaunchKernelEx(const CUlaunchConfig *shape, CUfunction f, void **given, void **extra) DOES((void)0)
CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) OPENS(pool)
CUresult cuMemPoolDestroy(CUmemoryPool p) CLOSES
CUresult cuMemPoolSetAttribute(CUmemoryPool p, CUmemPool_attribute which, void *value) DOES((void)0)
CUresult cuMemAllocFromPoolAsync(CUdeviceptr *block, size_t bytes, CUmemoryPool p, CUstream s) ALLOCATES
CUresult cuMemAlloc(CUdeviceptr *block, size_t bytes) ALLOCATES
CUresult cuMemAllocManaged(CUdeviceptr *block, size_t bytes, unsigned flags) ALLOCATES
CUresult cuMemHostAlloc(void **block, size_t bytes, unsigned flags) ALLOCATES
CUresult cuMemFreeAsync(CUdeviceptr block, CUstream s) FREES
CUresult cuMemFree(CUdeviceptr block) FREES
CUresult cuMemFreeHost(void *block) FREES
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t bytes, CUstream s) DOES((void)0)
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream s) DOES((void)0)
CUresult cuPointerGetAttributes(unsigned n, CUpointer_attribute *which, void **values, CUdeviceptr p) ALWAYS(*(unsigned *)*values = CU_MEMORYTYPE_DEVICE)
CUresult cuGraphCreate(CUgraph *graph, unsigned flags) OPENS(graph)
CUresult cuGraphDestroy(CUgraph g) CLOSES
CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph g, const CUgraphNode *after, size_t n, const CUDA_KERNEL_NODE_PARAMS *p) DOES((void)0)
CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph g, const CUgraphNode *after, size_t n, const CUDA_MEMCPY3D *p, CUcontext c) DOES((void)0)
CUresult cuGraphAddEmptyNode(CUgraphNode *node, CUgraph g, const CUgraphNode *after, size_t n) DOES((void)0)
CUresult cuGraphAddDependencies_v2(CUgraph g, const CUgraphNode *from, const CUgraphNode *to, const CUgraphEdgeData *edges, size_t n) DOES((void)0)
CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type) ALWAYS(*type = CU_GRAPH_NODE_TYPE_KERNEL)
CUresult cuGraphInstantiateWithFlags(CUgraphExec *built, CUgraph g, unsigned long long flags) OPENS(built)
CUresult cuGraphLaunch(CUgraphExec built, CUstream s) DOES((void)0)
CUresult cuGraphExecDestroy(CUgraphExec built) CLOSES
    // clang-format on
    // NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr,clang-analyzer-unix.Malloc)
