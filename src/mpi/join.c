/* Collectives with a teff reducer as the operation. */
#include "core/arithmetic.h"
#include "mpi/parcel.h"
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* An operation gets no context but the datatype, so that carries this as an attribute. */
typedef struct joining {
    const teff_reducer *reducer;
    char *left, *right; /* room for values, which MPI's own buffers may not align */
} joining;

static int key;
static MPI_Op operations[2]; /* in order, and commutative */

static void join(void *in, void *in_out, int *count,
                 MPI_Datatype *type) { // NOLINT(readability-non-const-parameter)
    const joining *j;
    int found;
    MPI_Type_get_attr(*type, key, (void *)&j, &found);
    const size_t size = j->reducer->size;
    for (size_t at = 0; at < (size_t)*count * size; at += size) {
        j->reducer->join(memcpy(j->left, (char *)in + at, size),
                         memcpy(j->right, (char *)in_out + at, size));
        memcpy((char *)in_out + at, j->left, size);
    }
}

static void prepare(void) {
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &key, nullptr);
    for (int commutes = 0; commutes < 2; commutes++)
        MPI_Op_create(join, commutes, &operations[commutes]);
}

static int collect(teff_mpi_scope scope, void *values, int count, MPI_Datatype type, int rank,
                   int root, MPI_Comm comm) {
    switch (scope) {
    case TEFF_MPI_ALL: return MPI_Allreduce(MPI_IN_PLACE, values, count, type, operations[1], comm);
    case TEFF_MPI_ROOT:
        return MPI_Reduce(rank == root ? MPI_IN_PLACE : values, rank == root ? values : nullptr,
                          count, type, operations[1], root, comm);
    case TEFF_MPI_INCLUSIVE:
        return MPI_Scan(MPI_IN_PLACE, values, count, type, operations[0], comm);
    default: return MPI_Exscan(MPI_IN_PLACE, values, count, type, operations[0], comm);
    }
}

teff_status teff_mpi_join(teff_mpi_scope scope, const teff_reducer *reducer, void *values,
                          int64_t count, int root, MPI_Comm comm) {
    static const char *const callers[] = {"teff_mpi_allreduce", "teff_mpi_reduce",
                                          "teff_mpi_inclusive_scan", "teff_mpi_exclusive_scan"};
    const char *const caller = callers[scope];
    TEFF_TRY(teff_mpi_check_running(caller));
    if (count < 0 || count > INT_MAX)
        return teff_fail(TEFF_ERROR_ARGUMENT, "%s: the count, %" PRId64 ", must be from 0 to %d",
                         caller, count, INT_MAX);
    teff_space host = teff_get_space("serial");
    if (!host)
        return teff_last_failure();
    int rank;
    TEFF_TRY(teff_mpi_check(caller, MPI_Comm_rank(comm, &rank)));
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    const size_t size = reducer->size, bytes = (size_t)count * size,
                 align = (size_t)max64(16, (int64_t)reducer->align);
    char *const own = aligned_alloc(align, round_up(bytes + 2 * size, align));
    if (!own)
        return teff_fail(TEFF_ERROR_MEMORY, "%s: the host does not have %zu bytes", caller, bytes);
    MPI_Datatype type;
    teff_status status = teff_copy(host, own, values, bytes);
    if (!status &&
        !(status = teff_mpi_check(caller, MPI_Type_contiguous((int)size, MPI_BYTE, &type)))) {
        joining j = {reducer, own + bytes, own + bytes + size};
        MPI_Type_commit(&type);
        MPI_Type_set_attr(type, key, &j);
        status = teff_mpi_check(caller, collect(scope, own, (int)count, type, rank, root, comm));
        MPI_Type_free(&type);
    }
    for (size_t at = 0; scope == TEFF_MPI_EXCLUSIVE && rank == 0 && at < bytes; at += size)
        reducer->init(own + at);
    if (!status && (scope != TEFF_MPI_ROOT || rank == root))
        status = teff_copy(host, values, own, bytes);
    free(own);
    return status;
}
