/* Launches, streams, scans and uneven work. */
#include "rows.h"

TEFF_FOR(bump, i, (int64_t *, x)) { x[i]++; }
TEFF_REDUCE(total, i, TEFF_SUM(int64_t), sum) { *sum += i + 1; }
TEFF_SCAN(running_total, i, TEFF_SUM(int64_t), sum, final) { *sum += i + 1; }

BENCH_ROW(launch_for_async) {
    ARRAY(int64_t, x, n);
    BENCH_TIME {
        for (int k = 0; k < ASYNC_LAUNCHES; k++)
            bump(upto(n), x);
        teff_fence(space);
    }
    bench_divide(ASYNC_LAUNCHES);
    bench_check(FETCH(x) == bench_repetitions() * ASYNC_LAUNCHES);
}

BENCH_ROW(launch_for_fenced) {
    ARRAY(int64_t, x, n);
    BENCH_TIME {
        bump(upto(n), x);
        teff_fence(space);
    }
    bench_check(FETCH(x + n - 1) == bench_repetitions());
}

TEFF_FOR(TEFF_HOST_ONLY(meet), i, (int64_t *, arrived), (int64_t, wanted)) {
    work_meet(arrived, wanted);
}

BENCH_ROW(launch_every_thread) {
    const int threads = teff_space_concurrency(space);
    ARRAY(int64_t, arrived, 1);
    BENCH_TIME {
        meet(upto(threads), arrived, threads * bench_repetitions());
        teff_fence(space);
    }
    bench_check(*arrived == threads * bench_repetitions());
}

BENCH_ROW(launch_reduce) {
    int64_t sum = 0;
    BENCH_TIME { total(upto(n), &sum); }
    bench_check(sum == n * (n + 1) / 2);
}

BENCH_ROW(launch_scan) {
    int64_t sum = 0;
    BENCH_TIME { running_total(upto(n), &sum); }
    bench_check(sum == n * (n + 1) / 2);
}

TEFF_FOR(fill_inputs, i, (double *, b), (double *, c)) {
    b[i] = work_b(i);
    c[i] = work_c(i);
}
TEFF_FOR(triad, i, (double *, a), (const double *, b), (double, s), (const double *, c)) {
    a[i] = b[i] + s * c[i];
}
TEFF_REDUCE(wrong_triads, i, TEFF_SUM(int64_t), wrong, (const double *, a)) {
    *wrong += a[i] != work_b(i) + 3 * work_c(i);
}
TEFF_REDUCE(dot, i, TEFF_SUM(double), sum, (const double *, b), (const double *, c)) {
    *sum += b[i] * c[i];
}

BENCH_ROW(triad) {
    ARRAY(double, a, n);
    ARRAY(double, b, n);
    ARRAY(double, c, n);
    fill_inputs(upto(n), b, c);
    BENCH_TIME {
        triad(upto(n), a, b, 3, c);
        teff_fence(space);
    }
    int64_t wrong;
    wrong_triads(upto(n), &wrong, a);
    bench_check(wrong == 0);
}

BENCH_ROW(dot) {
    ARRAY(double, b, n);
    ARRAY(double, c, n);
    fill_inputs(upto(n), b, c);
    double sum = 0;
    BENCH_TIME { dot(upto(n), &sum, b, c); }
    bench_check(sum == work_dot(n));
}

TEFF_SCAN(triangle, i, TEFF_SUM(int64_t), sum, final, (int *, errors)) {
    work_triangle(i, sum);
    if (final && *sum != (i + 1) * (i + 2) / 2)
        __atomic_fetch_add(errors, 1, __ATOMIC_RELAXED);
}

BENCH_ROW(scan_triangle) {
    ARRAY(int, errors, 1);
    int64_t sum = 0;
    BENCH_TIME { triangle(upto(n), &sum, errors); }
    bench_check(sum == n * (n + 1) / 2 && FETCH(errors) == 0);
}

TEFF_FOR(fill_terms, i, (int64_t *, in)) { in[i] = work_term(i); }
TEFF_SCAN(prefix_sum, i, TEFF_SUM(int64_t), sum, final, (const int64_t *, in), (int64_t *, out)) {
    *sum += in[i];
    if (final)
        out[i] = *sum;
}
TEFF_REDUCE(wrong_prefixes, i, TEFF_SUM(int64_t), wrong, (const int64_t *, out)) {
    *wrong += out[i] != work_terms_through(i);
}

BENCH_ROW(scan_array) {
    ARRAY(int64_t, in, n);
    ARRAY(int64_t, out, n);
    fill_terms(upto(n), in);
    BENCH_TIME {
        prefix_sum(upto(n), nullptr, in, out);
        teff_fence(space);
    }
    int64_t wrong;
    wrong_prefixes(upto(n), &wrong, out);
    bench_check(wrong == 0);
}

TEFF_FOR(chains, i, (uint64_t *, out), (int64_t, steps), (int64_t, slope)) {
    out[i] = work_chain((uint64_t)i, steps + slope * i);
}
TEFF_REDUCE(sum_chains, i, TEFF_SUM(uint64_t), sum) { *sum += work_chain((uint64_t)i, SLOW_STEPS); }

static void time_chains(int64_t n, int64_t steps, int64_t slope) {
    ARRAY(uint64_t, out, n);
    BENCH_TIME {
        chains(upto(n), out, steps, slope);
        teff_fence(space);
    }
    bench_check(FETCH(out + n - 1) == work_chain((uint64_t)n - 1, steps + slope * (n - 1)));
}

BENCH_ROW(slow_for) { time_chains(n, SLOW_STEPS, 0); }
BENCH_ROW(triangular) { time_chains(n, 0, 1); }

BENCH_ROW(slow_reduce) {
    uint64_t sum = 0;
    BENCH_TIME { sum_chains(upto(n), &sum); }
    bench_check(sum == work_sum_of_chains(n));
}

TEFF_SCAN(uneven, i, TEFF_SUM(uint64_t), sum, final, (int64_t, n), (uint64_t *, out)) {
    *sum += work_uneven(i, n);
    if (final)
        out[i] = *sum;
}

BENCH_ROW(scan_uneven) {
    ARRAY(uint64_t, out, n);
    uint64_t sum = 0;
    BENCH_TIME { uneven(upto(n), &sum, n, out); }
    bench_check(sum == work_sum_of_uneven(n) && FETCH(out + n - 1) == sum);
}

TEFF_REDUCER(add_tallies, ep_tally, into, next, {0, 0, {0}}) { ep_join(into, next); }
TEFF_REDUCE(gaussian_pairs, batch, add_tallies, sum) { ep_batch(batch, sum); }

BENCH_ROW(ep) {
    ep_tally sum = {};
    BENCH_TIME { gaussian_pairs(upto(n / EP_PAIRS_PER_BATCH), &sum); }
    bench_check(ep_error(n, &sum) <= 1e-8);
}
