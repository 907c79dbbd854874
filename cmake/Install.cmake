include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/teff")

add_custom_target(installable DEPENDS teff)
install(TARGETS teff EXPORT teff)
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
