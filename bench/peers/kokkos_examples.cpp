#include "../../examples/heat_problem.h"
#include "../../examples/two_stream_problem.h"
#include "kokkos.hpp"
#include <Kokkos_ScatterView.hpp>

using Kokkos::parallel_for, Kokkos::parallel_reduce, Kokkos::parallel_scan, Kokkos::View;

BENCH_ROW(heat) {
    const int64_t side = work_side(n, 3);
    View<double ***> u("u", side + 2, side + 2, side + 2), v("v", side + 2, side + 2, side + 2);
    const double h = heat_spacing(side);
    parallel_for(
        cube(1, side + 1), KOKKOS_LAMBDA(Index i, Index j, Index k) {
            u(i, j, k) = heat_mode(h, i - 1, j - 1, k - 1);
        });
    int64_t steps = 0;
    for (const Cube &inside : tiled_cubes(1, side + 1))
        BENCH_TIME {
            for (int half = 0; half < 2; half++, steps++, std::swap(u, v))
                parallel_for(
                    light(inside), KOKKOS_LAMBDA(Index i, Index j, Index k) {
                        const double around = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) +
                                              u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1);
                        v(i, j, k) = u(i, j, k) + HEAT_RATE * (around - 6 * u(i, j, k));
                    });
            fence();
        }
    bench_divide(2);
    const int at = side / 4;
    bench_check(fabs(fetch(u, at + 1, at + 1, at + 1) -
                     heat_amplitude(h, steps) * heat_mode(h, at, at, at)) <= h * h);
}

static void sort_by_cell(View<double *> &x, View<double *> &v, View<int *> &beam) {
    const int64_t n = x.size();
    const View<int *> count("count", CELLS), place("place", n), new_beam("beam", n);
    const View<double *> new_x("x", n), new_v("v", n);
    parallel_for(
        upto(n),
        KOKKOS_LAMBDA(int64_t i) { place(i) = Kokkos::atomic_fetch_inc(&count(cell_of(x(i)))); });
    parallel_scan(
        upto(CELLS), KOKKOS_LAMBDA(int64_t cell, int &total, bool final) {
            const int own = count(cell);
            if (final)
                count(cell) = total;
            total += own;
        });
    parallel_for(
        upto(n), KOKKOS_LAMBDA(int64_t i) {
            const int k = count(cell_of(x(i))) + place(i);
            new_x(k) = x(i);
            new_v(k) = v(i);
            new_beam(k) = beam(i);
        });
    x = new_x, v = new_v, beam = new_beam;
}

static double energy_of(const View<double *> &a) {
    double sum;
    parallel_reduce(upto(a.size()), KOKKOS_LAMBDA(int64_t i, double &s) { s += a(i) * a(i); }, sum);
    return sum / 2 / a.size();
}

BENCH_ROW(two_stream) {
    View<double *> x("x", n), v("v", n);
    View<int *> beam("beam", n);
    View<double *> density("density", CELLS), field("field", CELLS);
    const View<double> mean("mean");
    Kokkos::Experimental::ScatterView<double *> charge(density);
    const double weight = CELLS / double(n);
    parallel_for(
        upto(n), KOKKOS_LAMBDA(int64_t i) {
            x(i) = starting_place(i, n);
            v(i) = i % 2 ? -1 : 1;
            beam(i) = i % 2;
        });
    BENCH_TIME {
        parallel_for(
            upto(n), KOKKOS_LAMBDA(int64_t i) {
                auto own = charge.access();
                const double right = x(i) - int(x(i));
                own(cell_of(x(i))) += weight * (1 - right);
                own(cell_of(x(i) + 1)) += weight * right;
            });
        Kokkos::Experimental::contribute(*instance, density, charge);
        parallel_scan(
            upto(CELLS), KOKKOS_LAMBDA(int64_t node, double &sum, bool final) {
                const double own = (1 - density(node)) * DX;
                if (final)
                    field(node) = sum + own / 2;
                sum += own;
            });
        charge.reset_except(*instance, density);
        Kokkos::deep_copy(*instance, density, 0);
        parallel_reduce(
            upto(CELLS), KOKKOS_LAMBDA(int64_t node, double &sum) { sum += field(node) / CELLS; },
            mean);
        parallel_for(upto(CELLS), KOKKOS_LAMBDA(int64_t node) { field(node) -= mean(); });
        parallel_for(
            upto(n), KOKKOS_LAMBDA(int64_t i) {
                const double at = x(i), right = at - int(at);
                const double speed = v(i) -=
                    TIME_STEP * ((1 - right) * field(cell_of(at)) + right * field(cell_of(at + 1)));
                x(i) = wrap(at + speed * (TIME_STEP / DX));
            });
        if (bench_repetitions() % STEPS_PER_SORT == 0)
            sort_by_cell(x, v, beam);
        fence();
    }
    bench_check(fabs(energy_of(field) + energy_of(v) - 0.5) < 0.05);
}
