/* What a team kernel is launched over, and what it is told. team.h has the rest. */
#pragma once

#include <teff/space.h>

/* On a GPU, fast scratch memory is shared memory and large scratch memory is global. */
typedef enum teff_scratch_level { TEFF_FAST, TEFF_LARGE } teff_scratch_level;

typedef struct teff_league {
    teff_space space;
    int64_t size;
    /* Wishes; 0 lets teff choose. On a GPU the vector length is a power of two, and a team is
     * rounded up to whole warps, or down to what the kernel's registers allow. */
    int team_size, vector_length;
    size_t team_scratch[2], thread_scratch[2]; /* bytes at each level */
    int64_t chunk;
    bool result_in_space;
} teff_league;

typedef struct teff_team_limits {
    int lanes; /* team size times vector length */
    int vector_length;
    size_t scratch[2]; /* a team's own, and all of its threads', at each level */
} teff_team_limits;

typedef struct teff_team {
    int64_t league_rank, league_size;
    int rank, size; /* of this thread, and of its team */
    int lane, vector_length;
    struct teff_scratch {
        char *next;
        size_t left;
    } teff_scratch[2][2]; /* the team's and the thread's, by level */
} teff_team;
