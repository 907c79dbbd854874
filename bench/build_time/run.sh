#!/bin/bash
# Usage: run.sh BUILD
# Times the build of a small program with teff and with each Kokkos that `make bench` has found, and
# then of programs with 20 to 200 kernels. Each figure is the median of five, in seconds.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export PKG_CONFIG_PATH=$(dirname "$(find "$build" -name teff.pc | head -n 1)")
TIMEFORMAT=%R

row() {
  local label=$1
  shift
  "$@" >log 2>&1 || { cat log >&2; exit 1; }
  printf '| %-36s | %6s |\n' "$label" "$(for _ in 1 2 3 4 5; do time "$@" >log 2>&1; done 2>&1 | sort -n | sed -n 3p)"
}
with_cc() { cc -O2 "$1" $(pkg-config --cflags --libs teff) -lm -o program; }
rebuild() { rm -f "$1/small"; find "$1" -name 'small.cpp.o' -delete; cmake --build "$1" --target small; }

printf '| %-36s | %6s |\n|---|--:|\n' build seconds
row "teff, cc" with_cc "$here/small.c"
[ ! -x "$build/bin/teffcc" ] || row "teff, teffcc" "$build/bin/teffcc" -O2 "$here/small.c" -o program
for peer in "$build"/bench/kokkos*-prefix/src/*-build; do
  [ -d "$peer" ] || continue
  row "Kokkos, $(sed -n 's|^CMAKE_CXX_COMPILER:.*/||p' "$peer/CMakeCache.txt")" rebuild "$peer"
done

for count in 20 50 100 200; do
  {
    printf '#include <math.h>\n#include <teff/teff.h>\n'
    for k in $(seq $((count / 2))); do
      echo "TEFF_FOR(TEFF_EXTERN(f$k), i, (teff_double_1d, x)) { TEFF_AT(x, i) = exp(TEFF_AT(x, i) / $k); }"
      echo "TEFF_REDUCE(TEFF_EXTERN(r$k), i, TEFF_SUM(double), s, (const double *, x)) { *s += $k * x[i]; }"
    done
    echo 'int main(void) { return 0; }'
  } >many.c
  row "$count kernels, cc" with_cc many.c
  [ ! -x "$build/bin/teffcc" ] || row "$count kernels, teffcc" "$build/bin/teffcc" -O2 many.c -lm -o program
done
