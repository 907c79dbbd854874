#include "../heavy_work.h"
#include "kokkos.hpp"

using Kokkos::parallel_for, Kokkos::View;

BENCH_ROW(lattice_boltzmann) {
    const int64_t side = work_side(n, 3);
    const View<double ***[DIRECTIONS]> to("to", side, side, side), from("from", side, side, side);
    Kokkos::deep_copy(from, 1);
    for (const Cube &inside : tiled_cubes(1, side - 1))
        BENCH_TIME {
            parallel_for(
                light(inside), KOKKOS_LAMBDA(Index i, Index j, Index k) {
                    double f[DIRECTIONS];
                    for (int q = 0; q < DIRECTIONS; q++)
                        f[q] = from(i - lattice_step(q, 0), j - lattice_step(q, 1),
                                    k - lattice_step(q, 2), q);
                    lattice_collide(f);
                    for (int q = 0; q < DIRECTIONS; q++)
                        to(i, j, k, q) = f[q];
                });
            fence();
        }
    bench_check(lattice_is_relaxed(fetch(to, side - 2, 1, side - 2, DIRECTIONS - 1)));
}

BENCH_ROW(tridiagonal) {
    const View<double *[UNKNOWNS]> to("to", n), from("from", n);
    Kokkos::deep_copy(from, 1);
    BENCH_TIME {
        parallel_for(
            upto(n), KOKKOS_LAMBDA(int64_t i) {
                double x[UNKNOWNS];
                for (int k = 0; k < UNKNOWNS; k++)
                    x[k] = from(i, k);
                solve_tridiagonal(x[0], x);
                for (int k = 0; k < UNKNOWNS; k++)
                    to(i, k) = x[k];
            });
        fence();
    }
    bench_check(solves_first_row(fetch(to, n - 1, 0), fetch(to, n - 1, 1)));
}
