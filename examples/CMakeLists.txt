teff_add_program(ep ep.c)
teff_add_program(tour tour.c)
teff_add_program(heat heat.c)
teff_add_program(cg cg.c cg_solver.c)
teff_add_program(md md.c md_system.c)

if(MPI_C_FOUND)
  teff_add_program(heat_mpi heat_mpi.c)
  target_link_libraries(heat_mpi PRIVATE teff_mpi)
endif()

if(NOT dlpack IN_LIST TEFF_UNAVAILABLE)
  add_library(smooth SHARED dlpack/smooth.c)
  target_link_libraries(smooth PRIVATE teff)
  target_compile_options(smooth PRIVATE ${TEFF_STRICT_WARNINGS})
  configure_file(dlpack/share.py share.py COPYONLY)
  if(TEFF_HAS_GPU)
    teff_enable_gpu(smooth)
  endif()
endif()

find_package(PNG QUIET)
if(PNG_FOUND)
  teff_add_program(two_stream two_stream.c two_stream_plasma.c)
  target_link_libraries(two_stream PRIVATE PNG::PNG)
else()
  message(STATUS "teff: the two_stream example:    no, libpng is missing")
endif()

# Built as its own Makefile says, and copied beside the other examples.
if(TEFF_HAS_GPU)
  file(GLOB orbits CONFIGURE_DEPENDS orbits/*.[ch] orbits/Makefile)
  add_custom_command(OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/orbits" DEPENDS ${orbits} teff teffcc teff_device ${TEFF_BITCODE} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -E make_directory orbits.work
                     COMMAND ${CMAKE_COMMAND} -E copy ${orbits} orbits.work
                     COMMAND ${CMAKE_COMMAND} -E env MAKEFLAGS= make -s -B -C orbits.work "CC=${TEFF_TEFFCC}"
                     COMMAND ${CMAKE_COMMAND} -E copy orbits.work/orbits orbits)
  add_custom_target(orbits_by_make ALL DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/orbits")
endif()
