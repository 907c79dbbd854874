/* Which thread of which host space this is. */
#pragma once

#include <teff/space.h>

/* No two threads hold the same seat at once, and each holder sees the last one's writes. */
typedef struct teff_seat {
    teff_space space; /* nullptr outside a kernel */
    int rank;
} teff_seat;

extern thread_local teff_seat teff_this_seat __attribute__((tls_model("initial-exec")));

/* This thread's rank in the space, or -1 if it has no seat there. */
static inline int teff_rank_in(const struct teff_instance *space) {
    return teff_this_seat.space == space ? teff_this_seat.rank : -1;
}
