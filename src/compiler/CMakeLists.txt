file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(teffcc ${sources})
set_target_properties(teffcc PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${TEFF_BIN_DIR}" INSTALL_RPATH_USE_LINK_PATH ON)
file(RELATIVE_PATH to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH to_include "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
cmake_path(NORMAL_PATH TEFF_LIBDEVICE OUTPUT_VARIABLE libdevice)
target_compile_definitions(teffcc PRIVATE _GNU_SOURCE TEFF_VERSION="${PROJECT_VERSION}"
                           TEFF_CLANG="${TEFF_CLANG}" TEFF_LIBDEVICE="${libdevice}"
                           TEFF_BIN_TO_LIB="${to_lib}" TEFF_BIN_TO_INCLUDE="${to_include}")
target_include_directories(teffcc PRIVATE .. "${PROJECT_SOURCE_DIR}/include")
target_include_directories(teffcc SYSTEM PRIVATE "${TEFF_LLVM_INCLUDE}")
target_compile_options(teffcc PRIVATE ${TEFF_STRICT_WARNINGS})
target_link_libraries(teffcc PRIVATE ${TEFF_LLVM_LIBRARIES})
