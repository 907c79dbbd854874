/* Where a launcher such as mpirun or srun has put this process. No MPI library is needed to tell.
 */
#pragma once

typedef struct teff_ranks {
    int world;             /* this process's rank in the job, or -1 without a launcher */
    int local, locals;     /* its place among those on this machine, and how many they are */
    bool bound_by_default; /* to processors that the launcher chose and the user did not ask for */
} teff_ranks;

teff_ranks teff_ranks_find(void);
