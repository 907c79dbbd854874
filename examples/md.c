/* Melts a Lennard-Jones crystal, and checks that energy is conserved. */
#include "argument.h"
#include "md_system.h"
#include "stopwatch.h"

int main(int argc, char **argv) {
    enum { STEPS = 200 };
    teff_init(&argc, argv);
    md_system system = md_new(teff_default_space(),
                              size_argument(argc, argv, "md [UNIT_CELLS_PER_SIDE]", 10, 5, 400), 0);
    const double before = md_energy(&system), began = seconds();
    for (int step = 0; step < STEPS; step++)
        teff_graph_launch(system.step);
    const double after = md_energy(&system), elapsed = seconds() - began;

    const bool verified = fabs(after - before) <= 1e-3 * fabs(before);
    printf("md on %s: %d atoms, %d steps in %.3f s\n  energy an atom %.6f, then %.6f: %s\n",
           teff_space_name(system.space), system.state.box.atoms, STEPS, elapsed, before, after,
           verified ? "verified" : "WRONG");
    md_free(&system);
    teff_finalize();
    return verified ? EXIT_SUCCESS : EXIT_FAILURE;
}
