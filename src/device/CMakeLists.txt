# The device library is bitcode for the host's target, so that it agrees with users' code on every
# type and calling convention. Only the primitives are compiled for the GPU's.
set(flags -std=gnu23 -O2 -D_GNU_SOURCE -DTEFF_DEVICE_PASS "-I${PROJECT_SOURCE_DIR}/include" "-I${PROJECT_SOURCE_DIR}/src"
    ${TEFF_STRICT_WARNINGS} -Xclang -fconvergent-functions -emit-llvm -c)
set(host_flags -Xclang -disable-llvm-passes -fno-builtin -fno-math-errno -ffp-contract=off
    -fno-stack-protector -fno-strict-aliasing -U_FORTIFY_SOURCE -D__NO_INLINE__ -Wno-overlength-strings)
set(ptx_flags --target=nvptx64-nvidia-cuda -march=sm_90 -Xclang -target-feature -Xclang +ptx83
    -nogpulib -ffreestanding)

function(compile_to_bitcode source output)
  add_custom_command(OUTPUT "${output}" DEPENDS "${source}" DEPFILE "${output}.d" VERBATIM
                     COMMAND "${TEFF_CLANG}" ${flags} ${ARGN} -MD -MF "${output}.d" "${source}" -o "${output}")
endfunction()

function(add_bitcode_library library)
  set(parts)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source STEM name)
    list(APPEND parts "${CMAKE_CURRENT_BINARY_DIR}/${name}.bc")
    compile_to_bitcode("${source}" "${CMAKE_CURRENT_BINARY_DIR}/${name}.bc" ${host_flags})
  endforeach()
  add_custom_command(OUTPUT "${TEFF_LIB_DIR}/teff/${library}.bc" DEPENDS ${parts} VERBATIM
                     COMMAND "${TEFF_LLVM_LINK}" ${parts} -o "${TEFF_LIB_DIR}/teff/${library}.bc")
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "primitives_ptx.c$")
add_bitcode_library(device ${sources})
# What the check space takes from the host's own C library instead.
file(GLOB sources CONFIGURE_DEPENDS hosted/*.c)
add_bitcode_library(hosted ${sources})
compile_to_bitcode("${CMAKE_CURRENT_SOURCE_DIR}/primitives_ptx.c" "${TEFF_LIB_DIR}/teff/primitives.bc" ${ptx_flags})
add_custom_target(teff_device ALL DEPENDS ${TEFF_BITCODE})
