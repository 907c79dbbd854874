// The same program in Kokkos.
#include <Kokkos_Core.hpp>
#include <cstdio>

int main(int argc, char **argv) {
    Kokkos::ScopeGuard guard(argc, argv);
    Kokkos::View<double *> x("x", 1000);
    double sum;
    Kokkos::parallel_for(x.size(), KOKKOS_LAMBDA(int64_t i) { x(i) = double(i); });
    Kokkos::parallel_reduce(x.size(), KOKKOS_LAMBDA(int64_t i, double &s) { s += x(i); }, sum);
    std::printf("%g\n", sum);
    return sum != 499500;
}
