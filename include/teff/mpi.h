/* Reducers and views across MPI ranks. Link with teff-mpi, and call these between MPI_Init and
 * MPI_Finalize. Failures that the communicator's error handler returns are reported as teff's. */
#pragma once

#include <mpi.h>
#include <teff/detail/reducers.h>
#include <teff/view.h>

/* Each replaces `count` values of the reducer's type, in host memory or a space's, with their joins
 * over all ranks, over the ranks up to this one, or over those before it. Scans keep the ranks'
 * order. teff_mpi_reduce changes only the root's. */
#define teff_mpi_allreduce(reducer, values, count, comm) \
    TEFF_MPI_JOIN_(TEFF_MPI_ALL, reducer, values, count, 0, comm)
#define teff_mpi_reduce(reducer, values, count, root, comm) \
    TEFF_MPI_JOIN_(TEFF_MPI_ROOT, reducer, values, count, root, comm)
#define teff_mpi_inclusive_scan(reducer, values, count, comm) \
    TEFF_MPI_JOIN_(TEFF_MPI_INCLUSIVE, reducer, values, count, 0, comm)
#define teff_mpi_exclusive_scan(reducer, values, count, comm) \
    TEFF_MPI_JOIN_(TEFF_MPI_EXCLUSIVE, reducer, values, count, 0, comm)

/* A message is the bytes of a view's elements in row-major order, whatever its strides and memory,
 * and has at most 2^31 - 1 elements. Each call follows the work submitted to the view's space. A
 * message of another size than the view is an error; teff_mpi_recv then leaves it to be received.
 */
#define teff_mpi_send(view, to, tag, comm) \
    teff_mpi_transfer(teff_view_erase(view), true, to, tag, comm, NULL)
#define teff_mpi_recv(view, from, tag, comm) \
    teff_mpi_transfer(TEFF_MPI_WRITES_(view), false, from, tag, comm, NULL)

/* The same, but these only start, and set a teff_message *. Leave the elements alone until the
 * wait, which sets the message to NULL, and ignores one that is. */
typedef struct teff_message teff_message;
#define teff_mpi_isend(view, to, tag, comm, message) \
    teff_mpi_transfer(teff_view_erase(view), true, to, tag, comm, message)
#define teff_mpi_irecv(view, from, tag, comm, message) \
    teff_mpi_transfer(TEFF_MPI_WRITES_(view), false, from, tag, comm, message)
TEFF_API teff_status teff_mpi_wait(teff_message **message);

/* An exchange of ghost cells, `width` deep, among the ranks of a Cartesian communicator, whose
 * dimensions divide the view's first ones. Ghost cells with no neighbour are left alone. Making and
 * freeing it are collective. With TEFF_HALO_FACES, edges and corners are not exchanged. */
typedef struct teff_halo teff_halo;
typedef enum teff_halo_reach { TEFF_HALO_ALL, TEFF_HALO_FACES } teff_halo_reach;
#define teff_halo_new(view, width, reach, comm) \
    teff_halo_create(teff_view_erase(view), width, reach, comm)
TEFF_API void teff_halo_free(teff_halo *halo);

/* For any view with the same extents, strides and space. Between the two, kernels may read the
 * cells that are not ghosts. Work submitted after the second sees the new ghost cells. */
#define teff_halo_begin(halo, view) teff_halo_start(halo, TEFF_MPI_WRITES_(view))
TEFF_API teff_status teff_halo_end(teff_halo *halo);

/* Whether GPU memory goes straight to MPI, because it says that it can take it. Otherwise it is
 * staged in pinned memory. */
TEFF_API bool teff_mpi_takes_gpu_memory(void);

/* The functions behind the macros. */
typedef enum teff_mpi_scope {
    TEFF_MPI_ALL,
    TEFF_MPI_ROOT,
    TEFF_MPI_INCLUSIVE,
    TEFF_MPI_EXCLUSIVE
} teff_mpi_scope;
TEFF_API teff_status teff_mpi_join(teff_mpi_scope scope, const teff_reducer *reducer, void *values,
                                   int64_t count, int root, MPI_Comm comm);
TEFF_API teff_status teff_mpi_transfer(teff_view view, bool sends, int peer, int tag, MPI_Comm comm,
                                       teff_message **message);
TEFF_API teff_halo *teff_halo_create(teff_view view, int width, teff_halo_reach reach,
                                     MPI_Comm comm);
TEFF_API teff_status teff_halo_start(teff_halo *halo, teff_view view);

#define TEFF_MPI_WRITES_(view) \
    ((void)TEFF_REQUIRE_WRITABLE_(TEFF_VALUE_TYPE_OF(view)), teff_view_erase(view))
#define TEFF_MPI_JOIN_(scope, reducer, values, count, root, comm)                                \
    teff_mpi_join(scope, &(const teff_reducer)TEFF_REDUCER_PART_(TEFF_REDUCER_FIELDS_, reducer), \
                  (values) + TEFF_REQUIRE_(__builtin_types_compatible_p(                         \
                                               TEFF_REDUCER_PART_(TEFF_REDUCER_TYPE_, reducer),  \
                                               __typeof__(*(values))),                           \
                                           "the values must be of the reducer's type"),          \
                  count, root, comm)
