/* Launching the device library's skeletons: everything but the calls to a driver. */
#pragma once

#include "core/backend.h"
#include "device/protocol.h"

#include <teff/detail/image.h>

typedef struct teff_gpu teff_gpu;

typedef struct teff_gpu_plan {
    teff_gpu_launch launch;
    unsigned blocks, threads;
    size_t shared_bytes, scratch_bytes;
} teff_gpu_plan;

/* Work runs in the order of these calls. Each reports its own failure. */
typedef struct teff_gpu_driver {
    /* Makes the kernel's entry ready to launch, and sets its resident_blocks. */
    teff_status (*load)(teff_gpu *gpu, const teff_kernel *kernel, size_t shared_bytes);
    teff_status (*launch)(teff_gpu *gpu, const teff_kernel *kernel, const teff_gpu_plan *plan,
                          const void *args);
    /* Sets allocation->start. */
    teff_status (*allocate)(teff_gpu *gpu, teff_allocation *allocation, bool zero);
    teff_status (*release)(teff_gpu *gpu, const teff_allocation *allocation);
    teff_status (*copy)(teff_gpu *gpu, void *to, const void *from, size_t bytes);
    teff_status (*wait)(teff_gpu *gpu);
    /* True only for an address that kernels certainly cannot follow. */
    bool (*is_unreachable)(teff_gpu *gpu, const void *address);
} teff_gpu_driver;

enum { TEFF_GPU_SUSPECTS = 8 };

/* A GPU back end's state starts with this. It serves one thread at a time. */
struct teff_gpu {
    const teff_gpu_driver *driver;
    teff_space space;
    int processors;
    int64_t mailbox_spin_ns; /* how long to watch the mailbox before asking the driver to wait */
    teff_allocation counters, mailbox, block_results, scan_states, slots, table, report;
    uint32_t scans; /* since scan_states was zeroed */
    /* The kernels launched since the GPU was last seen to be idle. */
    const char *suspects[TEFF_GPU_SUSPECTS];
    int suspect_count;
    bool more_suspects;
    char arguments[TEFF_GPU_ARGUMENT_BYTES]; /* of a launch that changes them */
};

teff_status teff_gpu_launch_job(teff_gpu *gpu, const teff_job *job);

/* Done on return. The two sides may overlap. */
teff_status teff_gpu_copy(teff_gpu *gpu, void *to, const void *from, size_t bytes);

teff_status teff_gpu_wait(teff_gpu *gpu);

/* Allocates what the globals point to, the first time. */
teff_status teff_gpu_get_globals(teff_gpu *gpu, teff_gpu_globals *globals);

/* Says which kernels may have faulted, and why: by the kernel's own report, or else by `cause`. */
void teff_gpu_describe_fault(const teff_gpu *gpu, const char *cause, char *text, size_t capacity);

void teff_gpu_release_buffers(teff_gpu *gpu);
