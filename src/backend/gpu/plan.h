/* The shape of a GPU launch. It depends only on the job, the kernel and the GPU, so a
 * floating-point result is the same in every run. */
#pragma once

#include "backend/gpu/gpu.h"

/* The most shared memory that any launch of the kernel asks for. */
size_t teff_gpu_most_shared_bytes(const teff_kernel *kernel);

teff_status teff_gpu_plan_teams(const teff_gpu *gpu, const teff_job *job, teff_gpu_plan *plan);

/* Adds to the plan, and changes `args`, a copy of the job's. */
void teff_gpu_plan_scatters(const teff_gpu *gpu, const teff_job *job, teff_gpu_plan *plan,
                            char *args);

/* Leaves the launch's pointers nullptr. */
teff_status teff_gpu_make_plan(const teff_gpu *gpu, const teff_job *job, teff_gpu_fit fit,
                               teff_gpu_plan *plan);
