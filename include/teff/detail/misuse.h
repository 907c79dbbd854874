/* Mistakes that inline code finds, on the host or in a kernel on any space. */
#pragma once

#include <teff/detail/base.h>

typedef enum teff_misuse_kind {
    TEFF_MISUSE_INDEX = 1, /* dimension, index, the view's begin and end */
    TEFF_MISUSE_SLICE,     /* as above with the span's begin as the index, then its end and step */
    TEFF_MISUSE_SCRATCH,   /* bytes wanted, bytes left, whether a thread's, and the level */
    TEFF_MISUSE_TOKENS_EXHAUSTED, /* the pool's size, and how many the caller holds */
    TEFF_MISUSE_TOKEN_NOT_HELD    /* the pool's size, and the token */
} teff_misuse_kind;

typedef struct teff_misuse {
    teff_misuse_kind kind;
    int line;
    const char *file;
    const void *data; /* names the allocation */
    int64_t values[6];
} teff_misuse;

/* Reports an error as any failing call does. A GPU kernel stops, and the host reports it. */
#ifdef TEFF_DEVICE_PASS
#define teff_report_misuse teff_gpu_report_misuse
#endif
TEFF_API __attribute__((cold)) void teff_report_misuse(const teff_misuse *misuse);
