#include "backend/host/host.h"

static teff_opening open_serial(teff_space space) {
    return teff_host_open(space, (teff_cpus){.threads = 1});
}

static teff_status launch(teff_space space, const teff_job *job) {
    return teff_host_launch(space, job, true);
}

const teff_backend teff_serial_backend = {
    .name = "serial", .open = open_serial, .launch = launch, TEFF_HOST_SPACE_OPERATIONS};
