/* The shape of a GPU launch. It depends only on the job, the kernel and the GPU, so a
 * floating-point result is the same in every run. */
#pragma once

#include "backend/gpu/gpu.h"

typedef struct teff_gpu_plan {
    teff_gpu_launch launch; /* without its pointers */
    unsigned blocks;
    size_t shared_bytes, scratch_bytes;
} teff_gpu_plan;

/* The most shared memory that any launch of the loop asks for. */
size_t teff_gpu_most_shared_bytes(const teff_loop *loop);

/* The kernel's entry must be loaded. */
teff_status teff_gpu_make_plan(const teff_gpu *gpu, const teff_job *job, teff_gpu_plan *plan);
