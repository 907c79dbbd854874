/* An open GPU. */
#pragma once

#include "backend/cuda/driver.h"
#include "backend/gpu/gpu.h"

typedef struct teff_cuda_module {
    CUmodule handle;
    struct teff_cuda_module *next;
} teff_cuda_module;

typedef struct teff_cuda {
    teff_gpu gpu;
    CUdevice device;
    CUcontext context; /* the primary one, which CUDA's own libraries use too */
    CUstream stream;
    CUmemoryPool pool;
    int major;
    bool reaches_pageable_memory;
    unsigned generation; /* differs each time the space is opened */
    teff_cuda_module *modules;
} teff_cuda;

extern const teff_gpu_driver teff_cuda_driver;
