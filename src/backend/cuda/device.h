/* An open GPU. */
#pragma once

#include "backend/cuda/driver.h"
#include "backend/gpu/gpu.h"

#include <pthread.h>

typedef struct teff_cuda_module {
    CUmodule handle;
    struct teff_cuda_module *next;
} teff_cuda_module;

typedef struct teff_cuda {
    teff_gpu gpu;
    pthread_mutex_t lock;
    CUdevice device;
    CUcontext context; /* the primary one, which CUDA's own libraries use too */
    CUstream stream;
    CUmemoryPool pool;
    int major;
    bool reaches_pageable_memory, in_forked_child;
    unsigned generation; /* differs each time the space is opened */
    teff_cuda_module *modules;
    char fault[TEFF_MESSAGE_BYTES]; /* once set, the context is lost */
} teff_cuda;

/* These expect the lock to be held and the context to be current. */
extern const teff_gpu_driver teff_cuda_driver;
