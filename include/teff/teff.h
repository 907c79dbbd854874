/* teff: write a loop body once and run it serially, on CPU threads or on a GPU. */
#pragma once

#include <teff/atomic.h>
#include <teff/dual_view.h>
#include <teff/error.h>
#include <teff/graph.h>
#include <teff/instance.h>
#include <teff/kernel.h>
#include <teff/memory.h>
#include <teff/range.h>
#include <teff/reducer.h>
#include <teff/runtime.h>
#include <teff/scatter.h>
#include <teff/shared.h>
#include <teff/slice.h>
#include <teff/space.h>
#include <teff/team.h>
#include <teff/token.h>
#include <teff/view.h>
#include <teff/view_copy.h>
