/* EP, the "embarrassingly parallel" kernel of the NAS Parallel Benchmarks: Gaussian deviates by the
 * polar method, summed and counted by square annulus. Usage: ep [S|A] */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <teff/teff.h>
#include <time.h>

enum { ANNULI = 10, PAIRS_PER_BATCH = 256 };

typedef struct {
    double x, y;
    int64_t count[ANNULI];
} tally;

TEFF_REDUCER(add_tallies, tally, into, next, {0, 0, {0}}) {
    into->x += next->x;
    into->y += next->y;
    for (int k = 0; k < ANNULI; k++)
        into->count[k] += next->count[k];
}

/* The generator is x <- 5^13 x mod 2^46. Products wrap at 2^64, which 2^46 divides. */
static const uint64_t multiplier = 1220703125, seed = 271828183, modulus = (uint64_t)1 << 46;

static uint64_t skip(uint64_t state, uint64_t steps) {
    for (uint64_t power = multiplier; steps; steps /= 2, power = power * power % modulus)
        if (steps % 2)
            state = state * power % modulus;
    return state;
}

/* Uniform on (-1, 1). */
static double draw(uint64_t *state) {
    *state = *state * multiplier % modulus;
    return (double)(int64_t)*state * 0x1p-45 - 1;
}

TEFF_REDUCE(gaussian_pairs, batch, add_tallies, sum) {
    uint64_t state = skip(seed, (uint64_t)batch * 2 * PAIRS_PER_BATCH);
    for (int k = 0; k < PAIRS_PER_BATCH; k++) {
        const double u = draw(&state), v = draw(&state), t = u * u + v * v;
        if (t > 1)
            continue;
        const double scale = sqrt(-2 * log(t) / t), x = u * scale, y = v * scale;
        sum->x += x;
        sum->y += y;
        sum->count[(int)(fabs(x) > fabs(y) ? fabs(x) : fabs(y))]++;
    }
}

typedef struct {
    const char *name;
    int log2_pairs;
    double x, y; /* the published sums */
} problem;

static const problem problems[] = {
    {"S", 24, -3.247834652034740e3, -6.958407078382297e3},
    {"A", 28, -4.295875165629892e3, -1.580732573678431e4},
};

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool solve(teff_space space, const problem *p) {
    const int64_t pairs = (int64_t)1 << p->log2_pairs;
    tally sum;
    gaussian_pairs(teff_range(space, 0, 2), &sum); /* loads the code and starts the threads */
    const double start = seconds();
    gaussian_pairs(teff_range(space, 0, pairs / PAIRS_PER_BATCH), &sum);
    const double elapsed = seconds() - start;
    const double error = fmax(fabs(sum.x / p->x - 1), fabs(sum.y / p->y - 1));
    const bool verified = error <= 1e-8;
    printf("NAS EP class %s on %s: 2^%d pairs in %.4f s, %.0f million a second\n", p->name,
           teff_space_name(space), p->log2_pairs, elapsed, (double)pairs / elapsed * 1e-6);
    printf("  counts");
    for (int k = 0; k < ANNULI && sum.count[k]; k++)
        printf(" %" PRId64, sum.count[k]);
    printf("\n  sums %.15e %.15e, relative error %.1e: %s\n", sum.x, sum.y, error,
           verified ? "verified" : "WRONG");
    return verified;
}

int main(int argc, char **argv) {
    teff_init(&argc, argv);
    int solved = 0, verified = 0;
    for (size_t k = 0; k < sizeof problems / sizeof *problems; k++)
        if (argc == 1 || (argc == 2 && strcasecmp(argv[1], problems[k].name) == 0)) {
            solved++;
            verified += solve(teff_default_space(), &problems[k]);
        }
    if (!solved)
        fprintf(stderr, "usage: ep [S|A] [--teff-space=NAME] [--teff-threads=N]\n");
    teff_finalize();
    return solved && verified == solved ? EXIT_SUCCESS : EXIT_FAILURE;
}
