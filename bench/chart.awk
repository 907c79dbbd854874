# Usage: awk -f chart.awk rows.csv GPU.csv CPU.csv >chart.svg
# Draws Kokkos's time over teff's, on a logarithmic scale, for each row that has a target.
function x_of(ratio) { return LEFT + 50 * log(ratio / 0.5) / log(2) }
function label(x, y, anchor, text) { printf "<text x=\"%.0f\" y=\"%d\" text-anchor=\"%s\">%s</text>\n", x, y, anchor, text }
function dot(x, y, series) { printf "<circle cx=\"%.1f\" cy=\"%d\" r=\"4\" fill=\"%s\"/>\n", x, y, series == 2 ? "#d55e00" : "#0072b2" }
BEGIN { FS = ","; LEFT = 230; TOP = 50 }
FNR == 1 { file++; next }
file == 1 && $4 != "" { name[++rows] = $1; size[rows, 2] = $3; size[rows, 3] = $2; repeats[$1]++ }
file > 1 { us[file, $1, $2, $4] = $5 }
END {
  bottom = TOP + 14 * rows
  printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"820\" height=\"%d\" font-family=\"sans-serif\" font-size=\"11\">\n", bottom + 10
  print "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>"
  label(10, 18, "start", "Speed over Kokkos")
  dot(LEFT, 14, 2); label(LEFT + 8, 18, "start", "GPU")
  dot(LEFT + 60, 14, 3); label(LEFT + 68, 18, "start", "CPU threads")
  for (ratio = 0.5; ratio <= 1024; ratio *= 2) {
    printf "<path d=\"M%.0f %dV%d\" stroke=\"%s\"/>\n", x_of(ratio), TOP - 6, bottom, ratio == 1 ? "black" : "#ddd"
    label(x_of(ratio), TOP - 10, "middle", ratio "x")
  }
  for (r = 1; r <= rows; r++) {
    y = TOP + 14 * r - 8
    label(LEFT - 8, y + 4, "end", name[r] (repeats[name[r]] > 1 ? ", size " ++seen[name[r]] : ""))
    for (series = 2; series <= 3; series++) {
      ours = us[series, name[r], size[r, series], "teff"]
      theirs = us[series, name[r], size[r, series], "kokkos"]
      if (ours && theirs) dot(x_of(theirs / ours), y, series)
    }
  }
  print "</svg>"
}
