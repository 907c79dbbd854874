file(GLOB sources CONFIGURE_DEPENDS core/*.c backend/host/*.c backend/serial/*.c backend/threads/*.c)
if(TEFF_HAS_GPU)
  add_subdirectory(compiler)
  add_subdirectory(device)
  file(GLOB gpu_sources CONFIGURE_DEPENDS backend/gpu/*.c backend/cuda/*.c)
  list(FILTER gpu_sources EXCLUDE REGEX "absent.c$")
else()
  set(gpu_sources backend/cuda/absent.c)
endif()

add_library(teff SHARED ${sources} ${gpu_sources})
add_library(teff::teff ALIAS teff)
set_target_properties(teff PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 C_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY "${TEFF_LIB_DIR}")
target_include_directories(teff PRIVATE . PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(teff SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(teff PRIVATE _GNU_SOURCE)
# Without -ftree-vectorize, gcc -O2 skips every loop that needs an alias check or a remainder.
target_compile_options(teff PRIVATE ${TEFF_STRICT_WARNINGS} INTERFACE $<$<COMPILE_LANGUAGE:C>:-ftree-vectorize>)
target_link_libraries(teff PRIVATE PkgConfig::HWLOC Threads::Threads ${CMAKE_DL_LIBS})
# Workers may be running, so the library must stay mapped.
target_link_options(teff PRIVATE LINKER:-z,nodelete)
