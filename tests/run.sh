#!/bin/sh
# Runs the test programs beside this script, or those named, and says which spaces they ran on.
cd "$(dirname "$0")" || exit 1
[ $# -gt 0 ] || set -- $(find . -maxdepth 1 -name 'test_*' -type f -perm -u+x | sed 's|^\./||' | sort)
logs=$(mktemp -d) || exit 1
trap 'rm -rf "$logs"' EXIT

printf '%s\n' "$@" | xargs -P "${JOBS:-$(nproc)}" -I{} sh -c '
  start=$(date +%s)
  if "./$1" >"$2/$1" 2>&1; then verdict=ok; else verdict=FAILED; : >"$2/$1.failed"; fi
  printf "%-24s %s (%d s)\n" "$1" $verdict $(($(date +%s) - start))' sh {} "$logs"

broken=0
for program in "$@"; do
  [ -e "$logs/$program.failed" ] || continue
  broken=$((broken + 1))
  printf '\n--- %s\n' "$program"
  grep -v -e '^\[ RUN ' -e '^\[       OK' "$logs/$program"
  grep '^\[ RUN ' "$logs/$program" | tail -n 1 | sed 's/.*\] /last started: /'
done

cat "$logs"/* | awk -v broken=$broken '
  /^== .* ran on / { sub(/.* ran on /, ""); space = $0; listing = 0; if (!(space in ran)) order[++spaces] = space; ran[space] += 0 }
  /^== .* skipped [0-9]+ on / { skipped += $4; sub(/.* skipped [0-9]+ on /, ""); missing[$0] = 1 }
  /^\[==========\] .*test\(s\) run/ { listing = 1 }
  /^\[       OK \]/ { passed++; ran[space]++ }
  /^\[  SKIPPED \]/ && !listing { skipped++ }
  /^\[  FAILED  \]/ && !listing { failed++ }
  END {
    print ""
    for (k = 1; k <= spaces; k++) printf "ran on %s: %d passed\n", order[k], ran[order[k]]
    for (reason in missing) print "skipped on " reason
    printf "%d passed, %d failed, %d skipped\n", passed, (failed > broken ? failed : broken), skipped
  }'
[ $broken -eq 0 ]
