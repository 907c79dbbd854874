#include "kokkos.hpp"

using Kokkos::parallel_for, Kokkos::parallel_reduce, Kokkos::parallel_scan, Kokkos::View;

static View<float *> new_floats(int64_t n, bool alternate) {
    const View<float *> x("x", n);
    parallel_for(upto(n), KOKKOS_LAMBDA(int64_t i) { x(i) = alternate ? work_sign(i) : 1; });
    return x;
}

BENCH_ROW(startup) {
    int64_t count;
    parallel_reduce(upto(n), KOKKOS_LAMBDA(int64_t, int64_t &c) { c++; }, count);
    bench_since_start();
    bench_check(count == n);
}

BENCH_ROW(dot_float) {
    const View<float *> x = new_floats(n, true), y = new_floats(n, false);
    float sum = 0;
    BENCH_TIME {
        parallel_reduce(upto(n), KOKKOS_LAMBDA(int64_t i, float &s) { s += x(i) * y(i); }, sum);
    }
    bench_check(sum == work_signs_through(n - 1));
}

BENCH_ROW(reduce_max) {
    const View<float *> x = new_floats(n, true), y = new_floats(n, false);
    float widest = 0;
    BENCH_TIME {
        parallel_reduce(
            upto(n), KOKKOS_LAMBDA(int64_t i, float &w) { work_widen(&w, x(i), y(i)); },
            Kokkos::Max<float>(widest));
    }
    bench_check(widest == (n > 1 ? 1.0F : 0.0F));
}

BENCH_ROW(scan_float) {
    const View<float *> from = new_floats(n, true), to = new_floats(n, false);
    BENCH_TIME {
        parallel_scan(
            upto(n), KOKKOS_LAMBDA(int64_t i, float &sum, bool final) {
                sum += from(i);
                if (final)
                    to(i) = sum;
            });
        fence();
    }
    bench_check(fetch(to, n - 1) == work_signs_through(n - 1));
}

struct Moments {
    using value_type = work_moments;
    View<float *> x;
    KOKKOS_FUNCTION void operator()(int64_t i, value_type &sums) const {
        work_add_moments(&sums, work_moments_of(x(i)));
    }
    KOKKOS_FUNCTION void init(value_type &sums) const { sums = {0, 0, 0}; }
    KOKKOS_FUNCTION void join(value_type &into, const value_type &next) const {
        work_add_moments(&into, next);
    }
};

BENCH_ROW(reduce_struct) {
    const Moments moments{new_floats(n, true)};
    work_moments sums = {0, 0, 0};
    BENCH_TIME { parallel_reduce(upto(n), moments, sums); }
    bench_check(sums.count == n && sums.sum == work_signs_through(n - 1));
}

BENCH_ROW(fill_struct) {
    const View<work_moments *> x("x", n);
    BENCH_TIME {
        Kokkos::deep_copy(*instance, x, work_moments_of(3));
        fence();
    }
    bench_check(fetch(x, n - 1).squares == 9);
}

static void time_slices(int64_t n, bool copies) {
    const View<double *[3], Kokkos::LayoutRight> m("m", n);
    const View<double *> a("a", n);
    const auto b = Kokkos::subview(m, Kokkos::ALL, 0), c = Kokkos::subview(m, Kokkos::ALL, 2);
    Kokkos::deep_copy(m, 2);
    BENCH_TIME {
        if (copies)
            Kokkos::deep_copy(*instance, a, b);
        else
            parallel_for(upto(n), KOKKOS_LAMBDA(int64_t i) { a(i) = b(i) + 3 * c(i); });
        fence();
    }
    bench_check(fetch(a, n - 1) == (copies ? 2 : 8));
}

BENCH_ROW(triad_slice) { time_slices(n, false); }
BENCH_ROW(copy_slice) { time_slices(n, true); }

BENCH_ROW(slice_in_kernel) {
    const View<double **> m("m", n, 5);
    const View<double *> norms("norms", n);
    Kokkos::deep_copy(m, 2);
    BENCH_TIME {
        parallel_for(
            upto(n), KOKKOS_LAMBDA(int64_t i) {
                const auto row = Kokkos::subview(m, i, Kokkos::ALL);
                double sum = 0;
                for (size_t k = 0; k < row.size(); k++)
                    sum += row(k) * row(k);
                norms(i) = sum;
            });
        fence();
    }
    bench_check(fetch(norms, n - 1) == 20);
}

using Vectors = View<double *[3]>;

static Vectors new_vectors(int64_t n) {
    const Vectors v("v", n);
    Kokkos::deep_copy(v, 2);
    return v;
}

BENCH_ROW(box_of_vectors) {
    using Box = Kokkos::MDRangePolicy<Kokkos::Rank<2>, Kokkos::IndexType<Index>>;
    const Vectors to = new_vectors(n), from = new_vectors(n);
    const int64_t zero = 0, three = 3, rows = 256;
    for (const Box &all : {Box({zero, zero}, {n, three}),
                           Box({zero, zero}, {n, three}, {rows, on_host ? three : 1})})
        BENCH_TIME {
            parallel_for(
                light(all), KOKKOS_LAMBDA(Index i, Index d) { to(i, d) = 0.5 * from(i, d); });
            fence();
        }
    bench_check(fetch(to, n - 1, 2) == 1);
}

struct AddVectors {
    using value_type = double[];
    int value_count;
    Vectors v;
    KOKKOS_FUNCTION void operator()(int64_t i, value_type sums) const {
        for (int d = 0; d < 3; d++)
            sums[d] += v(i, d);
    }
};

BENCH_ROW(reduce_array) {
    const AddVectors add{3, new_vectors(n)};
    double sums[3] = {};
    BENCH_TIME { parallel_reduce(upto(n), add, sums); }
    bench_check(sums[0] == 2 * n && sums[2] == sums[0]);
}

struct CountBins {
    using value_type = int[];
    int value_count;
    View<int *> bins;
    KOKKOS_FUNCTION void operator()(int64_t i, value_type counts) const { counts[bins(i)]++; }
};

BENCH_ROW(reduce_bins) {
    const View<int *> bins("bins", n);
    parallel_for(upto(n), KOKKOS_LAMBDA(int64_t i) { bins(i) = work_reduced_bin(i); });
    int counts[REDUCED_BINS] = {};
    BENCH_TIME { parallel_reduce(upto(n), CountBins{REDUCED_BINS, bins}, counts); }
    bench_check(work_are_bin_counts(counts, n));
}
