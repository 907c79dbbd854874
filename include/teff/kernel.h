/* Kernels. Each macro is the head of a function, at file scope, whose body is one iteration. It
 * also defines a launch function with the kernel's name, which returns a teff_status.
 *
 * The index is one name, for a launch over a teff_range, or a list such as (i, j, k), for a launch
 * over a teff_box. Indices are int64_t. Up to 32 arguments follow, each written (type, name); they
 * are copied at launch. Iterations may run in any order and at the same time. */
#pragma once

#include <teff/detail/kernel_head.h>
#include <teff/range.h>
#include <teff/reducer.h>

/*     TEFF_FOR(axpy, i, (double, a), (const double *, x), (double *, y)) { y[i] += a * x[i]; }
 *
 * axpy(range, a, x, y) does what this does, and on a GPU returns without waiting:
 *
 *     for (int64_t i = begin; i < end; i++) body(i);
 */
#define TEFF_FOR(name, ...) TEFF_FOR_HEAD_(TEFF_NAME_TUPLE_(name), 0, __VA_ARGS__)

/*     TEFF_REDUCE(norm2, i, TEFF_SUM(double), sum, (const double *, x)) { *sum += x[i] * x[i]; }
 *
 * norm2(range, &result, x) does what this does, and waits unless range.result_in_space is set:
 *
 *     result = identity;
 *     for (int64_t i = begin; i < end; i++) body(i, &result);
 */
#define TEFF_REDUCE(name, ...) TEFF_REDUCE_HEAD_(TEFF_NAME_TUPLE_(name), 0, __VA_ARGS__)

/*     TEFF_SCAN(offsets, i, TEFF_SUM(int), total, final, (const int *, count), (int *, start)) {
 *         if (final) start[i] = *total;
 *         *total += count[i];
 *     }
 *
 * offsets(range, &total, count, start) does what this does; &total may be NULL:
 *
 *     total = identity;
 *     for (int64_t i = begin; i < end; i++) body(i, &total, true);
 *
 * The body also runs any number of times with `final` false, and must then only join into the
 * value. */
#define TEFF_SCAN(name, ...) TEFF_SCAN_HEAD_(TEFF_NAME_TUPLE_(name), __VA_ARGS__)

/* Wrap a kernel's name in either or both. TEFF_EXTERN gives the launch function external linkage,
 * so other files can call it through an ordinary prototype. TEFF_HOST_ONLY builds no GPU code, so
 * the body may use anything. */
#define TEFF_EXTERN(name) TEFF_NAME_WITH_(TEFF_NAME_EXTERN_, TEFF_NAME_TUPLE_(name))
#define TEFF_HOST_ONLY(name) TEFF_NAME_WITH_(TEFF_NAME_HOST_ONLY_, TEFF_NAME_TUPLE_(name))
