/* The arithmetic of NAS EP: Gaussian deviates by the polar method, summed and counted by square
 * annulus. The benchmarks give the same functions to other libraries. */
#pragma once

#include "portable.h"

enum { EP_ANNULI = 10, EP_PAIRS_PER_BATCH = 256 };

typedef struct ep_tally {
    double x, y;
    int64_t count[EP_ANNULI];
} ep_tally;

PORTABLE void ep_join(ep_tally *into, const ep_tally *next) {
    into->x += next->x;
    into->y += next->y;
    for (int k = 0; k < EP_ANNULI; k++)
        into->count[k] += next->count[k];
}

/* The generator is x <- 5^13 x mod 2^46. Products wrap at 2^64, which 2^46 divides. */
enum { EP_MULTIPLIER = 1220703125, EP_SEED = 271828183 };
PORTABLE uint64_t ep_times(uint64_t a, uint64_t b) { return a * b % ((uint64_t)1 << 46); }

PORTABLE uint64_t ep_state_after(uint64_t steps) {
    uint64_t state = EP_SEED;
    for (uint64_t power = EP_MULTIPLIER; steps; steps /= 2, power = ep_times(power, power))
        if (steps % 2)
            state = ep_times(state, power);
    return state;
}

/* Uniform on (-1, 1). */
PORTABLE double ep_draw(uint64_t *state) {
    *state = ep_times(*state, EP_MULTIPLIER);
    return (double)(int64_t)*state * 0x1p-45 - 1;
}

PORTABLE void ep_batch(int64_t batch, ep_tally *sum) {
    uint64_t state = ep_state_after((uint64_t)batch * 2 * EP_PAIRS_PER_BATCH);
    for (int k = 0; k < EP_PAIRS_PER_BATCH; k++) {
        const double u = ep_draw(&state), v = ep_draw(&state), t = u * u + v * v;
        if (t > 1)
            continue;
        const double scale = sqrt(-2 * log(t) / t), x = u * scale, y = v * scale;
        sum->x += x;
        sum->y += y;
        sum->count[(int)(fabs(x) > fabs(y) ? fabs(x) : fabs(y))]++;
    }
}

typedef struct ep_class {
    const char *name;
    int64_t pairs;
    double x, y; /* the published sums */
} ep_class;

static const ep_class ep_classes[] = {
    {"S", 1 << 24, -3.247834652034740e3, -6.958407078382297e3},
    {"A", 1 << 28, -4.295875165629892e3, -1.580732573678431e4},
};

/* The larger relative error of the two sums; infinite if no class has this many pairs. */
static inline double ep_error(int64_t pairs, const ep_tally *sum) {
    for (int k = 0; k < 2; k++)
        if (ep_classes[k].pairs == pairs && !isnan(sum->x + sum->y))
            return fmax(fabs(sum->x / ep_classes[k].x - 1), fabs(sum->y / ep_classes[k].y - 1));
    return HUGE_VAL;
}
