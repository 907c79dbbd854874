/* teff: write a loop body once and run it serially, on CPU threads or on a GPU.
 *
 * C++ gets the host's part: spaces, memory, ranges, views, handles, instances, graphs and regions.
 */
#pragma once

#include <teff/detail/unique.h> /* its pragma must outlast the pop below */

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers" /* C++ warns of designated ones */
#include <teff/error.h>
#include <teff/graph.h>
#include <teff/instance.h>
#include <teff/league.h>
#include <teff/memory.h>
#include <teff/profile.h>
#include <teff/range.h>
#include <teff/runtime.h>
#include <teff/shared.h>
#include <teff/space.h>
#include <teff/view.h>
#include <teff/view_copy.h>
#pragma GCC diagnostic pop

#ifndef __cplusplus
#include <teff/atomic.h>
#include <teff/dual_view.h>
#include <teff/kernel.h>
#include <teff/reducer.h>
#include <teff/scatter.h>
#include <teff/slice.h>
#include <teff/team.h>
#include <teff/token.h>
#endif
