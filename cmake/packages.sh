#!/bin/sh
# Usage: packages.sh [PACKAGE...]
# On Debian and Ubuntu, installs what teff needs and any further packages named, saying so first.
# Elsewhere, lists what is missing.
missing=
need() { # package, then a command that succeeds if it is there
  package=$1
  shift
  "$@" >/dev/null 2>&1 || missing="$missing $package"
}
has_header() { echo "#include <$1>" | cc -E -; }
need build-essential command -v cc
need cmake command -v cmake
need pkg-config command -v pkg-config
need libhwloc-dev pkg-config --exists hwloc
need libcmocka-dev pkg-config --exists cmocka
need librandom123-dev has_header Random123/philox.h
need libdlpack-dev has_header dlpack/dlpack.h
need libpng-dev pkg-config --exists libpng

has_llvm() {
  for config in $(seq -f llvm-config-%g 19 30) llvm-config; do
    version=$("$config" --version) && [ "${version%%.*}" -ge 19 ] && [ -x "$("$config" --bindir)/clang" ] &&
      [ -e "$("$config" --includedir)/llvm-c/Core.h" ] && return
  done
  return 1
}

# LLVM is of use only beside the CUDA toolkit, which is large and has its own licence.
for_gpu=
if command -v nvcc >/dev/null || [ -x /usr/local/cuda/bin/nvcc ]; then
  has_llvm 2>/dev/null || for_gpu="clang-22 llvm-22-dev"
else
  echo "teff: no CUDA toolkit (nvcc) was found, so only the CPU spaces will be built."
fi

if ! command -v apt-get >/dev/null; then
  [ -z "$for_gpu" ] || echo "teff: for the GPU, install clang and LLVM 22 or newer, with LLVM's headers."
  [ -n "$missing$*" ] || exit 0
  echo "teff: please install your system's equivalents of these Debian packages:$missing $*" >&2
  [ -z "$missing" ]
  exit
fi

for package in "$@"; do
  need "$package" sh -c 'dpkg-query -W -f "\${Status}" "$1" | grep -q "ok installed"' sh "$package"
done
[ -n "$missing$for_gpu" ] || exit 0
echo "teff: installing with apt-get:$missing $for_gpu"
[ "$(id -u)" = 0 ] && as_root=env || as_root="sudo env"
$as_root apt-get update -qq || exit
if [ -n "$for_gpu" ] && ! apt-cache show llvm-22-dev >/dev/null 2>&1; then
  echo "teff: this release has no LLVM 22, so only the CPU spaces will be built."
  for_gpu=
fi
$as_root DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing $for_gpu
