#!/bin/sh
# Usage: run.sh [OUTPUT.csv]
# Runs the rows of rows.csv on teff's default space in every implementation beside this script, and
# prints a table. ROWS and IMPLS are regular expressions that choose among them; SIZES replaces each
# row's sizes. Each figure is the median of ROUNDS runs.
here=$(dirname "$0")
output=${1:-bench.csv}
described=$("$here/impl-teff" --describe) || exit 1
TEFF_SPACE=${described% *}
export TEFF_SPACE OMP_NUM_THREADS="${described#* }" OMP_PROC_BIND=spread OMP_PLACES=threads
[ "$TEFF_SPACE" = serial ] || [ "$TEFF_SPACE" = threads ] && column=2 || column=3

# Implementations take turns, so that a change in the machine's load falls on all of them. On the CPU
# a turn is one row. A GPU takes long to start, so there it is all of them.
turns=$(awk -F, -v column=$column 'NR > 1 && $column != "" && $1 ~ ENVIRON["ROWS"] {
  count = split(ENVIRON["SIZES"] != "" ? ENVIRON["SIZES"] : $column, sizes, " ")
  for (k = 1; k <= count; k++)
    if (!seen[$1, sizes[k]]++) printf "%s:%s%s", $1, sizes[k], column == 2 ? " " : ","
}' "$here/rows.csv")

names=$(for name in $(ls "$here" | sed -n 's/^impl-//p' | grep -E "${IMPLS:-.}"); do
  case $name in kokkos*-"$TEFF_SPACE") ;; *.* | kokkos*) continue ;; teff-*) [ $column = 2 ] || continue ;; esac
  echo "$name"
done)

status=0
echo row,size,space,impl,median_us >"$output" || exit 1
results=$(for turn in $(for round in $(seq "${ROUNDS:-3}"); do echo "$turns"; done); do
  for name in $names; do
    echo "$turn" | tr ':,' ' \n' | "$here/impl-$name" || echo failed
  done
done)
case $results in *failed*) status=1 ;; esac
echo "$results" | awk -F, 'NF == 5 {
  key = $1 "," $2 "," $3 "," $4
  if (!count[key]) order[++keys] = key
  for (k = ++count[key]; k > 1 && us[key, k - 1] > $5; k--) us[key, k] = us[key, k - 1]
  us[key, k] = $5
} END { for (k = 1; k <= keys; k++) print order[k] "," us[order[k], int(count[order[k]] / 2) + 1] }' >>"$output"
echo "$TEFF_SPACE, $OMP_NUM_THREADS threads; median microseconds; ratio = Kokkos / teff"
awk -F, -v column=$column -f "$here/table.awk" "$here/rows.csv" "$output"
exit $status
