#include "kokkos.hpp"

using Kokkos::parallel_for, Kokkos::parallel_reduce, Kokkos::parallel_scan, Kokkos::View;

BENCH_ROW(launch_for_async) {
    View<int64_t *> x("x", n);
    BENCH_TIME {
        for (int k = 0; k < ASYNC_LAUNCHES; k++)
            parallel_for(upto(n), KOKKOS_LAMBDA(int64_t i) { x(i)++; });
        fence();
    }
    bench_divide(ASYNC_LAUNCHES);
    bench_check(fetch(x, 0) == bench_repetitions() * ASYNC_LAUNCHES);
}

BENCH_ROW(launch_for_fenced) {
    View<int64_t *> x("x", n);
    BENCH_TIME {
        parallel_for(upto(n), KOKKOS_LAMBDA(int64_t i) { x(i)++; });
        fence();
    }
    bench_check(fetch(x, n - 1) == bench_repetitions());
}

#ifndef KOKKOS_ENABLE_CUDA
BENCH_ROW(launch_every_thread) {
    const int threads = instance->concurrency();
    View<int64_t> arrived("arrived");
    BENCH_TIME {
        const int64_t wanted = threads * bench_repetitions();
        parallel_for(upto(threads).set_chunk_size(1),
                     [=](int64_t) { work_meet(&arrived(), wanted); });
        fence();
    }
    bench_check(arrived() == threads * bench_repetitions());
}
#endif

BENCH_ROW(launch_reduce) {
    int64_t sum = 0;
    BENCH_TIME {
        parallel_reduce(upto(n), KOKKOS_LAMBDA(int64_t i, int64_t &s) { s += i + 1; }, sum);
    }
    bench_check(sum == n * (n + 1) / 2);
}

BENCH_ROW(launch_scan) {
    int64_t sum = 0;
    BENCH_TIME {
        parallel_scan(upto(n), KOKKOS_LAMBDA(int64_t i, int64_t &s, bool) { s += i + 1; }, sum);
    }
    bench_check(sum == n * (n + 1) / 2);
}

static void fill_inputs(const View<double *> &b, const View<double *> &c) {
    parallel_for(
        upto(b.size()), KOKKOS_LAMBDA(int64_t i) {
            b(i) = work_b(i);
            c(i) = work_c(i);
        });
}

BENCH_ROW(triad) {
    View<double *> a("a", n), b("b", n), c("c", n);
    fill_inputs(b, c);
    const double s = 3;
    BENCH_TIME {
        parallel_for(upto(n), KOKKOS_LAMBDA(int64_t i) { a(i) = b(i) + s * c(i); });
        fence();
    }
    int64_t wrong;
    parallel_reduce(
        upto(n), KOKKOS_LAMBDA(int64_t i, int64_t &w) { w += a(i) != work_b(i) + 3 * work_c(i); },
        wrong);
    bench_check(wrong == 0);
}

BENCH_ROW(dot) {
    View<double *> b("b", n), c("c", n);
    fill_inputs(b, c);
    double sum = 0;
    BENCH_TIME {
        parallel_reduce(upto(n), KOKKOS_LAMBDA(int64_t i, double &s) { s += b(i) * c(i); }, sum);
    }
    bench_check(sum == work_dot(n));
}

BENCH_ROW(scan_triangle) {
    View<int> errors("errors");
    int64_t sum = 0;
    BENCH_TIME {
        parallel_scan(
            upto(n),
            KOKKOS_LAMBDA(int64_t i, int64_t &s, bool final) {
                work_triangle(i, &s);
                if (final && s != (i + 1) * (i + 2) / 2)
                    Kokkos::atomic_inc(&errors());
            },
            sum);
    }
    bench_check(sum == n * (n + 1) / 2 && fetch(errors) == 0);
}

BENCH_ROW(scan_array) {
    View<int64_t *> in("in", n), out("out", n);
    parallel_for(upto(n), KOKKOS_LAMBDA(int64_t i) { in(i) = work_term(i); });
    BENCH_TIME {
        parallel_scan(
            upto(n), KOKKOS_LAMBDA(int64_t i, int64_t &s, bool final) {
                s += in(i);
                if (final)
                    out(i) = s;
            });
        fence();
    }
    int64_t wrong;
    parallel_reduce(
        upto(n), KOKKOS_LAMBDA(int64_t i, int64_t &w) { w += out(i) != work_terms_through(i); },
        wrong);
    bench_check(wrong == 0);
}

template <class Policy>
static void time_chains(const Policy &policy, int64_t steps, int64_t slope) {
    const int64_t n = policy.end();
    View<uint64_t *> out("out", n);
    BENCH_TIME {
        parallel_for(
            policy, KOKKOS_LAMBDA(int64_t i) { out(i) = work_chain(i, steps + slope * i); });
        fence();
    }
    bench_check(fetch(out, n - 1) == work_chain(n - 1, steps + slope * (n - 1)));
}

BENCH_ROW(slow_for) { time_chains(upto(n), SLOW_STEPS, 0); }

BENCH_ROW(triangular) {
    time_chains(light(Kokkos::RangePolicy<Kokkos::Schedule<Kokkos::Dynamic>>(0, n)), 0, 1);
}

BENCH_ROW(slow_reduce) {
    uint64_t sum = 0;
    BENCH_TIME {
        parallel_reduce(
            upto(n), KOKKOS_LAMBDA(int64_t i, uint64_t &s) { s += work_chain(i, SLOW_STEPS); },
            sum);
    }
    bench_check(sum == work_sum_of_chains(n));
}

BENCH_ROW(scan_uneven) {
    View<uint64_t *> out("out", n);
    uint64_t sum = 0;
    BENCH_TIME {
        parallel_scan(
            upto(n),
            KOKKOS_LAMBDA(int64_t i, uint64_t &s, bool final) {
                s += work_uneven(i, n);
                if (final)
                    out(i) = s;
            },
            sum);
    }
    bench_check(sum == work_sum_of_uneven(n) && fetch(out, n - 1) == sum);
}

struct GaussianPairs {
    using value_type = ep_tally;
    KOKKOS_FUNCTION void operator()(int64_t batch, ep_tally &sum) const { ep_batch(batch, &sum); }
    KOKKOS_FUNCTION void init(ep_tally &sum) const { sum = ep_tally{}; }
    KOKKOS_FUNCTION void join(ep_tally &into, const ep_tally &next) const { ep_join(&into, &next); }
};

BENCH_ROW(ep) {
    ep_tally sum{};
    BENCH_TIME { parallel_reduce(upto(n / EP_PAIRS_PER_BATCH), GaussianPairs{}, sum); }
    bench_check(ep_error(n, &sum) <= 1e-8);
}
