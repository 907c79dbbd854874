/* A GPU as a space: threads take turns on it, and a fault lasts. */
#include "backend/gpu/gpu.h"

typedef struct turn {
    teff_gpu *gpu; /* NULL if the space is unusable, which has then been reported */
    bool pushed;
} turn;

static turn enter(teff_space space) {
    teff_gpu *const gpu = space->state;
    if (gpu->in_forked_child) {
        teff_fail(TEFF_ERROR_DEVICE,
                  "%s: the GPU cannot be used in a forked child; use a host space, or exec",
                  space->backend->name);
        return (turn){0};
    }
    pthread_mutex_lock(&gpu->lock);
    if (!gpu->fault[0])
        return (turn){gpu, gpu->driver->enter(gpu)};
    pthread_mutex_unlock(&gpu->lock);
    teff_fail(TEFF_ERROR_DEVICE, "%s", gpu->fault);
    return (turn){0};
}

static teff_status leave(turn t, teff_status status) {
    t.gpu->driver->leave(t.pushed);
    pthread_mutex_unlock(&t.gpu->lock);
    return status;
}

static bool is_forked(const struct teff_instance *space) {
    return ((const teff_gpu *)space->state)->in_forked_child;
}

void teff_gpu_space_forked(teff_space space) { ((teff_gpu *)space->state)->in_forked_child = true; }

teff_status teff_gpu_space_allocate(teff_allocation *allocation, bool zero) {
    const turn t = enter(allocation->space);
    return t.gpu ? leave(t, t.gpu->driver->allocate(t.gpu, allocation, zero)) : TEFF_ERROR_DEVICE;
}

/* A forked child has nothing to free or wait for, so it can clean up as its parent does. */
teff_status teff_gpu_space_release(const teff_allocation *allocation) {
    if (is_forked(allocation->space))
        return TEFF_OK;
    const turn t = enter(allocation->space);
    return t.gpu ? leave(t, t.gpu->driver->release(t.gpu, allocation)) : TEFF_ERROR_DEVICE;
}

teff_status teff_gpu_space_fence(teff_space space) {
    if (is_forked(space))
        return TEFF_OK;
    const turn t = enter(space);
    return t.gpu ? leave(t, teff_gpu_wait(t.gpu)) : TEFF_ERROR_DEVICE;
}

teff_status teff_gpu_space_copy(teff_space space, void *to, const void *from, size_t bytes) {
    const turn t = enter(space);
    return t.gpu ? leave(t, teff_gpu_copy(t.gpu, to, from, bytes)) : TEFF_ERROR_DEVICE;
}

teff_status teff_gpu_space_launch(teff_space space, const teff_job *job) {
    const turn t = enter(space);
    return t.gpu ? leave(t, teff_gpu_launch_job(t.gpu, job)) : TEFF_ERROR_DEVICE;
}
