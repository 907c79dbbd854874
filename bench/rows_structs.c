/* Reductions and scans of structs. */
#include "rows.h"

TEFF_FOR(fill_terms, i, (teff_double_1d, x)) { TEFF_AT(x, i) = (double)work_term(i); }

static teff_double_1d new_terms(int64_t n) {
    const teff_double_1d x = teff_view_new(teff_double_1d, space, "x", (n));
    fill_terms(upto(n), x);
    return x;
}

TEFF_REDUCE(least_term, i, TEFF_MINLOC(double), least, (teff_double_1d, x)) {
    teff_minloc_update(least, TEFF_AT(x, i), i);
}

BENCH_ROW(reduce_minloc) {
    TEFF_SCOPED const teff_double_1d x = new_terms(n);
    teff_view_set(x, -1, n / 3);
    TEFF_VALUE(TEFF_MINLOC(double)) least = {};
    BENCH_TIME { least_term(upto(n), &least, x); }
    bench_check(least.value == -1 && least.index == n / 3);
}

/* Defines the rows of a struct of `count` sums. */
#define ROWS_OF(sums, count)                                                               \
    TEFF_REDUCER(add_##sums, work_##sums, into, next, {}) {                                \
        work_add_sums(into->of, next->of, count);                                          \
    }                                                                                      \
    TEFF_REDUCE(reduce_##sums, i, add_##sums, total, (teff_double_1d, x)) {                \
        work_add_multiples(total->of, TEFF_AT(x, i), count);                               \
    }                                                                                      \
    TEFF_SCAN(scan_##sums, i, add_##sums, total, final, (teff_double_1d, to),              \
              (teff_double_1d, x)) {                                                       \
        work_add_multiples(total->of, TEFF_AT(x, i), count);                               \
        if (final)                                                                         \
            TEFF_AT(to, i) = work_sum_of(total->of, count);                                \
    }                                                                                      \
    BENCH_ROW(reduce_##sums) {                                                             \
        TEFF_SCOPED const teff_double_1d x = new_terms(n);                                 \
        work_##sums total = {};                                                            \
        BENCH_TIME { reduce_##sums(upto(n), &total, x); }                                  \
        bench_check(work_sum_of(total.of, count) == work_multiples_through(n - 1, count)); \
    }                                                                                      \
    BENCH_ROW(scan_##sums) {                                                               \
        TEFF_SCOPED const teff_double_1d x = new_terms(n), to = new_terms(n);              \
        BENCH_TIME {                                                                       \
            scan_##sums(upto(n), nullptr, to, x);                                          \
            teff_fence(space);                                                             \
        }                                                                                  \
        bench_check(teff_view_get(to, n - 1) == work_multiples_through(n - 1, count));     \
    }

ROWS_OF(sums4, 4)
ROWS_OF(sums9, 9)
ROWS_OF(sums21, 21)
