/* What the serial and threads back ends share. The state of each is a teff_pool. */
#pragma once

#include "backend/threads/pool.h"
#include "core/backend.h"

teff_opening teff_host_open(teff_space space, teff_cpus cpus);
void teff_host_close(teff_space space);
void teff_host_forked(teff_space space);
teff_status teff_host_fence(teff_space space);

teff_status teff_host_allocate(teff_allocation *allocation, bool zero);
teff_status teff_host_release(const teff_allocation *allocation);
void teff_host_drop_spares(void);
teff_status teff_host_copy(teff_space space, void *to, const void *from, size_t bytes, bool wait);

/* Does not wait for the pool: if that is busy, the caller copies alone. The sides are apart. */
teff_status teff_host_copy_now(teff_space space, void *to, const void *from, size_t bytes);

teff_status teff_threads_split(teff_space instance, teff_space parent, const void *how);

/* With plain_scan, a scan is one pass whatever its type. */
teff_status teff_host_launch(teff_space space, const teff_job *job, bool plain_scan);

/* Most of the teff_backend of serial and of threads. */
#define TEFF_HOST_SPACE_OPERATIONS                                                        \
    .is_host = true, .close = teff_host_close, .forked = teff_host_forked,                \
    .allocate = teff_host_allocate, .release = teff_host_release, .copy = teff_host_copy, \
    .fence = teff_host_fence
