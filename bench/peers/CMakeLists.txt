# The Kokkos rows. A project of its own, because it must use the compiler that Kokkos was built with.
cmake_minimum_required(VERSION 3.22)
project(teff_kokkos_peer LANGUAGES C CXX)
find_package(Kokkos 4 REQUIRED)

# teffcc is clang, so on the CPU a Kokkos built by gcc stands beside teff built by gcc.
set(implementation kokkos)
if(Kokkos_ENABLE_CUDA)
  set(space cuda)
elseif(Kokkos_ENABLE_OPENMP OR Kokkos_ENABLE_THREADS)
  set(space threads)
else()
  set(space serial)
endif()
if(NOT space STREQUAL "cuda" AND NOT CMAKE_CXX_COMPILER_ID STREQUAL TEFF_COMPILER_ID)
  string(REPLACE "GNU" "gcc" family "${CMAKE_CXX_COMPILER_ID}")
  string(TOLOWER "kokkos-${family}" implementation)
endif()

file(GLOB sources CONFIGURE_DEPENDS kokkos_*.cpp)
add_library(harness OBJECT ../harness.c ../array_work.c)
add_executable(kokkos ${sources} $<TARGET_OBJECTS:harness>)
set_target_properties(kokkos PROPERTIES OUTPUT_NAME "impl-${implementation}-${space}")
target_link_libraries(kokkos PRIVATE Kokkos::kokkos)
target_compile_definitions(kokkos PRIVATE SPACE="${space}" IMPLEMENTATION="${implementation}")
if(NOT space STREQUAL "cuda")
  target_compile_options(kokkos PRIVATE ${TEFF_BENCH_FLAGS})
endif()

# Built only by ../build_time/run.sh.
add_executable(small EXCLUDE_FROM_ALL ../build_time/small.cpp)
set_target_properties(small PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")
target_link_libraries(small PRIVATE Kokkos::kokkos)
