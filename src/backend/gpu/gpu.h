/* Launching the device library's skeletons: everything but the calls to a driver. */
#pragma once

#include "core/backend.h"
#include "device/protocol.h"

#include <pthread.h>
#include <teff/detail/image.h>

typedef struct teff_gpu teff_gpu;

/* How a kernel fits the GPU. */
typedef struct teff_gpu_fit {
    int resident_blocks; /* of TEFF_BLOCK threads */
    int most_threads;    /* in a block */
} teff_gpu_fit;

typedef struct teff_gpu_plan {
    teff_gpu_fit fit;
    teff_gpu_launch launch;
    unsigned blocks, threads;
    size_t shared_bytes, scratch_bytes, large_bytes;
} teff_gpu_plan;

/* Work runs in the order of these calls. Each reports its own failure. */
typedef struct teff_gpu_driver {
    /* Round each turn on the GPU. The second takes what the first returned. */
    bool (*enter)(teff_gpu *gpu);
    void (*leave)(bool entered);
    /* Makes the kernel ready to launch. */
    teff_status (*load)(teff_gpu *gpu, const teff_kernel *kernel, size_t shared_bytes,
                        teff_gpu_fit *fit);
    teff_status (*launch)(teff_gpu *gpu, const teff_kernel *kernel, const teff_gpu_plan *plan,
                          const void *args);
    /* Sets allocation->start. */
    teff_status (*allocate)(teff_gpu *gpu, teff_allocation *allocation, bool zero);
    teff_status (*release)(teff_gpu *gpu, const teff_allocation *allocation);
    teff_status (*copy)(teff_gpu *gpu, void *to, const void *from, size_t bytes);
    teff_status (*wait)(teff_gpu *gpu);
    teff_status (*follow)(teff_gpu *gpu, teff_gpu *other);
    /* True only for an address that kernels certainly cannot follow. */
    bool (*is_unreachable)(teff_gpu *gpu, const void *address);
    /* Whether the address is in none of the memory that the driver has allocated or pinned. */
    bool (*is_pageable)(const void *address);
} teff_gpu_driver;

enum { TEFF_GPU_SUSPECTS = 8 };

/* What one launch at a time can use. */
typedef struct teff_gpu_buffers {
    teff_allocation counters, block_results, scan_states, slots, large_scratch;
    uint32_t scans; /* since scan_states was zeroed */
} teff_gpu_buffers;

/* A GPU back end's state starts with this. It serves one thread at a time. */
struct teff_gpu {
    const teff_gpu_driver *driver;
    teff_space space;
    pthread_mutex_t lock;
    bool in_forked_child;
    char fault[TEFF_MESSAGE_BYTES]; /* once set, the GPU is lost */
    int processors;
    int64_t mailbox_spin_ns; /* how long to watch the mailbox before asking the driver to wait */
    teff_gpu_buffers own_buffers, *buffers; /* the second, if set, is a graph node's */
    teff_allocation mailbox, stage;
    teff_allocation table, report; /* the root's serve every instance */
    /* The kernels launched since the GPU was last seen to be idle. */
    const char *suspects[TEFF_GPU_SUSPECTS];
    int suspect_count;
    bool more_suspects;
    char arguments[TEFF_GPU_ARGUMENT_BYTES]; /* of a launch that changes them */
};

teff_status teff_gpu_launch_job(teff_gpu *gpu, const teff_job *job);

static inline teff_gpu *teff_gpu_root(const teff_gpu *gpu) { return gpu->space->root->state; }

teff_team_limits teff_gpu_team_limits(int shared_bytes);

/* Makes one of the GPU's own buffers large enough. It is zeroed when it is made. */
teff_status teff_gpu_reserve(teff_gpu *gpu, teff_allocation *buffer, size_t bytes,
                             teff_memory memory);

/* Whether teff allocated the address in a GPU's own memory. */
bool teff_gpu_owns(const void *address);

teff_status teff_gpu_wait(teff_gpu *gpu);

/* Allocates what the globals point to, the first time. */
teff_status teff_gpu_get_globals(teff_gpu *gpu, teff_gpu_globals *globals);

void teff_gpu_suspect(teff_gpu *gpu, const char *name);
void teff_gpu_acquit(teff_gpu *gpu);

/* Refuses, by name, an argument that the GPU certainly cannot follow. */
teff_status teff_gpu_check_pointers(teff_gpu *gpu, const teff_job *job);

/* Sets gpu->fault: which kernels it may be, `where`, and the kernel's own report or else `cause`.
 */
void teff_gpu_record_fault(teff_gpu *gpu, const char *where, const char *cause);

/* Whether this process can read the address. */
bool teff_is_host_readable(const void *address);

void teff_gpu_release_set(teff_gpu *gpu, teff_gpu_buffers *buffers);
void teff_gpu_release_buffers(teff_gpu *gpu);

/* Everything above needs the turn. */
typedef struct teff_gpu_turn {
    teff_gpu *gpu; /* nullptr if the space is unusable, which has then been reported */
    bool entered;
} teff_gpu_turn;
teff_gpu_turn teff_gpu_enter(teff_space space);
teff_status teff_gpu_leave(teff_gpu_turn turn, teff_status status); /* returns `status` */

/* Most of a GPU's teff_backend. */
void teff_gpu_space_forked(teff_space space);
teff_status teff_gpu_space_allocate(teff_allocation *allocation, bool zero);
teff_status teff_gpu_space_release(const teff_allocation *allocation);
teff_status teff_gpu_space_copy(teff_space space, void *to, const void *from, size_t bytes,
                                bool wait);
teff_status teff_gpu_space_follow(teff_space waiter, teff_space other);
teff_status teff_gpu_space_launch(teff_space space, const teff_job *job);
teff_status teff_gpu_space_fence(teff_space space);
#define TEFF_GPU_SPACE_OPERATIONS                                         \
    .forked = teff_gpu_space_forked, .allocate = teff_gpu_space_allocate, \
    .release = teff_gpu_space_release, .copy = teff_gpu_space_copy,       \
    .launch = teff_gpu_space_launch, .fence = teff_gpu_space_fence,       \
    .follow = teff_gpu_space_follow
