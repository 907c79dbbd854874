#include "kokkos.hpp"

using Kokkos::parallel_for, Kokkos::parallel_reduce, Kokkos::View;
using Square = Kokkos::MDRangePolicy<Kokkos::Rank<2>>;

static View<double ***> new_cube(int64_t side) {
    View<double ***> u("u", side, side, side);
    parallel_for(
        cube(0, side),
        KOKKOS_LAMBDA(Index i, Index j, Index k) { u(i, j, k) = work_cube(i, j, k); });
    return u;
}

static double sum_of(const View<const double ***> &u, const Cube &over) {
    double sum;
    parallel_reduce(
        light(over), KOKKOS_LAMBDA(Index i, Index j, Index k, double &s) { s += u(i, j, k); }, sum);
    return sum;
}

BENCH_ROW(stencil3d) {
    const int64_t side = work_side(n, 3);
    const View<const double ***> u = new_cube(side);
    const View<double ***> out = new_cube(side);
    for (const Cube &inside : tiled_cubes(1, side - 1))
        BENCH_TIME {
            parallel_for(
                light(inside), KOKKOS_LAMBDA(Index i, Index j, Index k) {
                    out(i, j, k) = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) +
                                   u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1) -
                                   6 * u(i, j, k);
                });
            fence();
        }
    bench_check(sum_of(out, cube(1, side - 1)) == work_stencil_sum(side));
}

BENCH_ROW(mdreduce3d) {
    const int64_t side = work_side(n, 3);
    const View<const double ***> u = new_cube(side);
    double sum = 0;
    for (const Cube &all : tiled_cubes(0, side))
        BENCH_TIME { sum = sum_of(u, all); }
    bench_check(sum == work_cube_sum(side));
}

BENCH_ROW(transpose) {
    const int64_t side = work_side(n, 2);
    View<double **, Kokkos::LayoutRight> from("from", side, side);
    View<double **, Kokkos::LayoutLeft> to("to", side, side);
    parallel_for(
        Square({0, 0}, {side, side}),
        KOKKOS_LAMBDA(int i, int j) { from(i, j) = work_matrix(i, j); });
    BENCH_TIME {
        Kokkos::deep_copy(*instance, to, from);
        fence();
    }
    int64_t wrong;
    parallel_reduce(
        Square({0, 0}, {side, side}),
        KOKKOS_LAMBDA(int i, int j, int64_t &w) { w += to(i, j) != work_matrix(i, j); }, wrong);
    bench_check(wrong == 0);
}

BENCH_ROW(view_alloc_free) {
    BENCH_TIME {
        {
            View<double *> v(Kokkos::view_alloc(*instance, "v"), n / 8);
        }
        fence();
    }
    bench_check(fetch(View<double *>("v", n / 8), n / 8 - 1) == 0);
}
