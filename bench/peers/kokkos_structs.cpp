#include "kokkos.hpp"

using Kokkos::parallel_for, Kokkos::parallel_reduce, Kokkos::parallel_scan, Kokkos::View;

static View<double *> new_terms(int64_t n) {
    const View<double *> x("x", n);
    parallel_for(upto(n), KOKKOS_LAMBDA(int64_t i) { x(i) = work_term(i); });
    return x;
}

BENCH_ROW(reduce_minloc) {
    using MinLoc = Kokkos::MinLoc<double, int64_t>;
    const View<double *> x = new_terms(n);
    Kokkos::deep_copy(Kokkos::subview(x, n / 3), -1);
    MinLoc::value_type least = {};
    BENCH_TIME {
        parallel_reduce(
            upto(n),
            KOKKOS_LAMBDA(int64_t i, MinLoc::value_type &l) {
                if (x(i) < l.val) {
                    l.val = x(i);
                    l.loc = i;
                }
            },
            MinLoc(least));
    }
    bench_check(least.val == -1 && least.loc == n / 3);
}

template <class Sums> struct AddMultiples {
    using value_type = Sums;
    static constexpr int count = sizeof(Sums) / sizeof(double);
    View<double *> x, to;
    KOKKOS_FUNCTION void operator()(int64_t i, Sums &total) const {
        work_add_multiples(total.of, x(i), count);
    }
    KOKKOS_FUNCTION void operator()(int64_t i, Sums &total, bool final) const {
        work_add_multiples(total.of, x(i), count);
        if (final)
            to(i) = work_sum_of(total.of, count);
    }
    KOKKOS_FUNCTION void init(Sums &total) const { total = {}; }
    KOKKOS_FUNCTION void join(Sums &into, const Sums &next) const {
        work_add_sums(into.of, next.of, count);
    }
};

template <class Sums> static void time_reduce(int64_t n) {
    const AddMultiples<Sums> add{new_terms(n), {}};
    Sums total = {};
    BENCH_TIME { parallel_reduce(upto(n), add, total); }
    bench_check(work_sum_of(total.of, add.count) == work_multiples_through(n - 1, add.count));
}

template <class Sums> static void time_scan(int64_t n) {
    const AddMultiples<Sums> add{new_terms(n), new_terms(n)};
    BENCH_TIME {
        parallel_scan(upto(n), add);
        fence();
    }
    bench_check(fetch(add.to, n - 1) == work_multiples_through(n - 1, add.count));
}

BENCH_ROW(reduce_sums4) { time_reduce<work_sums4>(n); }
BENCH_ROW(reduce_sums9) { time_reduce<work_sums9>(n); }
BENCH_ROW(reduce_sums21) { time_reduce<work_sums21>(n); }
BENCH_ROW(scan_sums4) { time_scan<work_sums4>(n); }
BENCH_ROW(scan_sums9) { time_scan<work_sums9>(n); }
BENCH_ROW(scan_sums21) { time_scan<work_sums21>(n); }
