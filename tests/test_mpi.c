/* Reducers and views across ranks. It starts itself again under mpiexec. */
#include "arrays.h"
#include <stdio.h>
#include <teff/mpi.h>
#include <unistd.h>

enum { RANKS = 4 };
static int rank;

typedef struct affine {
    alignas(64) int64_t scale, shift;
} affine;

TEFF_REDUCER(compose, affine, into, next, {1, 0}) {
    *into = (affine){into->scale * next->scale, into->shift * next->scale + next->shift};
}

TEST(any_reducer_joins) {
    double *const sums = upload((double[]){rank, 1}, 16);
    teff_mpi_allreduce(TEFF_SUM(double), sums, 2, MPI_COMM_WORLD);
    assert_true(READ(sums) == 6 && READ(sums + 1) == RANKS);
    TEFF_VALUE(TEFF_MAXLOC(int)) best = {rank % 2, 10 - rank, true};
    teff_mpi_reduce(TEFF_MAXLOC(int), &best, 1, 2, MPI_COMM_WORLD);
    assert_int_equal(best.index, rank == 2 ? 7 : 10 - rank);

    affine through = {rank + 2, rank + 1}, before = through, expected = {1, 0};
    teff_mpi_inclusive_scan(compose, &through, 1, MPI_COMM_WORLD);
    teff_mpi_exclusive_scan(compose, &before, 1, MPI_COMM_WORLD);
    for (int r = 0; r < rank; r++)
        compose_teff_join(&expected, &(affine){r + 2, r + 1});
    assert_true(before.scale == expected.scale && before.shift == expected.shift);
    assert_int_equal(through.shift, expected.shift * (rank + 2) + rank + 1);
    assert_error(teff_mpi_allreduce(TEFF_SUM(double), sums, -1, MPI_COMM_WORLD), "count");
}

static inline int cell_value(int64_t i, int64_t j, int64_t k) {
    return (int)(1 + i * 10000 + j * 100 + k);
}

TEFF_FOR(number, (i, j, k), (teff_int_3d, u), (int, more)) {
    TEFF_AT(u, i, j, k) = cell_value(i, j, k) + more;
}

TEST(slices_travel_between_layouts_and_memories) {
    teff_space own = rank == 1 ? teff_host_space() : space;
    TEFF_SCOPED const teff_int_3d u =
        teff_view_new(teff_int_3d, own, "u", (3, 40, 50),
                      .layout = rank % 2 ? TEFF_ROW_MAJOR : TEFF_COLUMN_MAJOR);
    TEFF_SCOPED const teff_int_2d got = teff_view_new(teff_int_2d, own, "got", (40, 25));
    for (int round = 0; round < 3; round++) {
        number(teff_box_of(u), u, rank + round);
        teff_message *in, *out;
        const int from = (rank + RANKS - 1) % RANKS;
        teff_mpi_irecv(got, from, 0, MPI_COMM_WORLD, &in);
        teff_mpi_isend(teff_view_slice(teff_int_2d, u, 2, TEFF_ALL, teff_span_by(49, -1, -2)),
                       (rank + 1) % RANKS, 0, MPI_COMM_WORLD, &out);
        teff_mpi_wait(&in);
        teff_mpi_wait(&out);
        TEFF_SCOPED const teff_int_2d seen = teff_view_mirror_copy(teff_host_space(), got);
        for (int k = 0; k < 1000; k++)
            assert_int_equal(TEFF_AT(seen, k / 25, k % 25),
                             cell_value(2, k / 25, 49 - 2 * (k % 25)) + from + round);
        assert_true(!in && !teff_mpi_wait(&in));
    }
}

TEST(long_rows_travel_in_any_order) {
    TEFF_SCOPED const teff_int_3d u =
        teff_view_new(teff_int_3d, space, "u", (2, 7, 100), .layout = TEFF_ROW_MAJOR);
    number(teff_box_of(u), u, rank);
    if (rank % 2 == 0) {
        teff_mpi_send(teff_view_slice(teff_int_2d, u, 1, teff_span_by(6, -1, -2), teff_span(5, 85)),
                      rank + 1, 0, MPI_COMM_WORLD);
        return;
    }
    assert_error(
        teff_mpi_recv(teff_view_slice(teff_int_2d, u, 0, teff_span(0, 5), teff_span(0, 80)),
                      rank - 1, 0, MPI_COMM_WORLD),
        "1280 bytes", "has 1600");
    teff_mpi_recv(teff_view_slice(teff_int_2d, u, 0, teff_span(0, 4), teff_span(0, 80)), rank - 1,
                  0, MPI_COMM_WORLD);
    TEFF_SCOPED const teff_int_3d seen = teff_view_mirror_copy(teff_host_space(), u);
    for (int j = 0; j < 7; j++)
        for (int k = 0; k < 100; k++)
            assert_int_equal(TEFF_AT(seen, 0, j, k),
                             j < 4 && k < 80 ? cell_value(1, 6 - 2 * j, k + 5) + rank - 1
                                             : cell_value(0, j, k) + rank);
}

TEST(a_message_of_another_size_is_left) {
    const int items[] = {rank, 5, 6};
    const teff_int_1d three = VIEW_OF(teff_int_1d, items, 3, 2),
                      two = VIEW_OF(teff_int_1d, items, 2, 1);
    teff_mpi_recv(three, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    assert_items(three, items, 3);
    if (rank % 2 == 0) {
        teff_mpi_send(three.as_const, rank + 1, 7, MPI_COMM_WORLD);
        return;
    }
    assert_error(teff_mpi_recv(two, rank - 1, 7, MPI_COMM_WORLD), "12 bytes", "has 8");
    teff_mpi_recv(three, rank - 1, MPI_ANY_TAG, MPI_COMM_WORLD);
    assert_items(two, items, 2);
    assert_int_equal(teff_view_get(three, -3), rank - 1);
}

/* A grid of 2 by 2 ranks, which wraps round in its first dimension. The blocks are uneven. */
static void try_halo(int width, teff_halo_reach reach, bool mixed, int depth) {
    MPI_Comm grid;
    MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){2, 2}, (int[]){1, 0}, 0, &grid);
    const int64_t begin[] = {rank / 2 * 3L, rank % 2 * 5L}, size[] = {3 + rank / 2, 5 - rank % 2},
                  w = width;
    teff_int_3d views[2];
    for (int v = 0; v < 2; v++)
        views[v] = teff_view_new(teff_int_3d, space, "u", (size[0] + 2 * w, size[1] + 2 * w, depth),
                                 .begin = {begin[0] - w, begin[1] - w},
                                 .layout = mixed && rank == 2 ? TEFF_COLUMN_MAJOR
                                           : mixed            ? TEFF_ROW_MAJOR
                                                              : TEFF_LAYOUT_SPACE);
    teff_halo *const halo = teff_halo_new(views[0], width, reach, grid);
    for (int v = 0; v < 2; v++) {
        number(teff_box(space, (begin[0], begin[1], 0),
                        (begin[0] + size[0], begin[1] + size[1], depth)),
               views[v], v);
        teff_halo_begin(halo, views[v]);
        assert_error(teff_halo_begin(halo, views[v]), "has not ended");
        teff_halo_end(halo);
        TEFF_SCOPED const teff_int_3d seen = teff_view_mirror_copy(teff_host_space(), views[v]);
        for (int64_t i = begin[0] - w; i < begin[0] + size[0] + w; i++)
            for (int64_t j = begin[1] - w; j < begin[1] + size[1] + w; j++) {
                const bool is_corner = (i < begin[0] || i >= begin[0] + size[0]) &&
                                       (j < begin[1] || j >= begin[1] + size[1]);
                assert_int_equal(TEFF_AT(seen, i, j, 2),
                                 j < 0 || j >= 9 || (is_corner && reach == TEFF_HALO_FACES)
                                     ? 0
                                     : cell_value((i + 7) % 7, j, 2) + v);
            }
    }
    assert_error(
        teff_halo_begin(halo, teff_view_slice(teff_int_2d, views[0], TEFF_ALL, TEFF_ALL, 0)),
        "differs");
    assert_error(teff_halo_new(views[0], 9, reach, grid), "the width, 9");
    assert_error(teff_halo_new(views[0], 1, reach, MPI_COMM_WORLD), "MPI_Cart_create");
    assert_error(teff_halo_new(teff_view_slice(teff_int_3d, views[0], TEFF_ALL, TEFF_ALL,
                                               teff_span(0, rank ? depth : 2)),
                               width, reach, grid),
                 "rank");
    teff_halo_free(halo);
    teff_view_release(&views[0]);
    teff_view_release(&views[1]);
    MPI_Comm_free(&grid);
}

TEST(halos_fill_the_ghost_cells) {
    for (int depth = 3; depth < 100;
         depth *= 30) { /* short runs are packed, and long ones are not */
        try_halo(1, TEFF_HALO_FACES, false, depth);
        try_halo(2, TEFF_HALO_ALL, false, depth);
        try_halo(2, TEFF_HALO_ALL, true, depth);
    }
}

int main(int argc, char **argv) {
    if (argc == 1)
        return execlp("sh", "sh", "-c", MPIEXEC " -n 4 \"$0\" started", argv[0], (char *)nullptr);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank && !freopen("/dev/null", "w", stdout))
        return 1;
    const struct CMUnitTest tests[] = {
        TEFF_PP_EACH(TEST_ENTRY, ~, any_reducer_joins, slices_travel_between_layouts_and_memories,
                     long_rows_travel_in_any_order, a_message_of_another_size_is_left,
                     halos_fill_the_ghost_cells)};
    const int failed = run_on_each_space(tests, LENGTH(tests));
    MPI_Finalize();
    return failed;
}
