/* Copies to, from and within a GPU's memory. */
#include "backend/gpu/gpu.h"
#include "backend/host/host.h"
#include "core/arithmetic.h"

#include <string.h>

enum {
    STAGED_BYTES = 4 << 20, /* a smaller copy would take too long to repay the stage's allocation */
    SHORT_BYTES = 512 << 10, /* up to this, a download is faster through the stage on one thread */
    STAGING_THREADS = 2,
    FEWEST_PARTS = 4, /* the first or the last overlaps with nothing */
    HALF_STAGE = 4 << 20
};

/* A GPU cannot fetch ordinary host memory. The driver passes it through pinned memory with one
 * thread, at a fraction of the link's speed. Here all of the host's threads work on one half of a
 * pinned stage, while the other half is on the link. */
typedef struct transfer {
    teff_gpu *gpu;
    teff_space host;
    char *to;
    const char *from;
    size_t bytes, part;
} transfer;

static char *stage_of(const transfer *t, size_t at) {
    return t->gpu->stage.start + at / t->part % 2 * HALF_STAGE;
}

static size_t part_at(const transfer *t, size_t at) {
    return t->bytes - at < t->part ? t->bytes - at : t->part;
}

static teff_status upload(const transfer *t) {
    for (size_t at = 0; at < t->bytes; at += t->part) {
        TEFF_TRY(teff_host_copy_now(t->host, stage_of(t, at), t->from + at, part_at(t, at)));
        TEFF_TRY(teff_gpu_wait(t->gpu));
        TEFF_TRY(t->gpu->driver->copy(t->gpu, t->to + at, stage_of(t, at), part_at(t, at)));
    }
    return teff_gpu_wait(t->gpu);
}

static teff_status download(const transfer *t) {
    TEFF_TRY(t->gpu->driver->copy(t->gpu, stage_of(t, 0), t->from, part_at(t, 0)));
    for (size_t at = 0, next = t->part; at < t->bytes; at = next, next += t->part) {
        TEFF_TRY(teff_gpu_wait(t->gpu));
        if (next < t->bytes)
            TEFF_TRY(
                t->gpu->driver->copy(t->gpu, stage_of(t, next), t->from + next, part_at(t, next)));
        TEFF_TRY(teff_host_copy_now(t->host, t->to + at, stage_of(t, at), part_at(t, at)));
    }
    return TEFF_OK;
}

static teff_status copy_overlapping(teff_gpu *gpu, void *to, const void *from, size_t bytes) {
    teff_allocation room = {
        .bytes = bytes, .space = gpu->space, .label = "room for an overlapping copy"};
    TEFF_TRY(gpu->driver->allocate(gpu, &room, false));
    teff_status status = gpu->driver->copy(gpu, room.start, from, bytes);
    if (!status)
        status = gpu->driver->copy(gpu, to, room.start, bytes);
    gpu->driver->release(gpu, &room);
    return status ? status : teff_gpu_wait(gpu);
}

static teff_status download_short(teff_gpu *gpu, void *to, const void *from, size_t bytes) {
    TEFF_TRY(teff_gpu_reserve(gpu, &gpu->stage, SHORT_BYTES, TEFF_MEMORY_PINNED));
    TEFF_TRY(gpu->driver->copy(gpu, gpu->stage.start, from, bytes));
    TEFF_TRY(teff_gpu_wait(gpu));
    memcpy(to, gpu->stage.start, bytes);
    return TEFF_OK;
}

/* `host` is nullptr if its threads are not to help. Otherwise one side is the GPU's own memory. */
static teff_status copy_and_wait(teff_gpu *gpu, teff_space host, void *to, const void *from,
                                 size_t bytes) {
    if (overlap(to, from, bytes))
        return copy_overlapping(gpu, to, from, bytes);
    if (bytes <= SHORT_BYTES && teff_gpu_owns(from) && gpu->driver->is_pageable(to))
        return download_short(gpu, to, from, bytes);
    const bool uploads = host && teff_gpu_owns(to);
    if (!host || !gpu->driver->is_pageable(uploads ? from : to)) {
        TEFF_TRY(gpu->driver->copy(gpu, to, from, bytes));
        return teff_gpu_wait(gpu);
    }
    /* Earlier work may still write the source, or use the stage. */
    TEFF_TRY(teff_gpu_wait(gpu));
    TEFF_TRY(teff_gpu_reserve(gpu, &gpu->stage, (size_t)2 * HALF_STAGE, TEFF_MEMORY_PINNED));
    const size_t part = round_up(bytes / FEWEST_PARTS, TEFF_ALIGNMENT);
    return (uploads ? upload : download)(
        &(transfer){gpu, host, to, from, bytes, part < HALF_STAGE ? part : HALF_STAGE});
}

teff_status teff_gpu_space_copy(teff_space space, void *to, const void *from, size_t bytes,
                                bool wait) {
    teff_space host = nullptr;
    if (wait && bytes >= STAGED_BYTES && teff_gpu_owns(to) != teff_gpu_owns(from) &&
        !(host = teff_host_space()))
        return teff_last_failure();
    /* Instances on the host have its cores to themselves. */
    if (host && (host->concurrency < STAGING_THREADS ||
                 __atomic_load_n(&host->instances, __ATOMIC_RELAXED)))
        host = nullptr;
    const teff_gpu_turn turn = teff_gpu_enter(space);
    if (!turn.gpu)
        return TEFF_ERROR_DEVICE;
    return teff_gpu_leave(turn, wait ? copy_and_wait(turn.gpu, host, to, from, bytes)
                                     : turn.gpu->driver->copy(turn.gpu, to, from, bytes));
}
