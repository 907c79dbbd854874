/* The halo exchange beside hand-written MPI, and weak scaling. Usage: mpirun -n RANKS halo_mpi
 * [SIDE] Each rank has a cube of SIDE^3 cells of a periodic grid. Prints microseconds. */
#include "../../examples/argument.h"
#include "../../examples/heat_kernels.h"
#include <teff/mpi.h>

enum { FACES = 6, SAMPLES = 15, REPEATS = 4, METHODS = 4 };

typedef struct block {
    MPI_Comm grid;
    teff_space space;
    teff_double_3d u, next;
    teff_halo *halo;
    int side, peer[FACES];
    double *buffer[2][FACES]; /* out, and in */
    MPI_Datatype plane[2][FACES];
} block;

static int layer_of(const block *b, int face, int ghost) {
    return face % 2 ? b->side + ghost : 1 - ghost;
}

/* `fast` and `slow` are the strides within the face. */
TEFF_FOR(pack, (i, j), (double *, to), (const double *, from), (int64_t, fast), (int64_t, slow),
         (int, side)) {
    to[j * side + i] = from[i * fast + j * slow];
}
TEFF_FOR(unpack, (i, j), (double *, to), (const double *, from), (int64_t, fast), (int64_t, slow),
         (int, side)) {
    to[i * fast + j * slow] = from[j * side + i];
}

static void move_faces(const block *b, int ghost) {
    const teff_box all = teff_box(b->space, (0, 0), (b->side, b->side), .order = TEFF_COLUMN_MAJOR);
    for (int f = 0; f < FACES; f++) {
        const int64_t x = b->u.dim[(f / 2 + 1) % 3].stride, y = b->u.dim[(f / 2 + 2) % 3].stride;
        double *const face = b->u.data + layer_of(b, f, ghost) * b->u.dim[f / 2].stride + x + y;
        if (ghost)
            unpack(all, face, b->buffer[1][f], x < y ? x : y, x < y ? y : x, b->side);
        else
            pack(all, b->buffer[0][f], face, x < y ? x : y, x < y ? y : x, b->side);
    }
}

static void exchange_by_hand(const block *b, bool packs) {
    MPI_Request requests[2][FACES];
    const int count = packs ? b->side * b->side : 1;
    if (packs)
        move_faces(b, 0);
    teff_fence(b->space);
    for (int f = 0; f < FACES; f++)
        MPI_Irecv(packs ? b->buffer[1][f] : b->u.data, count, packs ? MPI_DOUBLE : b->plane[1][f],
                  b->peer[f], f ^ 1, b->grid, &requests[0][f]);
    for (int f = 0; f < FACES; f++)
        MPI_Isend(packs ? b->buffer[0][f] : b->u.data, count, packs ? MPI_DOUBLE : b->plane[0][f],
                  b->peer[f], f, b->grid, &requests[1][f]);
    for (int k = 0; k < 2 * FACES; k++)
        MPI_Wait(&requests[k / FACES][k % FACES], MPI_STATUS_IGNORE);
    if (packs)
        move_faces(b, 1);
}

/* teff's exchange; by hand with packing; by hand with datatypes; and a whole step. */
static void run(const block *b, int method) {
    if (method == 0 || method == 3) {
        teff_halo_begin(b->halo, b->u);
        teff_halo_end(b->halo);
    } else if (method == 1 || teff_space_is_host(b->space)) {
        exchange_by_hand(b, method == 1);
    }
    if (method == 3)
        diffuse(teff_interior_of(b->u, 1), b->next, b->u.as_const, 0.125);
    teff_fence(b->space);
}

static bool fills_every_face(const block *b, int method) {
    const int64_t end = b->side + 1;
    teff_view_fill(b->u, 0);
    teff_view_fill(teff_view_slice(teff_double_3d, b->u, teff_span(1, end), teff_span(1, end),
                                   teff_span(1, end)),
                   1);
    run(b, method);
    return teff_view_get(b->u, 0, 1, 2) + teff_view_get(b->u, 2, end, 1) +
               teff_view_get(b->u, 1, 2, end) ==
           3;
}

static void prepare(block *b) {
    const int n = b->side;
    b->u = teff_view_new(teff_double_3d, b->space, "u", (n + 2, n + 2, n + 2));
    b->next = teff_view_new(teff_double_3d, b->space, "next", (n + 2, n + 2, n + 2));
    b->halo = teff_halo_new(b->u, 1, TEFF_HALO_FACES, b->grid);
    const teff_memory memory = teff_mpi_takes_gpu_memory() ? TEFF_MEMORY_SPACE : TEFF_MEMORY_PINNED;
    for (int f = 0; f < FACES; f++) {
        int behind;
        MPI_Cart_shift(b->grid, f / 2, f % 2 ? 1 : -1, &behind, &b->peer[f]);
        for (int ghost = 0; ghost < 2; ghost++) {
            int extents[] = {n, n, n}, starts[] = {1, 1, 1};
            extents[f / 2] = 1;
            starts[f / 2] = layer_of(b, f, ghost);
            MPI_Type_create_subarray(3, (int[]){n + 2, n + 2, n + 2}, extents, starts, MPI_ORDER_C,
                                     MPI_DOUBLE, &b->plane[ghost][f]);
            MPI_Type_commit(&b->plane[ghost][f]);
            b->buffer[ghost][f] =
                teff_alloc_with(b->space, "face", (size_t)n * (size_t)n * sizeof(double),
                                (teff_alloc_options){.memory = memory, .unpooled = true});
        }
    }
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    teff_init(&argc, argv);
    block b = {.space = teff_default_space(),
               .side = size_argument(argc, argv, "halo_mpi [SIDE]", 100, 4, 2000)};
    int ranks, rank, sizes[3] = {};
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 3, sizes);
    MPI_Cart_create(MPI_COMM_WORLD, 3, sizes, (int[]){1, 1, 1}, 0, &b.grid);
    MPI_Comm_rank(b.grid, &rank);
    prepare(&b);
    const bool right = fills_every_face(&b, 0) + fills_every_face(&b, 1) == 2;
    double us[METHODS][SAMPLES];
    for (int k = 0; k < METHODS * SAMPLES; k++) {
        run(&b, k % METHODS);
        MPI_Barrier(b.grid);
        const double began = MPI_Wtime();
        for (int repeat = 0; repeat < REPEATS; repeat++)
            run(&b, k % METHODS);
        us[k % METHODS][k / METHODS] = (MPI_Wtime() - began) * 1e6 / (double)REPEATS;
    }
    teff_mpi_allreduce(TEFF_MAX(double), us[0], (int64_t)METHODS * SAMPLES, b.grid);
    for (int method = 0; method < METHODS; method++)
        qsort(us[method], SAMPLES, sizeof **us, by_value);
    if (rank == 0)
        printf(
            "%s, %d ranks, side %d: teff %.1f, packed by hand %.1f, datatypes %.1f, step %.1f%s\n",
            teff_space_name(b.space), ranks, b.side, us[0][SAMPLES / 2], us[1][SAMPLES / 2],
            teff_space_is_host(b.space) ? us[2][SAMPLES / 2] : (double)NAN, us[3][SAMPLES / 2],
            right ? "" : " WRONG");
    teff_halo_free(b.halo);
    for (int k = 0; k < 2 * FACES; k++)
        teff_free(b.space, b.buffer[k / FACES][k % FACES]);
    teff_view_release(&b.u);
    teff_view_release(&b.next);
    MPI_Finalize();
    teff_finalize();
    return !right;
}
