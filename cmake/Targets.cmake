# How teff's own targets are built. The build tree is laid out as an installation is, so teffcc
# works in place.
set(TEFF_BIN_DIR "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}")
set(TEFF_LIB_DIR "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_INCLUDEDIR}" "${TEFF_LIB_DIR}/teff")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include/teff"
     "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_INCLUDEDIR}/teff" SYMBOLIC)
set(TEFF_TEFFCC "${TEFF_BIN_DIR}/teffcc")
set(TEFF_BITCODE "${TEFF_LIB_DIR}/teff/device.bc" "${TEFF_LIB_DIR}/teff/hosted.bc"
    "${TEFF_LIB_DIR}/teff/primitives.bc")
if(TEFF_HAS_GPU)
  set_property(GLOBAL PROPERTY TEFF_TEFFCC "${TEFF_TEFFCC}")
  set_property(GLOBAL PROPERTY TEFF_TOOL_FILES "${TEFF_TEFFCC}" ${TEFF_BITCODE})
endif()

set(TEFF_WARNINGS -Wall -Wextra)
if(TEFF_WERROR)
  list(APPEND TEFF_WARNINGS -Werror)
endif()
set(TEFF_STRICT_WARNINGS ${TEFF_WARNINGS} -Wpedantic -Wconversion -Wshadow -Wcast-qual -Wundef -Wvla
    -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wformat=2 -Wno-format-nonliteral)

include("${CMAKE_CURRENT_LIST_DIR}/teffEnableGpu.cmake")

# A test, example or benchmark: built with teffcc if there is one, unless CPU_ONLY is given.
function(teff_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "CPU_ONLY;LENIENT" "TEFFCC" "")
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE teff m)
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  if(arg_LENIENT)
    target_compile_options(${name} PRIVATE ${TEFF_WARNINGS})
  else()
    target_compile_options(${name} PRIVATE ${TEFF_STRICT_WARNINGS})
  endif()
  if(TEFF_HAS_GPU AND NOT arg_CPU_ONLY)
    teff_enable_gpu(${name} --teff-keep-ptx ${arg_TEFFCC})
  endif()
endfunction()
