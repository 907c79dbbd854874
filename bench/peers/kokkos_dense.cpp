#include "kokkos.hpp"

using Kokkos::parallel_for, Kokkos::parallel_reduce, Kokkos::parallel_scan;
using Kokkos::TeamThreadRange, Kokkos::ThreadVectorRange, Kokkos::TeamPolicy;
using Team = TeamPolicy<>::member_type;
using Square = Kokkos::View<double **, Kokkos::LayoutRight>;

static Square new_square(int side, double value) {
    const Square m("m", side, side);
    Kokkos::deep_copy(m, value);
    return m;
}

static void time_row_scans(int64_t n, bool by_threads) {
    const int side = work_side(n, 2);
    const Square to = new_square(side, 0), from = new_square(side, 1);
    const TeamPolicy<> of_rows((side + MATVEC_ROWS - 1) / MATVEC_ROWS, on_host ? 1 : MATVEC_ROWS,
                               on_host ? 1 : 32);
    BENCH_TIME {
        if (by_threads)
            parallel_for(
                light(TeamPolicy<>(side, Kokkos::AUTO)), KOKKOS_LAMBDA(const Team &team) {
                    const int row = team.league_rank();
                    parallel_scan(TeamThreadRange(team, side), [&](int k, double &sum, bool final) {
                        sum += from(row, k);
                        if (final)
                            to(row, k) = sum;
                    });
                });
        else
            parallel_for(
                light(of_rows), KOKKOS_LAMBDA(const Team &team) {
                    const int first = team.league_rank() * MATVEC_ROWS;
                    parallel_for(
                        TeamThreadRange(team, first, Kokkos::min(first + MATVEC_ROWS, side)),
                        [&](int row) {
                            parallel_scan(ThreadVectorRange(team, side),
                                          [&](int k, double &sum, bool final) {
                                              sum += from(row, k);
                                              if (final)
                                                  to(row, k) = sum;
                                          });
                        });
                });
        fence();
    }
    bench_check(fetch(to, side - 1, side - 1) == side);
}

BENCH_ROW(row_scans) { time_row_scans(n, false); }
BENCH_ROW(row_scans_by_threads) { time_row_scans(n, true); }

BENCH_ROW(league_reduce) {
    const int side = work_side(n, 2);
    const Square m = new_square(side, 1);
    double total = 0;
    BENCH_TIME {
        parallel_reduce(
            light(TeamPolicy<>(side, Kokkos::AUTO)),
            KOKKOS_LAMBDA(const Team &team, double &t) {
                double sum;
                parallel_reduce(
                    TeamThreadRange(team, side),
                    [&](int k, double &s) { s += m(team.league_rank(), k); }, sum);
                Kokkos::single(Kokkos::PerTeam(team), [&] { t += sum * sum; });
            },
            total);
    }
    bench_check(total == double(side) * side * side);
}

constexpr int TILE = MATMUL_TILE;

template <class Body> KOKKOS_INLINE_FUNCTION void for_tile(const Team &team, const Body &body) {
    parallel_for(TeamThreadRange(team, TILE), [&](int i) {
        parallel_for(ThreadVectorRange(team, TILE), [&](int j) { body(i, j); });
    });
}

BENCH_ROW(matmul) {
    using Tile =
        Kokkos::View<double[TILE][TILE], Kokkos::LayoutRight,
                     Kokkos::DefaultExecutionSpace::scratch_memory_space, Kokkos::MemoryUnmanaged>;
    const int tiles = (work_side(n, 2) + TILE - 1) / TILE, side = tiles * TILE;
    const Square a = new_square(side, 2), b = new_square(side, 3), c = new_square(side, 0);
    const auto league = TeamPolicy<>(tiles * tiles, on_host ? 1 : TILE, on_host ? 1 : TILE)
                            .set_scratch_size(0, Kokkos::PerTeam(3 * Tile::shmem_size()));
    BENCH_TIME {
        parallel_for(
            light(league), KOKKOS_LAMBDA(const Team &team) {
                const int top = team.league_rank() / tiles * TILE,
                          left = team.league_rank() % tiles * TILE;
                const Tile of_a(team.team_scratch(0)), of_b(team.team_scratch(0)),
                    sums(team.team_scratch(0));
                for_tile(team, [&](int i, int j) { sums(i, j) = 0; });
                for (int first = 0; first < side; first += TILE) {
                    for_tile(team, [&](int i, int j) {
                        of_a(i, j) = a(top + i, first + j);
                        of_b(i, j) = b(first + i, left + j);
                    });
                    team.team_barrier();
                    for_tile(team, [&](int i, int j) {
                        sums(i, j) += work_tile_product(&of_a(i, 0), &of_b(0, j));
                    });
                    team.team_barrier();
                }
                for_tile(team, [&](int i, int j) { c(top + i, left + j) = sums(i, j); });
            });
        fence();
    }
    bench_check(fetch(c, side - 1, side - 1) == 6 * side);
}
