/* What a kernel is launched over. */
#pragma once

#include <teff/detail/preprocessor.h>
#include <teff/space.h>

/* The indices begin <= i < end. */
typedef struct teff_range {
    teff_space space;
    int64_t begin, end;
    int64_t chunk;        /* iterations that a CPU thread takes at a time; 0 lets teff choose */
    bool result_in_space; /* the result pointer is in the space's memory: write it, do not wait */
} teff_range;

/* teff_range(space, begin, end), then any options: teff_range(space, 0, n, .chunk = 1). */
#define teff_range(on, first, ...) \
    ((teff_range){.space = (on), .begin = (first), .end = __VA_ARGS__})

enum { TEFF_BOX_MAX_RANK = 6 };

/* Which index changes fastest, in memory or in a loop. */
typedef enum teff_layout {
    TEFF_LAYOUT_SPACE, /* row-major on the host, column-major on a GPU */
    TEFF_ROW_MAJOR,    /* the last */
    TEFF_COLUMN_MAJOR  /* the first */
} teff_layout;

/* The index tuples with begin[d] <= index[d] < end[d] in each of 2 to 6 dimensions. */
typedef struct teff_box {
    teff_space space;
    int rank;
    int64_t begin[TEFF_BOX_MAX_RANK], end[TEFF_BOX_MAX_RANK];
    int64_t tile[TEFF_BOX_MAX_RANK]; /* the block to work through at a time; 0 lets teff choose */
    teff_layout order;
    bool result_in_space;
} teff_box;

/* teff_box(space, (0, 0), (rows, columns)), then any options: .tile = {8, 64}. */
#define teff_box(on, first, ...) TEFF_BOX_(on, first, __VA_ARGS__, )
#define TEFF_BOX_(on, first, last, ...)                                                            \
    ((teff_box){.space = (on),                                                                     \
                .rank =                                                                            \
                    TEFF_PP_COUNT first + TEFF_REQUIRE_(TEFF_PP_COUNT first == TEFF_PP_COUNT last, \
                                                        "give as many ends as begins"),            \
                .begin = {TEFF_PP_OPEN first},                                                     \
                .end = {TEFF_PP_OPEN last},                                                        \
                __VA_ARGS__})
