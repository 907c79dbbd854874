set(default_flags)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(default_flags -march=x86-64-v3)
endif()
set(TEFF_BENCH_FLAGS ${default_flags} CACHE STRING "Options for teff's CPU benchmarks and the peers'")
set(Kokkos_ROOT "" CACHE STRING "Installations of Kokkos to compare with, separated by colons")

add_library(bench_harness OBJECT harness.c array_work.c)
target_compile_options(bench_harness PRIVATE ${TEFF_STRICT_WARNINGS})
add_custom_target(benchmarks)

file(GLOB rows CONFIGURE_DEPENDS rows_*.c)
teff_drop_unavailable(rows)
list(APPEND rows ../examples/cg_solver.c ../examples/md_system.c ../examples/two_stream_plasma.c)
function(add_teff_rows name)
  teff_add_program(impl-${name} ${ARGN} main.c ${rows} $<TARGET_OBJECTS:bench_harness>)
  target_compile_options(impl-${name} PRIVATE ${TEFF_BENCH_FLAGS})
  target_compile_definitions(impl-${name} PRIVATE IMPLEMENTATION="${name}")
  add_dependencies(benchmarks impl-${name})
endfunction()

add_teff_rows(teff)
set(teff_compiler ${CMAKE_C_COMPILER_ID})
if(TEFF_HAS_GPU)
  set(teff_compiler Clang)
  if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    add_teff_rows(teff-gcc CPU_ONLY)
  endif()
endif()
if(MPI_C_FOUND)
  teff_add_program(halo_mpi mpi/halo_mpi.c)
  target_link_libraries(halo_mpi PRIVATE teff_mpi)
  target_compile_options(halo_mpi PRIVATE ${TEFF_BENCH_FLAGS})
  add_dependencies(benchmarks halo_mpi)
endif()
foreach(file run.sh table.awk rows.csv)
  configure_file(${file} ${file} COPYONLY)
endforeach()

# The peers are optional, and only `make bench` and `make bundle` build them.
find_package(OpenMP QUIET COMPONENTS C)
if(OpenMP_C_FOUND)
  add_executable(impl-openmp EXCLUDE_FROM_ALL peers/openmp.c $<TARGET_OBJECTS:bench_harness>)
  target_link_libraries(impl-openmp PRIVATE OpenMP::OpenMP_C m)
  target_compile_options(impl-openmp PRIVATE ${TEFF_BENCH_FLAGS})
  add_dependencies(benchmarks impl-openmp)
endif()

if(TEFF_HAS_GPU AND CUDAToolkit_NVCC_EXECUTABLE)
  add_custom_command(OUTPUT impl-cub DEPENDS peers/cub.cu work.h bench_harness VERBATIM
                     COMMAND_EXPAND_LISTS
                     COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -O3 -std=c++20 --extended-lambda
                             -gencode arch=compute_75,code=compute_75 -gencode arch=compute_90,code=sm_90
                             "${CMAKE_CURRENT_SOURCE_DIR}/peers/cub.cu" $<TARGET_OBJECTS:bench_harness> -o impl-cub)
  add_custom_target(cub_peer DEPENDS impl-cub)
  add_dependencies(benchmarks cub_peer)
endif()

include(ExternalProject)
string(REPLACE ":" ";" roots "${Kokkos_ROOT}")
foreach(root IN LISTS roots)
  file(GLOB config "${root}/lib*/cmake/Kokkos/KokkosConfigCommon.cmake" "${root}/lib/*/cmake/Kokkos/KokkosConfigCommon.cmake")
  if(NOT config)
    message(FATAL_ERROR "Kokkos_ROOT: '${root}' is not an installation of Kokkos")
  endif()
  file(STRINGS "${config}" compiler REGEX "[Ss][Ee][Tt]\\(Kokkos_CXX_COMPILER ")
  string(REGEX REPLACE ".*\"(.*)\".*" "\\1" compiler "${compiler}")
  string(MAKE_C_IDENTIFIER "kokkos${root}" name)
  ExternalProject_Add(${name} SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/peers" EXCLUDE_FROM_ALL ON
                      BUILD_ALWAYS ON INSTALL_COMMAND ""
                      CMAKE_CACHE_ARGS "-DTEFF_BENCH_FLAGS:STRING=${TEFF_BENCH_FLAGS}"
                      CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release "-DKokkos_ROOT=${root}" "-DCMAKE_CXX_COMPILER=${compiler}"
                                 -DTEFF_COMPILER_ID=${teff_compiler}
                                 "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY=${CMAKE_CURRENT_BINARY_DIR}")
  add_dependencies(benchmarks ${name})
endforeach()
