#pragma once

#include "gravity.h"

#include <teff/teff.h>

/* Takes each body once round its orbit. */
teff_status go_round(teff_range, body *bodies, int steps);
