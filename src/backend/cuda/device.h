/* An open GPU. */
#pragma once

#include "backend/cuda/driver.h"
#include "backend/gpu/gpu.h"

typedef struct teff_cuda_module {
    CUmodule handle;
    struct teff_cuda_module *next;
} teff_cuda_module;

/* While a graph is being built, launches and copies become its nodes. */
typedef struct teff_cuda_capture {
    CUgraph graph;
    const CUgraphNode *after; /* what the next node follows */
    size_t after_count;
    CUgraphNode last;
} teff_cuda_capture;

/* An instance has its own `gpu` and stream, and its root's context, pool and modules. */
typedef struct teff_cuda {
    teff_gpu gpu;
    CUdevice device;
    CUcontext context; /* the primary one, which CUDA's own libraries use too */
    CUstream stream;
    CUmemoryPool pool;
    bool owns_stream;
    teff_cuda_capture *capture;
    int major, shared_bytes;
    bool reaches_pageable_memory;
    unsigned generation; /* differs each time the space is opened */
    teff_cuda_module *modules;
    bool is_divided; /* of a root: it has had an instance */
} teff_cuda;

extern const teff_gpu_driver teff_cuda_driver;

/* Reports a failure to `action` the thing called `name`, which may be nullptr. */
teff_status teff_cuda_check(teff_gpu *gpu, CUresult result, const char *action, const char *name);

teff_status teff_cuda_build_graph(struct teff_graph *graph);
teff_status teff_cuda_launch_graph(struct teff_graph *graph);
void teff_cuda_free_graph(struct teff_graph *graph);
