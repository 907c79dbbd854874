/* Halo exchanges. A direction has a digit in base 3 for each divided dimension, and is the tag of
 * the message that travels in it. */
#include "mpi/packing.h"
#include <inttypes.h>
#include <stdlib.h>

typedef struct side {
    teff_parcel out, in;
    int peer, direction;
} side;

struct teff_halo {
    MPI_Comm comm;
    int rank, dimensions, directions, count;
    teff_view view; /* borrowed; the last one exchanged */
    bool is_open, is_unpacking;
    side *sides;
    teff_packing out, in;
    MPI_Request *requests; /* the receives, and then the sends */
};

static int step_of(int direction, int d) {
    while (d--)
        direction /= 3;
    return direction % 3 - 1;
}

/* The cells to send in a direction, or the ghost cells there. */
static teff_view cells_at(const teff_halo *h, int width, int direction, bool ghosts) {
    teff_view part = h->view;
    for (int d = 0; d < h->dimensions; d++) {
        const int step = step_of(direction, d);
        const int64_t inner = part.dim[d].extent - 2 * (int64_t)width,
                      first = (step > 0 ? inner : width) + (ghosts ? (int64_t)step * width : 0);
        part.data += first * part.dim[d].stride * (int64_t)part.element_size;
        part.dim[d].extent = step ? width : inner;
    }
    return part;
}

static int neighbour(const teff_halo *h, int direction, teff_halo_reach reach) {
    int sizes[TEFF_VIEW_MAX_RANK], periodic[TEFF_VIEW_MAX_RANK], at[TEFF_VIEW_MAX_RANK],
        steps = 0, peer = MPI_PROC_NULL;
    MPI_Cart_get(h->comm, h->dimensions, sizes, periodic, at);
    for (int d = 0; d < h->dimensions; d++) {
        steps += step_of(direction, d) != 0;
        at[d] += step_of(direction, d);
        if (!periodic[d] && (at[d] < 0 || at[d] == sizes[d]))
            return MPI_PROC_NULL;
    }
    if (steps == 1 || (steps && reach == TEFF_HALO_ALL))
        MPI_Cart_rank(h->comm, at, &peer);
    return peer;
}

static teff_status check_shape(const teff_view *view, int dimensions, int width) {
    if (!view->head.space)
        return teff_fail(TEFF_ERROR_ARGUMENT, "teff_halo_new: the view is null");
    if (dimensions > view->rank)
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "teff_halo_new: the communicator has %d dimensions, but '%s' has rank %d",
                         dimensions, teff_label_of(view->data), view->rank);
    for (int d = 0; d < dimensions; d++)
        if (width < 1 || view->dim[d].extent < 3 * (int64_t)width)
            return teff_fail(TEFF_ERROR_ARGUMENT,
                             "teff_halo_new: the width, %d, must be from 1 to a third of %" PRId64
                             ", the extent of dimension %d of '%s'",
                             width, view->dim[d].extent, d, teff_label_of(view->data));
    return TEFF_OK;
}

static teff_status find_sides(teff_halo *h, int width, teff_halo_reach reach, teff_layout order) {
    TEFF_TRY(check_shape(&h->view, h->dimensions, width));
    for (int d = 0; d < h->dimensions; d++)
        h->directions *= 3;
    h->sides = calloc((size_t)h->directions, sizeof *h->sides);
    h->requests = calloc(2 * (size_t)h->directions, sizeof(MPI_Request));
    if (!h->sides || !h->requests)
        return teff_fail(TEFF_ERROR_MEMORY, "teff_halo_new: out of host memory");
    for (int direction = 0; direction < h->directions; direction++) {
        side *const s = &h->sides[h->count];
        if ((s->peer = neighbour(h, direction, reach)) == MPI_PROC_NULL)
            continue;
        s->direction = direction;
        h->count++;
        TEFF_TRY(teff_parcel_open(&s->out, "teff_halo_new", cells_at(h, width, direction, false),
                                  order));
        TEFF_TRY(
            teff_parcel_open(&s->in, "teff_halo_new", cells_at(h, width, direction, true), order));
        TEFF_TRY(teff_packing_add(&h->out, &s->out, &h->view));
        TEFF_TRY(teff_packing_add(&h->in, &s->in, &h->view));
    }
    TEFF_TRY(teff_packing_finish(&h->out));
    return teff_packing_finish(&h->in);
}

static int opposite(const teff_halo *h, const side *s) { return h->directions - 1 - s->direction; }

static teff_status compare_sides(const teff_halo *h) {
    typedef struct shape {
        int64_t extent[TEFF_VIEW_MAX_RANK], element_size;
    } shape;
    teff_status status = TEFF_OK;
    for (int direction = 0; direction < h->directions; direction++) {
        shape shapes[3] = {}; /* sent, expected and received */
        int peers[] = {MPI_PROC_NULL, MPI_PROC_NULL};
        for (const side *s = h->sides; s < h->sides + h->count; s++)
            if (s->direction == direction || opposite(h, s) == direction) {
                const int k = s->direction != direction;
                peers[k] = s->peer;
                shapes[k].element_size = (int64_t)h->view.element_size;
                for (int d = 0; d < h->view.rank; d++)
                    shapes[k].extent[d] = s->out.view.dim[d].extent;
            }
        MPI_Sendrecv(shapes, sizeof *shapes, MPI_BYTE, peers[0], direction, shapes + 2,
                     sizeof *shapes, MPI_BYTE, peers[1], direction, h->comm, MPI_STATUS_IGNORE);
        if (!status && __builtin_memcmp(shapes + 1, shapes + 2, sizeof *shapes) != 0)
            status = teff_fail(TEFF_ERROR_ARGUMENT,
                               "teff_halo_new: the side that rank %d shares with rank %d has other "
                               "extents or elements there",
                               h->rank, peers[1]);
    }
    return status;
}

static bool holds_everywhere(MPI_Comm comm, bool condition) {
    int all = condition;
    return MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, comm) == MPI_SUCCESS && all;
}

/* Fails on every rank if it has on any, so that none is left waiting. */
static teff_status agree(MPI_Comm comm, teff_status status) {
    return holds_everywhere(comm, !status) || status
               ? status
               : teff_fail(TEFF_ERROR_ARGUMENT, "teff_halo_new: it failed on another rank");
}

static void destroy(teff_halo *h) {
    for (int k = 0; k < h->count; k++) {
        teff_parcel_close(&h->sides[k].out);
        teff_parcel_close(&h->sides[k].in);
    }
    teff_packing_free(&h->out);
    teff_packing_free(&h->in);
    MPI_Comm_free(&h->comm);
    free(h->sides);
    free((void *)h->requests);
}

teff_halo *teff_halo_create(teff_view view, int width, teff_halo_reach reach, MPI_Comm comm) {
    int topology;
    if (teff_mpi_check_running("teff_halo_new") ||
        teff_mpi_check("teff_halo_new", MPI_Topo_test(comm, &topology)))
        return nullptr;
    if (topology != MPI_CART) {
        teff_fail(TEFF_ERROR_ARGUMENT,
                  "teff_halo_new: the communicator must come from MPI_Cart_create");
        return nullptr;
    }
    teff_halo h = {.directions = 1, .view = view};
    if (teff_mpi_check("teff_halo_new", MPI_Comm_dup(comm, &h.comm)))
        return nullptr;
    MPI_Comm_rank(h.comm, &h.rank);
    MPI_Cartdim_get(h.comm, &h.dimensions);
    const teff_layout order =
        holds_everywhere(h.comm, view.head.column_major) ? TEFF_COLUMN_MAJOR : TEFF_ROW_MAJOR;
    teff_halo *const made = malloc(sizeof h);
    if (!agree(h.comm, made ? find_sides(&h, width, reach, order)
                            : teff_fail(TEFF_ERROR_MEMORY, "teff_halo_new: out of host memory")) &&
        !agree(h.comm, compare_sides(&h)) && made) {
        *made = h;
        return made;
    }
    destroy(&h);
    free(made);
    return nullptr;
}

void teff_halo_free(teff_halo *halo) {
    if (!halo || teff_mpi_check_running(__func__))
        return;
    if (halo->is_open)
        teff_halo_end(halo);
    if (halo->is_unpacking)
        teff_fence(halo->view.head.space);
    destroy(halo);
    free(halo);
}

static teff_status move_to(teff_halo *h, const teff_view *view) {
    bool same = view->head.space == h->view.head.space &&
                view->head.memory == h->view.head.memory && view->rank == h->view.rank &&
                view->element_size == h->view.element_size;
    for (int d = 0; same && d < view->rank; d++)
        same = view->dim[d].extent == h->view.dim[d].extent &&
               view->dim[d].stride == h->view.dim[d].stride;
    if (!same)
        return teff_fail(
            TEFF_ERROR_ARGUMENT,
            "teff_halo_begin: '%s' differs from the halo's view in its extents, strides or space",
            teff_label_of(view->data));
    for (side *s = h->sides; s < h->sides + h->count; s++) {
        s->out.view.data = view->data + (s->out.view.data - h->view.data);
        s->in.view.data = view->data + (s->in.view.data - h->view.data);
    }
    h->view.data = view->data;
    return TEFF_OK;
}

teff_status teff_halo_start(teff_halo *h, teff_view view) {
    static const char caller[] = "teff_halo_begin";
    if (!h || h->is_open)
        return teff_fail(TEFF_ERROR_STATE,
                         "%s: the halo is NULL, or its last exchange has not ended", caller);
    TEFF_TRY(move_to(h, &view));
    TEFF_TRY(teff_packing_launch(&h->out, view.data, false));
    if (h->count)
        TEFF_TRY(teff_fence(view.head.space));
    h->is_unpacking = false;
    for (int k = 0; k < h->count; k++) {
        const side *const s = &h->sides[k];
        TEFF_TRY(
            teff_mpi_check(caller, MPI_Irecv(teff_parcel_buffer(&s->in), s->in.count, s->in.type,
                                             s->peer, opposite(h, s), h->comm, &h->requests[k])));
    }
    for (int k = 0; k < h->count; k++) {
        const side *const s = &h->sides[k];
        TEFF_TRY(teff_mpi_check(caller, MPI_Isend(teff_parcel_buffer(&s->out), s->out.count,
                                                  s->out.type, s->peer, s->direction, h->comm,
                                                  &h->requests[h->count + k])));
    }
    h->is_open = true;
    return TEFF_OK;
}

teff_status teff_halo_end(teff_halo *h) {
    if (!h || !h->is_open)
        return teff_fail(TEFF_ERROR_STATE, "teff_halo_end: no exchange has begun");
    h->is_open = false;
    TEFF_TRY(teff_mpi_check(__func__, MPI_Waitall(2 * h->count, h->requests, MPI_STATUSES_IGNORE)));
    h->is_unpacking = true;
    return teff_packing_launch(&h->in, h->view.data, true);
}
