/* A view's elements as a buffer for MPI. This library uses only what libteff exports. */
#pragma once

#include "core/fail.h"
#include <teff/mpi.h>

teff_status teff_mpi_check_running(const char *caller);

/* Reports an MPI error code, unless it is MPI_SUCCESS. */
teff_status teff_mpi_check(const char *caller, int code);

typedef struct teff_parcel {
    teff_view view;  /* borrowed */
    teff_view stage; /* null if the view's own memory serves */
    int count;
    MPI_Datatype type;
} teff_parcel;

/* The buffer holds the elements in this order. Closing is safe after a failure, and on all zeros.
 */
teff_status teff_parcel_open(teff_parcel *parcel, const char *caller, teff_view view,
                             teff_layout order);
void teff_parcel_close(teff_parcel *parcel);

static inline void *teff_parcel_buffer(const teff_parcel *parcel) {
    return parcel->stage.data ? parcel->stage.data : parcel->view.data;
}

/* Refuses a message that does not fill the parcel exactly, unless it is from MPI_PROC_NULL. */
teff_status teff_parcel_check_size(const teff_parcel *parcel, const char *caller,
                                   const MPI_Status *status);
