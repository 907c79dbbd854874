/* teff: write a loop body once and run it serially, on CPU threads or on a GPU. */
#pragma once

#include <teff/error.h>
#include <teff/kernel.h>
#include <teff/memory.h>
#include <teff/range.h>
#include <teff/reducer.h>
#include <teff/runtime.h>
#include <teff/space.h>
