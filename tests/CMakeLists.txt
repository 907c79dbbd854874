add_library(test_support STATIC support.c)
target_link_libraries(test_support PUBLIC teff PkgConfig::CMOCKA Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PRIVATE _GNU_SOURCE)
target_compile_options(test_support PRIVATE ${TEFF_WARNINGS})

set(compilers "\"${CMAKE_C_COMPILER}\",")
if(TEFF_HAS_GPU)
  string(APPEND compilers "\"${TEFF_CLANG}\",\"${TEFF_TEFFCC}\",")
endif()
add_library(test_shell OBJECT shell.c)
target_link_libraries(test_shell PRIVATE test_support)
target_compile_options(test_shell PRIVATE ${TEFF_WARNINGS})
target_compile_definitions(test_shell PRIVATE _GNU_SOURCE TEFF_HAS_GPU=$<BOOL:${TEFF_HAS_GPU}>
                           "TEFF_COMPILERS=${compilers}" TEFF_PTXAS="${TEFF_PTXAS}"
                           TEFF_BIN_DIR="${TEFF_BIN_DIR}" TEFF_LIB_DIR="${TEFF_LIB_DIR}"
                           TEFF_BUILD_DIR="${PROJECT_BINARY_DIR}" TEFF_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

file(GLOB sources CONFIGURE_DEPENDS test_*.c)
teff_drop_unavailable(sources)
if(TEFF_SANITIZE) # the programs that these build would not have the sanitizers
  list(FILTER sources EXCLUDE REGEX "/test_build_[^/]*$")
endif()
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  if(name MATCHES "^test_build_") # these run compilers, so `make bundle` leaves them out
    teff_add_program(${name} LENIENT CPU_ONLY "${source}" $<TARGET_OBJECTS:test_shell>)
  else()
    teff_add_program(${name} LENIENT TEFFCC --teff-check "${source}")
  endif()
  target_link_libraries(${name} PRIVATE test_support)
endforeach()
if(MPI_C_FOUND)
  target_link_libraries(test_mpi PRIVATE teff_mpi)
endif()
if(TEFF_NVTX_INCLUDE)
  set(nvtx "${TEFF_NVTX_INCLUDE}")
endif()
set_property(SOURCE test_build_tools.c PROPERTY COMPILE_DEFINITIONS TEFF_NVTX_INCLUDE="${nvtx}")

target_sources(test_pool PRIVATE "${PROJECT_SOURCE_DIR}/src/backend/threads/cgroup.c")
target_include_directories(test_pool PRIVATE "${PROJECT_SOURCE_DIR}/src")

add_library(elsewhere STATIC elsewhere.c)
add_library(plugin SHARED plugin.c)
foreach(library elsewhere plugin)
  target_link_libraries(${library} PRIVATE teff)
  target_compile_options(${library} PRIVATE ${TEFF_WARNINGS})
  target_link_libraries(test_language PRIVATE ${library})
  if(TEFF_HAS_GPU)
    teff_enable_gpu(${library} --teff-check)
  endif()
endforeach()
if(NOT TEFF_HAS_GPU)
  target_link_libraries(test_language PRIVATE atomic) # gcc needs it for an _Atomic double
endif()

configure_file(run.sh run.sh COPYONLY)
add_test(NAME suite COMMAND "${CMAKE_CURRENT_BINARY_DIR}/run.sh")
