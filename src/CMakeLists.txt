file(GLOB sources CONFIGURE_DEPENDS core/*.c backend/host/*.c backend/serial/*.c backend/threads/*.c
     view/*.c sharing/*.c)
if(TEFF_HAS_GPU)
  add_subdirectory(compiler)
  add_subdirectory(device)
  file(GLOB gpu_sources CONFIGURE_DEPENDS backend/gpu/*.c backend/cuda/*.c backend/check/*.c)
else()
  set(gpu_sources backend/absent.c)
endif()

# The library's own kernels are compiled by teffcc, like anyone's.
set(kernel_sources ${sources})
list(FILTER kernel_sources INCLUDE REGEX "(_kernels|transpose).c$")
list(REMOVE_ITEM sources ${kernel_sources})
add_library(teff_kernels OBJECT ${kernel_sources})
add_library(teff_plain OBJECT ${sources} ${gpu_sources})
foreach(part teff_kernels teff_plain)
  set_target_properties(${part} PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${part} PRIVATE . "${PROJECT_SOURCE_DIR}/include")
  target_compile_definitions(${part} PRIVATE _GNU_SOURCE)
  target_compile_options(${part} PRIVATE ${TEFF_STRICT_WARNINGS})
endforeach()
target_include_directories(teff_plain SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${HWLOC_INCLUDE_DIRS})

add_library(teff SHARED $<TARGET_OBJECTS:teff_plain> $<TARGET_OBJECTS:teff_kernels>)
if(TEFF_HAS_GPU)
  teff_enable_gpu(teff_kernels)
  teff_enable_gpu(teff --teff-runtime --teff-check --teff-keep-ptx)
endif()
add_library(teff::teff ALIAS teff)
set_target_properties(teff PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                      LIBRARY_OUTPUT_DIRECTORY "${TEFF_LIB_DIR}")
target_include_directories(teff INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# Without -ftree-vectorize, gcc -O2 skips every loop that needs an alias check or a remainder.
target_compile_options(teff INTERFACE $<$<COMPILE_LANGUAGE:C>:-ftree-vectorize>)
target_link_libraries(teff PRIVATE PkgConfig::HWLOC m Threads::Threads ${CMAKE_DL_LIBS})
# Workers may be running, so the library must stay mapped.
target_link_options(teff PRIVATE LINKER:-z,nodelete)
