/* Runs a kernel's work on the pool, in the way that its last launch suggests. */
#pragma once

#include "backend/threads/pool.h"

#include <teff/detail/launch.h>

/* Whether a launch is likely to be over before workers could help with it. */
bool teff_pace_is_brief(const teff_history *history, int64_t iterations);

/* Records whether the caller did finish such a launch alone, in good time. */
void teff_pace_note_start(teff_history *history, bool in_time);

/* The work has `iterations` iterations in all. `chunk` of them go in each piece, or if that is 0,
 * as many as pay for claiming it. The work's head start is given only if the launch looks brief. */
teff_status teff_pace_run(teff_pool *pool, teff_work *work, teff_history *history,
                          int64_t iterations, int64_t chunk);
