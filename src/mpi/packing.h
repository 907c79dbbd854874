/* Packs or unpacks many parcels of one view in one launch, from a list of runs that is made once.
 */
#pragma once

#include "mpi/parcel.h"

typedef struct teff_packing {
    teff_space space;
    size_t word;
    int64_t count, words;  /* of runs, and in all of them */
    struct teff_run *runs; /* in the space, once it is finished */
    teff_owner owner;
} teff_packing;

/* Starts from zeros. The parcel is part of `whole`. */
teff_status teff_packing_add(teff_packing *packing, const teff_parcel *parcel,
                             const teff_view *whole);
teff_status teff_packing_finish(teff_packing *packing);
void teff_packing_free(teff_packing *packing);

/* `data` is that of a view like `whole`. It is submitted as a kernel is. */
teff_status teff_packing_launch(const teff_packing *packing, void *data, bool unpacks);
