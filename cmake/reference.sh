#!/bin/sh
# Usage: reference.sh [FOLDER]
# Writes the reference page of each public header, from its comments and declarations.
set -e
root=$(dirname "$0")/..
folder=${1:-$root/docs/reference}
mkdir -p "$folder"
printf '# Reference\n\nA page for each header. `teff.h` includes all but those marked *.\n\n' >"$folder/README.md"
for name in $(cd "$root/include/teff" && LC_ALL=C ls -- *.h); do
  grep -q "<teff/$name>" "$root/include/teff/teff.h" || [ "$name" = teff.h ] && mark= || mark=' *'
  echo "- [\`$name\`](${name%.h}.md)$mark" >>"$folder/README.md"
  awk -v name="$name" -f "$root/cmake/reference.awk" "$root/include/teff/$name" >"$folder/${name%.h}.md"
done
