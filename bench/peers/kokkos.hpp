// What the Kokkos rows share.
#pragma once

#include "../harness.h"
#include "../work.h"

#include <Kokkos_Core.hpp>
#include <vector>

// The lightweight hint makes a CUDA launch pass its functor as a parameter, Kokkos's fastest way.
template <class Policy> auto light(const Policy &policy) {
    return Kokkos::Experimental::require(policy,
                                         Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

inline auto upto(int64_t n) { return light(Kokkos::RangePolicy<Kokkos::IndexType<int64_t>>(0, n)); }

extern const Kokkos::DefaultExecutionSpace *instance;

// Waits for the one instance, as teff_fence does. Kokkos::fence would wait for the whole device.
inline void fence() {
    static const std::string name = "fence";
    instance->fence(name);
}

template <class View, class... Index> auto fetch(const View &view, Index... index) {
    typename View::non_const_value_type value;
    if constexpr (sizeof...(index) == 0)
        Kokkos::deep_copy(value, view);
    else
        Kokkos::deep_copy(value, Kokkos::subview(view, index...));
    return value;
}

constexpr bool on_host =
    std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>;

// A CPU's compilers vectorise best with wide indices, and a GPU has narrow registers.
using Index = std::conditional_t<on_host, int64_t, int>;
using Cube = Kokkos::MDRangePolicy<Kokkos::Rank<3>, Kokkos::IndexType<Index>>;

inline Cube cube(int64_t begin, int64_t end) {
    return Cube({begin, begin, begin}, {end, end, end});
}

// The tilings to take the best of. A CPU does better with whole planes or blocks of whole rows.
inline std::vector<Cube> tiled_cubes(int64_t begin, int64_t end) {
    if constexpr (!on_host)
        return {cube(begin, end)};
    const int64_t side = end - begin;
    return {cube(begin, end),
            Cube({begin, begin, begin}, {end, end, end}, {int64_t(1), side, side}),
            Cube({begin, begin, begin}, {end, end, end}, {int64_t(8), int64_t(32), side})};
}
