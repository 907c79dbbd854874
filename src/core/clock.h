/* Time and busy waiting. */
#pragma once

#include <stdint.h>
#include <teff/detail/base.h>
#include <time.h>

static inline int64_t teff_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Measures a busy wait without reading the clock on every turn, or at all in a very short one. */
typedef struct teff_spin {
    unsigned turns;
    int64_t start, waited;
} teff_spin;

/* Pauses for an instant, and returns roughly how many nanoseconds the wait has taken. */
static inline int64_t teff_spin_once(teff_spin *spin) {
    enum { TURNS_PER_READING = 8 };
    teff_cpu_pause();
    if (++spin->turns == TURNS_PER_READING)
        spin->start = teff_nanoseconds();
    else if (spin->turns % TURNS_PER_READING == 0)
        spin->waited = teff_nanoseconds() - spin->start;
    return spin->waited;
}
