/* EP, the "embarrassingly parallel" kernel of the NAS Parallel Benchmarks. Usage: ep [S|A] */
#include "ep.h"
#include "stopwatch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <teff/teff.h>

TEFF_REDUCER(add_tallies, ep_tally, into, next, {0, 0, {0}}) { ep_join(into, next); }

TEFF_REDUCE(gaussian_pairs, batch, add_tallies, sum) { ep_batch(batch, sum); }

static bool solve(teff_space space, const ep_class *c) {
    ep_tally sum;
    gaussian_pairs(teff_range(space, 0, 2), &sum); /* loads the code and starts the threads */
    const double start = seconds();
    gaussian_pairs(teff_range(space, 0, c->pairs / EP_PAIRS_PER_BATCH), &sum);
    const double elapsed = seconds() - start, error = ep_error(c->pairs, &sum);
    const bool verified = error <= 1e-8;
    printf("NAS EP class %s on %s: %" PRId64 " pairs in %.4f s, %.0f million a second\n", c->name,
           teff_space_name(space), c->pairs, elapsed, (double)c->pairs / elapsed * 1e-6);
    printf("  counts");
    for (int k = 0; k < EP_ANNULI && sum.count[k]; k++)
        printf(" %" PRId64, sum.count[k]);
    printf("\n  sums %.15e %.15e, relative error %.1e: %s\n", sum.x, sum.y, error,
           verified ? "verified" : "WRONG");
    return verified;
}

int main(int argc, char **argv) {
    teff_init(&argc, argv);
    int solved = 0, verified = 0;
    for (size_t k = 0; k < sizeof ep_classes / sizeof *ep_classes; k++)
        if (argc == 1 || (argc == 2 && strcasecmp(argv[1], ep_classes[k].name) == 0)) {
            solved++;
            verified += solve(teff_default_space(), &ep_classes[k]);
        }
    if (!solved)
        fprintf(stderr, "usage: ep [S|A] [--teff-space=NAME] [--teff-threads=N]\n");
    teff_finalize();
    return solved && verified == solved ? EXIT_SUCCESS : EXIT_FAILURE;
}
