#include "backend/host/host.h"
#include "core/settings.h"

#include <stdio.h>

static teff_opening open_threads(teff_space space) {
    teff_cpus cpus;
    if (teff_cpus_find(&cpus, teff_chosen.threads))
        return teff_host_open(space, cpus);
    snprintf(space->missing, sizeof space->missing,
             "hwloc cannot tell which processors this process may use");
    return TEFF_BROKEN;
}

static teff_status launch(teff_space space, const teff_job *job) {
    return teff_host_launch(space, job, false);
}

const teff_backend teff_threads_backend = {
    .name = "threads",
    .is_host = true,
    .open = open_threads,
    .close = teff_host_close,
    .forked = teff_host_forked,
    .allocate = teff_host_allocate,
    .release = teff_host_release,
    .copy = teff_host_copy,
    .launch = launch,
    .fence = teff_host_fence,
    .split = teff_threads_split,
};
