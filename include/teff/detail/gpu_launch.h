/* The first parameter of every GPU entry, and the way from an entry into the device library. */
#pragma once

#include <teff/detail/launch.h>

/* One dimension of a box. They are listed from the fastest to the slowest. */
typedef struct teff_gpu_dimension {
    int64_t begin, extent;
    uint64_t tiles, per_tiles; /* the second is UINT64_MAX / tiles */
    uint32_t tile;
    uint32_t lead; /* the first tile starts this far ahead of `begin` */
} teff_gpu_dimension;

typedef struct teff_gpu_teams {
    char *large; /* scratch memory for all blocks */
    size_t team_bytes[2], thread_bytes[2];
    int lanes_log2;
} teff_gpu_teams;

typedef struct teff_gpu_launch {
    int64_t begin;
    int64_t count; /* iterations at rank 1, and otherwise tiles */
    struct teff_gpu_counters *counters;
    char *scratch;
    void *result;
    int64_t length; /* elements in each value */
    uint32_t tiles; /* of a scan */
    int32_t
        items; /* a scan's iterations for each thread of a tile; a box's layers for each block */
    int32_t slots; /* threads of each block that have a wide value */
    bool to_mailbox, final, column_major;
    union {
        teff_gpu_dimension dimension[TEFF_BOX_MAX_RANK];
        teff_gpu_teams teams;
    };
} teff_gpu_launch;

/* An entry is sent only the part that it uses. */
#define TEFF_GPU_LAUNCH_WORDS(rank, is_league)                                               \
    ((offsetof(teff_gpu_launch, teams) + ((is_league)  ? sizeof(teff_gpu_teams)              \
                                          : (rank) > 1 ? (rank) * sizeof(teff_gpu_dimension) \
                                                       : 0)) /                               \
     8)

/* With the launch's own, this is the limit of PTX 8.1 and later. */
enum { TEFF_GPU_ARGUMENT_BYTES = 32000 };

/* What teffcc finds out about a kernel. */
enum {
    TEFF_TRAIT_HEAVY = 1,  /* too much code to gain from unrolling */
    TEFF_TRAIT_PRINTS = 2, /* the driver writes its output only at a synchronisation */
    TEFF_TRAIT_WRITES = 4, /* may store to more than its accumulator and its locals */
    TEFF_TRAIT_INDEXES =
        8,                 /* picks a part of its accumulator at run time, which registers cannot */
    TEFF_TRAIT_LANES = 16, /* has vector loops */
    TEFF_TRAIT_LEAN = 32,  /* calls teff_keep_lean */
    TEFF_TRAIT_LOOPS = 64, /* has loops of its own, or searches */
    TEFF_TRAIT_SCATTERS = 128,   /* has scatter views among its arguments */
    TEFF_TRAIT_NARROW = 256,     /* an iteration loads and stores few bytes */
    TEFF_TRAIT_VERY_NARROW = 512 /* at most half as many */
};

/* teffcc replaces each call with the calling entry's traits. */
unsigned teff_gpu_traits(void);

/* The GPU skeletons. teffcc links them from the device library and inlines them. */
typedef void teff_gpu_skeleton(const teff_loop *loop, const teff_gpu_launch *launch,
                               const void *args, unsigned traits);
teff_gpu_skeleton teff_gpu_for, teff_gpu_reduce, teff_gpu_reduce_wide, teff_gpu_scan,
    teff_gpu_scan_wide;

/* A value up to this size lives in registers. A wide one lives in memory. */
enum { TEFF_CELL_BYTES = 128 };
#define TEFF_GPU_IS_WIDE(size, align, is_array) \
    ((is_array) || (size) > TEFF_CELL_BYTES || (align) > 16)

/* A one-pass scan of larger values has tiles too short to pay for their look-back. */
enum { TEFF_SCAN_CELL_BYTES = 24 };
#define TEFF_GPU_LOOP_IS_WIDE(pattern, size, align, is_array) \
    (TEFF_GPU_IS_WIDE(size, align, is_array) ||               \
     ((pattern) == TEFF_PATTERN_SCAN && (size) > TEFF_SCAN_CELL_BYTES))

/* Chosen by the front end, so that teffcc never inlines a skeleton only to discard it. */
#define TEFF_GPU_SKELETON(pattern, wide)                                                          \
    __builtin_choose_expr(                                                                        \
        (pattern) == TEFF_PATTERN_FOR, teff_gpu_for,                                              \
        __builtin_choose_expr((pattern) == TEFF_PATTERN_REDUCE,                                   \
                              __builtin_choose_expr(wide, teff_gpu_reduce_wide, teff_gpu_reduce), \
                              __builtin_choose_expr(wide, teff_gpu_scan_wide, teff_gpu_scan)))
