include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/teff")

add_custom_target(installable DEPENDS teff teff_static teff-info)
install(TARGETS teff teff_static EXPORT teff)
install(TARGETS teff-info)
install(DIRECTORY include/teff TYPE INCLUDE)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs/ TYPE DOC)
if(TEFF_HAS_GPU)
  add_dependencies(installable teffcc teff_device)
  install(TARGETS teffcc)
  install(FILES ${TEFF_BITCODE} DESTINATION "${CMAKE_INSTALL_LIBDIR}/teff")
endif()

# The pkg-config file finds the rest relative to itself, so an installation can be moved.
file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/teff.pc.in "${TEFF_LIB_DIR}/pkgconfig/teff.pc" @ONLY)
install(FILES "${TEFF_LIB_DIR}/pkgconfig/teff.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

configure_package_config_file(cmake/teffConfig.cmake.in package/teffConfig.cmake
                              INSTALL_DESTINATION "${package_dir}"
                              PATH_VARS CMAKE_INSTALL_BINDIR)
write_basic_package_version_file(package/teffConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT teff NAMESPACE teff:: FILE teffTargets.cmake DESTINATION "${package_dir}")
install(FILES "${PROJECT_BINARY_DIR}/package/teffConfig.cmake"
              "${PROJECT_BINARY_DIR}/package/teffConfigVersion.cmake" cmake/teffEnableGpu.cmake
        DESTINATION "${package_dir}")

if(MPI_C_FOUND)
  add_dependencies(installable teff_mpi)
  install(TARGETS teff_mpi EXPORT teff_mpi)
  install(EXPORT teff_mpi NAMESPACE teff:: FILE teffMpiTargets.cmake DESTINATION "${package_dir}")
  configure_file(cmake/teff-mpi.pc.in "${TEFF_LIB_DIR}/pkgconfig/teff-mpi.pc" @ONLY)
  install(FILES "${TEFF_LIB_DIR}/pkgconfig/teff-mpi.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "The teff project")
  set(CPACK_PACKAGE_VENDOR teff)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6, libhwloc15")
  if(TEFF_HAS_GPU)
    string(REGEX MATCH "^[0-9]+" llvm_major "${llvm_version}")
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", binutils, clang-${llvm_major}")
  endif()
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "librandom123-dev, libdlpack-dev, libhwloc-dev")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS libopenmpi-dev)
  include(CPack)
endif()
