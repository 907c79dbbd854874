# cmake -D BUILD=DIR -P Bundle.cmake
# Copies the tests, examples and benchmarks of a finished build to DIR/bundle, stripped and with
# every library that they need but the C library, MPI and the GPU driver.
cmake_minimum_required(VERSION 4.4)
file(REAL_PATH "${BUILD}" build)
set(bundle "${build}/bundle")
file(REMOVE_RECURSE "${bundle}")

set(programs "${build}/bin/teff-info")
file(COPY ${programs} DESTINATION "${bundle}/bin")
foreach(folder tests examples bench)
  file(GLOB files LIST_DIRECTORIES false "${build}/${folder}/*")
  list(FILTER files EXCLUDE REGEX "(\\.(ptx|a|cmake|png)|/Makefile|/test_build_[^/]*)$")
  file(COPY ${files} DESTINATION "${bundle}/${folder}")
  list(FILTER files EXCLUDE REGEX "\\.[a-z]+$")
  list(APPEND programs ${files})
endforeach()

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^(ld-linux|lib(c|m|dl|rt|pthread|cuda|mpi)\\.so)")
file(COPY ${libraries} DESTINATION "${bundle}/lib" FOLLOW_SYMLINK_CHAIN)

file(GLOB binaries "${bundle}/*/*")
list(FILTER binaries EXCLUDE REGEX "\\.(sh|awk|csv|py)$")
execute_process(COMMAND strip ${binaries} COMMAND_ERROR_IS_FATAL ANY)

file(WRITE "${bundle}/run" [[#!/bin/sh
# Usage: run tests/run.sh | run bench/run.sh [OUTPUT.csv] | run examples/NAME [ARGUMENT...]
here=$(cd "$(dirname "$0")" && pwd)
program=${1:?name a program in this folder, such as tests/run.sh}
shift
LD_LIBRARY_PATH="$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" exec "$here/$program" "$@"
]])
file(CHMOD "${bundle}/run" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
     WORLD_READ WORLD_EXECUTE)
message(STATUS "teff: the bundle is ${bundle}; try `run tests/run.sh` in it")
