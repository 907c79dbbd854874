/* A GPU as a space: threads take turns on it, and a fault lasts. */
#include "backend/gpu/gpu.h"

teff_gpu_turn teff_gpu_enter(teff_space space) {
    teff_gpu *const gpu = space->state;
    if (gpu->in_forked_child) {
        teff_fail(TEFF_ERROR_DEVICE,
                  "%s: the GPU cannot be used in a forked child; use a host space, or exec",
                  space->backend->name);
        return (teff_gpu_turn){};
    }
    pthread_mutex_lock(&gpu->lock);
    if (!gpu->fault[0])
        return (teff_gpu_turn){gpu, gpu->driver->enter(gpu)};
    pthread_mutex_unlock(&gpu->lock);
    teff_fail(TEFF_ERROR_DEVICE, "%s", gpu->fault);
    return (teff_gpu_turn){};
}

teff_status teff_gpu_leave(teff_gpu_turn turn, teff_status status) {
    turn.gpu->driver->leave(turn.entered);
    pthread_mutex_unlock(&turn.gpu->lock);
    return status;
}

static bool is_forked(const struct teff_instance *space) {
    return ((const teff_gpu *)space->state)->in_forked_child;
}

void teff_gpu_space_forked(teff_space space) { ((teff_gpu *)space->state)->in_forked_child = true; }

teff_status teff_gpu_space_allocate(teff_allocation *allocation, bool zero) {
    const teff_gpu_turn turn = teff_gpu_enter(allocation->space);
    return turn.gpu ? teff_gpu_leave(turn, turn.gpu->driver->allocate(turn.gpu, allocation, zero))
                    : TEFF_ERROR_DEVICE;
}

/* A forked child has nothing to free or wait for, so it can clean up as its parent does. */
teff_status teff_gpu_space_release(const teff_allocation *allocation) {
    if (is_forked(allocation->space))
        return TEFF_OK;
    const teff_gpu_turn turn = teff_gpu_enter(allocation->space);
    return turn.gpu ? teff_gpu_leave(turn, turn.gpu->driver->release(turn.gpu, allocation))
                    : TEFF_ERROR_DEVICE;
}

teff_status teff_gpu_space_fence(teff_space space) {
    if (is_forked(space))
        return TEFF_OK;
    const teff_gpu_turn turn = teff_gpu_enter(space);
    return turn.gpu ? teff_gpu_leave(turn, teff_gpu_wait(turn.gpu)) : TEFF_ERROR_DEVICE;
}

teff_status teff_gpu_space_launch(teff_space space, const teff_job *job) {
    const teff_gpu_turn turn = teff_gpu_enter(space);
    return turn.gpu ? teff_gpu_leave(turn, teff_gpu_launch_job(turn.gpu, job)) : TEFF_ERROR_DEVICE;
}

teff_status teff_gpu_space_follow(teff_space waiter, teff_space other) {
    const teff_gpu_turn turn = teff_gpu_enter(waiter);
    return turn.gpu ? teff_gpu_leave(turn, turn.gpu->driver->follow(turn.gpu, other->state))
                    : TEFF_ERROR_DEVICE;
}
