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

const teff_backend teff_threads_backend = {.name = "threads",
                                           .open = open_threads,
                                           .launch = launch,
                                           .split = teff_threads_split,
                                           TEFF_HOST_SPACE_OPERATIONS};
