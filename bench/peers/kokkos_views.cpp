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

using Elements = Kokkos::View<double *****>;
using Box5 = Kokkos::MDRangePolicy<Kokkos::Rank<5>, Kokkos::IndexType<Index>>;

static Elements new_elements(int64_t n) {
    const Elements u("u", n, ELEMENT_FIELDS, ELEMENT_POINTS, ELEMENT_POINTS, ELEMENT_POINTS);
    Kokkos::deep_copy(u, 2);
    return u;
}

// The default tiling, and one of whole elements on a CPU or of long rows on a GPU.
static std::vector<Box5> tiled_elements(Index n) {
    const Box5::point_type begin = {}, end = {n, ELEMENT_FIELDS, ELEMENT_POINTS, ELEMENT_POINTS,
                                              ELEMENT_POINTS};
    const Box5::tile_type whole = {1, end[1], end[2], end[3], end[4]}, rows = {128, 1, 1, 1, 2};
    return {Box5(begin, end), Box5(begin, end, on_host ? whole : rows)};
}

BENCH_ROW(box5d) {
    const Elements to = new_elements(n), from = new_elements(n);
    for (const Box5 &all : tiled_elements(n))
        BENCH_TIME {
            Kokkos::parallel_for(
                light(all), KOKKOS_LAMBDA(Index e, Index f, Index i, Index j, Index k) {
                    to(e, f, i, j, k) = 0.5 * from(e, f, i, j, k);
                });
            fence();
        }
    bench_check(fetch(to, n - 1, ELEMENT_FIELDS - 1, 0, 1, ELEMENT_POINTS - 1) == 1);
}

BENCH_ROW(mdreduce5d) {
    const Elements u = new_elements(n);
    double sum = 0;
    for (const Box5 &all : tiled_elements(n))
        BENCH_TIME {
            Kokkos::parallel_reduce(
                light(all),
                KOKKOS_LAMBDA(Index e, Index f, Index i, Index j, Index k, double &s) {
                    s += u(e, f, i, j, k);
                },
                sum);
        }
    bench_check(sum == 2.0 * u.size());
}

BENCH_ROW(jacobi2d) {
    using Box = Kokkos::MDRangePolicy<Kokkos::Rank<2>, Kokkos::IndexType<Index>>;
    const Index side = work_side(n, 2);
    const Kokkos::View<double **> u("u", side, side), to("to", side, side);
    Kokkos::deep_copy(u, 1);
    Kokkos::deep_copy(Kokkos::subview(u, side / 2, side / 2), 5);
    const Box::point_type begin = {1, 1}, end = {side - 1, side - 1};
    const Box::tile_type rows = {on_host ? 1 : 64, on_host ? side - 2 : 4};
    double change = 0;
    for (const Box &inside : {Box(begin, end), Box(begin, end, rows)})
        BENCH_TIME {
            Kokkos::parallel_reduce(
                light(inside),
                KOKKOS_LAMBDA(Index i, Index j, double &c) {
                    const double next =
                        0.25 * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1));
                    to(i, j) = next;
                    c += (next - u(i, j)) * (next - u(i, j));
                },
                change);
        }
    bench_check(change == 20);
}

template <class To, class From> static void time_transfer(int64_t n) {
    const Kokkos::View<double *, To> to("to", n);
    const Kokkos::View<double *, From> from("from", n);
    Kokkos::deep_copy(from, 2);
    BENCH_TIME {
        Kokkos::deep_copy(*instance, to, from);
        fence();
    }
    bench_check(fetch(to, n - 1) == 2);
}

BENCH_ROW(upload) { time_transfer<Kokkos::DefaultExecutionSpace, Kokkos::HostSpace>(n); }
BENCH_ROW(download) { time_transfer<Kokkos::HostSpace, Kokkos::DefaultExecutionSpace>(n); }
