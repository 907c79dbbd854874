// The programs of ../rows_teams.c, with the same fused kernels and with scalars on the device.
#include "../../examples/cg_problem.h"
#include "../../examples/md_problem.h"
#include "kokkos.hpp"

using Kokkos::parallel_for, Kokkos::parallel_reduce, Kokkos::parallel_scan, Kokkos::View;
using Kokkos::TeamThreadRange, Kokkos::ThreadVectorRange, Kokkos::PerThread;
using Team = Kokkos::TeamPolicy<>::member_type;

static int most_lanes(int on_gpu) { return on_host ? 2 : on_gpu; }
static auto teams(int items, int per_team, int lanes) {
    return light(
        Kokkos::TeamPolicy<>((items + per_team - 1) / per_team, on_host ? 1 : per_team, lanes));
}

struct Matrix {
    int rows;
    View<int *> start, column;
    View<double *> value;
};

static Matrix new_matrix(int side) {
    const int rows = side * side * side;
    const Matrix a{rows, View<int *>("start", rows + 1), View<int *>("column", 27 * rows),
                   View<double *>("value", 27 * rows)};
    parallel_scan(
        upto(rows), KOKKOS_LAMBDA(int64_t row, int &entries, bool final) {
            entries += cg_row(side, row, final ? &a.column(entries) : nullptr, &a.value(entries));
            if (final)
                a.start(row + 1) = entries;
        });
    return a;
}

KOKKOS_INLINE_FUNCTION double row_times(const Team &team, const Matrix &a, int row,
                                        const View<double *> &x) {
    double sum;
    parallel_reduce(
        ThreadVectorRange(team, a.start(row), a.start(row + 1)),
        [&](int k, double &s) { s += a.value(k) * x(a.column(k)); }, sum);
    return sum;
}

BENCH_ROW(spmv) {
    const int side = work_side(n, 3);
    const Matrix a = new_matrix(side);
    const View<double *> x("x", a.rows), y("y", a.rows);
    Kokkos::deep_copy(x, 1);
    for (int lanes = 2; lanes <= most_lanes(16); lanes *= 2) {
        const int rows = SPMV_LANES / lanes;
        BENCH_TIME {
            parallel_for(
                teams(a.rows, rows, lanes), KOKKOS_LAMBDA(const Team &team) {
                    const int first = team.league_rank() * rows;
                    parallel_for(TeamThreadRange(team, first, Kokkos::min(first + rows, a.rows)),
                                 [&](int row) {
                                     const double sum = row_times(team, a, row, x);
                                     Kokkos::single(PerThread(team), [&] { y(row) = sum; });
                                 });
                });
            fence();
        }
    }
    bench_check(fetch(y, 0) == 19 && fetch(y, a.rows - 2) == 15);
}

static void time_matvec(int64_t n, bool by_threads) {
    const int side = work_side(n, 2);
    const View<double **, Kokkos::LayoutRight> a("a", side, side);
    const View<double *> x("x", side), y("y", side);
    Kokkos::deep_copy(a, 1);
    Kokkos::deep_copy(x, 1);
    BENCH_TIME {
        if (by_threads)
            parallel_for(
                light(Kokkos::TeamPolicy<>(side, Kokkos::AUTO)), KOKKOS_LAMBDA(const Team &team) {
                    const int row = team.league_rank();
                    double sum;
                    parallel_reduce(
                        TeamThreadRange(team, side),
                        [&](int k, double &s) { s += a(row, k) * x(k); }, sum);
                    Kokkos::single(Kokkos::PerTeam(team), [&] { y(row) = sum; });
                });
        else
            parallel_for(
                teams(side, MATVEC_ROWS, most_lanes(32)), KOKKOS_LAMBDA(const Team &team) {
                    const int first = team.league_rank() * MATVEC_ROWS;
                    parallel_for(
                        TeamThreadRange(team, first, Kokkos::min(first + MATVEC_ROWS, side)),
                        [&](int row) {
                            double sum;
                            parallel_reduce(
                                ThreadVectorRange(team, side),
                                [&](int k, double &s) { s += a(row, k) * x(k); }, sum);
                            Kokkos::single(PerThread(team), [&] { y(row) = sum; });
                        });
                });
        fence();
    }
    bench_check(fetch(y, 0) == side && fetch(y, side - 1) == side);
}

BENCH_ROW(matvec) { time_matvec(n, false); }
BENCH_ROW(matvec_by_threads) { time_matvec(n, true); }

BENCH_ROW(cg) {
    const int side = work_side(n, 3);
    const Matrix a = new_matrix(side);
    const View<double *> x("x", a.rows), r("r", a.rows), p("p", a.rows), ap("ap", a.rows);
    View<double> rr("rr"), next_rr("next rr"), pap("pap");
    for (int lanes = 2; lanes <= most_lanes(32); lanes *= 2) {
        BENCH_TIME {
            parallel_reduce(
                upto(a.rows),
                KOKKOS_LAMBDA(int64_t i, double &s) {
                    x(i) = 0;
                    p(i) = r(i) = cg_right_side(i);
                    s += r(i) * r(i);
                },
                rr);
            for (int k = 0; k < CG_ITERATIONS; k++) {
                parallel_reduce(
                    teams(a.rows, CG_ROWS_PER_TEAM, lanes),
                    KOKKOS_LAMBDA(const Team &team, double &dot) {
                        const int first = team.league_rank() * CG_ROWS_PER_TEAM;
                        parallel_for(TeamThreadRange(team, first,
                                                     Kokkos::min(first + CG_ROWS_PER_TEAM, a.rows)),
                                     [&](int row) {
                                         const double sum = row_times(team, a, row, p);
                                         Kokkos::single(PerThread(team), [&] {
                                             ap(row) = sum;
                                             dot += p(row) * sum;
                                         });
                                     });
                    },
                    pap);
                parallel_reduce(
                    upto(a.rows),
                    KOKKOS_LAMBDA(int64_t i, double &s) {
                        const double alpha = rr() / pap();
                        x(i) += alpha * p(i);
                        r(i) -= alpha * ap(i);
                        s += r(i) * r(i);
                    },
                    next_rr);
                parallel_for(
                    upto(a.rows),
                    KOKKOS_LAMBDA(int64_t i) { p(i) = r(i) + next_rr() / rr() * p(i); });
                std::swap(rr, next_rr);
            }
            fence();
        }
        double bb;
        parallel_reduce(
            upto(a.rows),
            KOKKOS_LAMBDA(int64_t i, double &s) { s += cg_right_side(i) * cg_right_side(i); }, bb);
        bench_check(work_cg_converges(side, sqrt(fetch(rr) / bb)));
    }
    bench_divide(CG_ITERATIONS);
}

struct Force : md_force {
    KOKKOS_FUNCTION Force() : md_force{0, 0, 0, 0} {}
    KOKKOS_FUNCTION void operator+=(const Force &f) {
        x += f.x, y += f.y, z += f.z, potential += f.potential;
    }
};
template <> struct Kokkos::reduction_identity<Force> {
    KOKKOS_FUNCTION static Force sum() { return {}; }
};

struct Liquid {
    md_box box;
    int cells = box.cells * box.cells * box.cells;
    View<md_vector *> at{"at", size_t(box.atoms)}, velocity{"v", size_t(box.atoms)},
        sorted_at{"sorted at", size_t(box.atoms)}, sorted_velocity{"sorted v", size_t(box.atoms)};
    View<md_force *> force{"force", size_t(box.atoms)};
    View<int *> count{"count", size_t(cells)}, start{"start", size_t(cells + 1)},
        place{"place", size_t(box.atoms)};
};

static void step(const Liquid &s, int lanes, bool in_time) {
    parallel_for(
        upto(s.box.atoms), KOKKOS_LAMBDA(int64_t i) {
            md_vector at = s.sorted_at(i), velocity = s.sorted_velocity(i);
            if (in_time) {
                md_kick(&velocity, s.force(i));
                md_drift(s.box, &at, velocity);
            }
            s.at(i) = at;
            s.velocity(i) = velocity;
            s.place(i) = Kokkos::atomic_fetch_inc(&s.count(md_cell(s.box, at)));
        });
    parallel_scan(
        upto(s.cells), KOKKOS_LAMBDA(int64_t cell, int &atoms, bool final) {
            atoms += s.count(cell);
            if (final)
                s.start(cell + 1) = atoms;
        });
    parallel_for(
        upto(s.box.atoms), KOKKOS_LAMBDA(int64_t i) {
            const int cell = md_cell(s.box, s.at(i)), to = s.start(cell) + s.place(i);
            s.sorted_at(to) = s.at(i);
            s.sorted_velocity(to) = s.velocity(i);
            if (s.place(i) == 0)
                s.count(cell) = 0;
        });
    parallel_for(
        teams(s.box.atoms, MD_ATOMS_PER_TEAM, lanes), KOKKOS_LAMBDA(const Team &team) {
            const int first = team.league_rank() * MD_ATOMS_PER_TEAM;
            parallel_for(
                TeamThreadRange(team, first, Kokkos::min(first + MD_ATOMS_PER_TEAM, s.box.atoms)),
                [&](int i) {
                    Force f;
                    parallel_reduce(
                        ThreadVectorRange(team, 27),
                        [&](int neighbour, Force &sum) {
                            md_add_cell(s.box, s.sorted_at.data(), s.start.data(), i, neighbour,
                                        &sum);
                        },
                        Kokkos::Sum<Force>(f));
                    Kokkos::single(PerThread(team), [&] {
                        s.force(i) = f;
                        if (in_time)
                            md_kick(&s.sorted_velocity(i), f);
                    });
                });
        });
}

static double energy(const Liquid &s) {
    double sum;
    parallel_reduce(
        upto(s.box.atoms),
        KOKKOS_LAMBDA(int64_t i, double &e) {
            e += md_energy_of(s.sorted_velocity(i), s.force(i));
        },
        sum);
    return sum;
}

BENCH_ROW(md) {
    for (int lanes = 1; lanes <= most_lanes(16); lanes *= 4) {
        const Liquid s{md_box_of(work_side(n / 4, 3))};
        parallel_for(
            upto(s.box.atoms), KOKKOS_LAMBDA(int64_t i) {
                md_place(s.box, i, &s.sorted_at(i), &s.sorted_velocity(i));
            });
        step(s, lanes, false);
        const double before = energy(s);
        BENCH_TIME {
            for (int k = 0; k < MD_STEPS; k++)
                step(s, lanes, true);
            fence();
        }
        bench_check(fabs(energy(s) / before - 1) < 1e-2);
    }
    bench_divide(MD_STEPS);
}
