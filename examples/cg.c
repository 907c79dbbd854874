/* Solves a 3-D Poisson problem by conjugate gradient, and checks the residual. */
#include "argument.h"
#include "cg_solver.h"
#include "stopwatch.h"

int main(int argc, char **argv) {
    teff_init(&argc, argv);
    const int side = size_argument(argc, argv, "cg [POINTS_PER_SIDE]", 64, 4, 400);
    const double tolerance = 1e-9;
    cg_solver s = cg_new(teff_default_space(), side, 0);
    cg_restart(&s);
    double first, rr;
    teff_copy(s.space, &first, s.scalars, sizeof first);
    const double began = seconds();
    int iterations = 0;
    do {
        teff_graph_launch(s.batch);
        teff_copy(s.space, &rr, s.scalars, sizeof rr);
    } while ((iterations += CG_BATCH) < 10 * side && rr > tolerance * tolerance * first);
    const double elapsed = seconds() - began, residual = cg_residual(&s);

    const bool verified = residual <= 10 * tolerance;
    printf("cg on %s: %d rows, %d iterations in %.4f s\n  relative residual %.1e: %s\n",
           teff_space_name(s.space), s.a.rows, iterations, elapsed, residual,
           verified ? "verified" : "WRONG");
    cg_free(&s);
    teff_finalize();
    return verified ? EXIT_SUCCESS : EXIT_FAILURE;
}
