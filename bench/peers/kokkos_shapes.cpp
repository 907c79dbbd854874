#include "kokkos.hpp"
#include <Kokkos_Sort.hpp>

using Kokkos::parallel_for, Kokkos::parallel_reduce, Kokkos::View;

BENCH_ROW(scale_float) {
    const View<float *> to("to", n), from("from", n);
    Kokkos::deep_copy(from, 2);
    BENCH_TIME {
        parallel_for(upto(n), KOKKOS_LAMBDA(int64_t i) { to(i) = 3 * from(i); });
        fence();
    }
    bench_check(fetch(to, n - 1) == 6);
}

BENCH_ROW(fill_zero) {
    const View<int *> x("x", n);
    Kokkos::deep_copy(x, 1);
    BENCH_TIME {
        Kokkos::deep_copy(*instance, x, 0);
        fence();
    }
    bench_check(fetch(x, n - 1) == 0);
}

static void time_relayout(int64_t rows, int64_t columns) {
    const View<double **, Kokkos::LayoutRight> from("from", rows, columns);
    const View<double **, Kokkos::LayoutLeft> to("to", rows, columns);
    Kokkos::deep_copy(Kokkos::subview(from, rows - 1, 1), 5);
    BENCH_TIME {
        Kokkos::deep_copy(*instance, to, from);
        fence();
    }
    bench_check(fetch(to, rows - 1, 1) == 5);
}

BENCH_ROW(relayout3) { time_relayout(n / 3, 3); }
BENCH_ROW(relayout19) { time_relayout(n / 19, 19); }

struct AddRows {
    using value_type = double[];
    int value_count;
    View<double **> m;
    KOKKOS_FUNCTION void operator()(int64_t i, value_type sums) const {
        for (int j = 0; j < value_count; j++)
            sums[j] += m(i, j);
    }
};

BENCH_ROW(column_sums) {
    const AddRows add{SUMMED_COLUMNS, View<double **>("m", n, int64_t(SUMMED_COLUMNS))};
    Kokkos::deep_copy(add.m, 2);
    double sums[SUMMED_COLUMNS] = {};
    BENCH_TIME { parallel_reduce(upto(n), add, sums); }
    bench_check(sums[0] == 2 * n && sums[SUMMED_COLUMNS - 1] == sums[0]);
}

struct ByFirst {
    KOKKOS_FUNCTION bool operator()(const work_sums9 &a, const work_sums9 &b) const {
        return a.of[0] < b.of[0];
    }
};

BENCH_ROW(sort_records) {
    const View<work_sums9 *> r("records", n);
    int64_t round = 0;
    BENCH_TIME {
        bench_pause();
        round++;
        parallel_for(upto(n), KOKKOS_LAMBDA(int64_t i) { r(i).of[0] = work_record_key(i, round); });
        fence();
        bench_resume();
        Kokkos::sort(*instance, r, ByFirst());
        fence();
    }
    bench_check(fetch(r, 0).of[0] < fetch(r, n / 2).of[0] &&
                fetch(r, n / 2).of[0] < fetch(r, n - 1).of[0]);
}
