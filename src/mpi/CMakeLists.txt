file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(teff_mpi SHARED ${sources})
add_library(teff::mpi ALIAS teff_mpi)
set_target_properties(teff_mpi PROPERTIES OUTPUT_NAME teff-mpi EXPORT_NAME mpi C_VISIBILITY_PRESET hidden
                      VERSION ${PROJECT_VERSION} SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY "${TEFF_LIB_DIR}"
                      INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(teff_mpi PRIVATE ..)
target_compile_definitions(teff_mpi PRIVATE _GNU_SOURCE)
target_compile_options(teff_mpi PRIVATE ${TEFF_STRICT_WARNINGS})
target_link_libraries(teff_mpi PUBLIC teff MPI::MPI_C PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
if(TEFF_HAS_GPU)
  teff_enable_gpu(teff_mpi --teff-runtime --teff-check --teff-keep-ptx)
endif()
