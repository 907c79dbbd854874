#include "backend/host/host.h"

static teff_opening open_serial(teff_space space) {
    return teff_host_open(space, (teff_cpus){.threads = 1});
}

static teff_status launch(teff_space space, const teff_job *job) {
    return teff_host_launch(space, job, true);
}

const teff_backend teff_serial_backend = {
    .name = "serial",
    .is_host = true,
    .open = open_serial,
    .close = teff_host_close,
    .forked = teff_host_forked,
    .allocate = teff_host_allocate,
    .release = teff_host_release,
    .copy = teff_host_copy,
    .launch = launch,
    .fence = teff_host_fence,
};
