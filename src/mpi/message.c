/* Sending and receiving views. */
#include "mpi/parcel.h"
#include <stdlib.h>
#include <teff/view_copy.h>

struct teff_message {
    teff_parcel parcel;
    teff_owner owner; /* of the view, for as long as MPI may use it */
    MPI_Request request;
    bool sends;
};

static teff_status start(teff_message *m, const char *caller, int peer, int tag, MPI_Comm comm,
                         bool probes) {
    teff_parcel *const p = &m->parcel;
    if (m->sends && p->stage.data)
        TEFF_TRY(teff_view_submit(p->view.head.space, p->stage, p->view));
    TEFF_TRY(teff_fence(p->view.head.space));
    if (probes) {
        MPI_Status status;
        TEFF_TRY(teff_mpi_check(caller, MPI_Probe(peer, tag, comm, &status)));
        TEFF_TRY(teff_parcel_check_size(p, caller, &status));
        peer = status.MPI_SOURCE;
        tag = status.MPI_TAG;
    }
    return teff_mpi_check(caller, m->sends ? MPI_Isend(teff_parcel_buffer(p), p->count, p->type,
                                                       peer, tag, comm, &m->request)
                                           : MPI_Irecv(teff_parcel_buffer(p), p->count, p->type,
                                                       peer, tag, comm, &m->request));
}

static teff_status finish(teff_message *m, const char *caller) {
    MPI_Status status;
    TEFF_TRY(teff_mpi_check(caller, MPI_Wait(&m->request, &status)));
    if (m->sends || status.MPI_SOURCE == MPI_PROC_NULL)
        return TEFF_OK;
    TEFF_TRY(teff_parcel_check_size(&m->parcel, caller, &status));
    return m->parcel.stage.data ? teff_view_transfer(m->parcel.view, m->parcel.stage) : TEFF_OK;
}

static void destroy(teff_message *m) {
    teff_parcel_close(&m->parcel);
    teff_owner_release(m->owner);
    free(m);
}

teff_status teff_mpi_transfer(teff_view view, bool sends, int peer, int tag, MPI_Comm comm,
                              teff_message **message) {
    const char *const caller = message ? (sends ? "teff_mpi_isend" : "teff_mpi_irecv")
                                       : (sends ? "teff_mpi_send" : "teff_mpi_recv");
    if (message)
        *message = nullptr;
    TEFF_TRY(teff_mpi_check_running(caller));
    teff_message *const m = malloc(sizeof *m);
    if (!m)
        return teff_fail(TEFF_ERROR_MEMORY, "%s: out of host memory", caller);
    m->owner = teff_owner_retain(view.head.owner);
    m->sends = sends;
    teff_status status = teff_parcel_open(&m->parcel, caller, view, TEFF_ROW_MAJOR);
    if (!status)
        status = start(m, caller, peer, tag, comm, !sends && !message);
    if (!status && message) {
        *message = m;
        return TEFF_OK;
    }
    status = status ? status : finish(m, caller);
    destroy(m);
    return status;
}

teff_status teff_mpi_wait(teff_message **message) {
    teff_message *const m = *message;
    if (!m)
        return TEFF_OK;
    TEFF_TRY(teff_mpi_check_running(__func__));
    *message = nullptr;
    const teff_status status = finish(m, __func__);
    destroy(m);
    return status;
}
