#include "kokkos.hpp"

const Kokkos::DefaultExecutionSpace *instance;

int main(int argc, char **argv) {
    Kokkos::ScopeGuard guard(argc, argv);
    const Kokkos::DefaultExecutionSpace only;
    instance = &only;
    return bench_run(SPACE, IMPLEMENTATION);
}
