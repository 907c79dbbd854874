/* How a kernel describes itself to the library. */
#pragma once

#include <teff/detail/reducers.h>
#include <teff/league.h>
#include <teff/range.h>

typedef enum teff_pattern { TEFF_PATTERN_FOR, TEFF_PATTERN_REDUCE, TEFF_PATTERN_SCAN } teff_pattern;

/* What a skeleton needs. It is always a constant, so inlining specialises the skeleton. */
typedef struct teff_loop {
    teff_pattern pattern;
    int rank;
    bool teams; /* the step's index is then the start of a teff_team */
    void (*step)(const void *args, const int64_t *index, void *value, bool final);
    /* After a memcpy, gcc would keep a floating-point value in an integer register. */
    void (*assign)(void *to, const void *from);
    teff_reducer reducer;
} teff_loop;

/* The work of one call into a kernel on the CPU: a run of leaves. A box's lie along its second
 * fastest dimension. */
typedef struct teff_piece {
    const int64_t *begin, *end; /* one of each for each dimension */
    int64_t leaf;               /* indices that go into each value */
    size_t stride;              /* bytes from one value to the next */
    int64_t length;             /* elements in each value */
    bool resume;                /* continue from the values; a scan's final pass */
    bool column_major;
    const teff_team *team; /* all but its league_rank */
} teff_piece;

typedef enum teff_combination {
    TEFF_COMBINE_INIT,  /* into[k] = identity */
    TEFF_COMBINE_JOIN,  /* into[k] = into[k], then next[k] */
    TEFF_COMBINE_PREFIX /* into[k + 1] = into[k], then next[k] */
} teff_combination;

typedef struct teff_argument {
    const char *name; /* NULL ends a list */
    size_t offset;
} teff_argument;

/* How the kernel's launches on threads went, from which the next one is planned. */
typedef struct teff_history {
    int64_t iterations, work_ns; /* of the last, summed over its threads */
    int64_t shared_ns;           /* the length of the last that had no head start */
    int slow_starts;
} teff_history;

typedef struct teff_entry teff_entry;

typedef struct teff_kernel {
    const char *name;
    const teff_loop *loop;
    /* The values are overwritten, unless the piece resumes. Nothing else reaches them. */
    void (*run)(const void *args, const teff_piece *piece, char *values);
    void (*combine)(teff_combination how, void *into, const void *next, int64_t count);
    teff_entry *entry; /* NULL without GPU code */
    bool host_only;
    size_t args_size;
    const teff_argument *arguments;
    teff_history *history;
} teff_kernel;

TEFF_API teff_status teff_range_launch(const teff_kernel *kernel, const teff_range *range,
                                       const void *args, void *result, int64_t length);
TEFF_API teff_status teff_box_launch(const teff_kernel *kernel, const teff_box *box,
                                     const void *args, void *result, int64_t length);
TEFF_API teff_status teff_league_launch(const teff_kernel *kernel, const teff_league *league,
                                        const void *args, void *result, int64_t length);
