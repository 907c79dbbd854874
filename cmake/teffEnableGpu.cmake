# teff_enable_gpu(<target> [teffcc option...])
#
# Compiles the target's C files, and links it, with teffcc in place of the project's compiler. Call
# it for each target that has kernels or functions that they call, and for each that links those.
function(teff_enable_gpu target)
  get_property(teffcc GLOBAL PROPERTY TEFF_TEFFCC)
  get_property(tool_files GLOBAL PROPERTY TEFF_TOOL_FILES)
  if(NOT teffcc)
    message(FATAL_ERROR "teff_enable_gpu(${target}): teff was built without GPU support")
  endif()
  set(launcher "${teffcc}" ${ARGN} --teff-instead-of)
  set_target_properties(${target} PROPERTIES C_COMPILER_LAUNCHER "${launcher}" C_LINKER_LAUNCHER "${launcher}")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${tool_files})
  if(TARGET teff_device)
    add_dependencies(${target} teffcc teff_device)
  endif()
endfunction()
