/* Random fills. */
#include "array_work.h"
#include "rows.h"
#include <teff/random.h>

TEFF_REDUCE(sum_draws, i, TEFF_SUM(double), sum, (const double *, x)) { *sum += x[i]; }

static void time_fill(int64_t n, bool normal) {
    TEFF_SCOPED const teff_double_1d x = teff_view_new(teff_double_1d, space, "x", (n));
    BENCH_TIME {
        if (normal)
            teff_fill_normal(x, 1, 0.5, 1);
        else
            teff_fill_uniform(x, 1, 0, 1);
        teff_fence(space);
    }
    double sum;
    sum_draws(upto(n), &sum, x.data);
    bench_check(work_is_near(sum, 0.5, n));
}

BENCH_ROW(random_fill) { time_fill(n, false); }
BENCH_ROW(random_normal) { time_fill(n, true); }
