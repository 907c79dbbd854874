/* Runs a kernel's work on the pool, in the way that its last launch suggests. */
#pragma once

#include "backend/threads/pool.h"

#include <teff/detail/launch.h>

/* The work has `iterations` iterations in all. `chunk` of them go in each piece, or if that is 0,
 * as many as pay for claiming it. */
teff_status teff_pace_run(teff_pool *pool, teff_work work, teff_history *history,
                          int64_t iterations, int64_t chunk);
