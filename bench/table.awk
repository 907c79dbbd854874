# Reads rows.csv and then the results, and prints a Markdown table. Each teff build is compared with
# the Kokkos of the same compiler family. A target of 1 is met within 3%.
function time_of(key, impl) { return (key, impl) in us ? sprintf(us[key, impl] < 1000 ? "%.3g" : "%.0f", us[key, impl]) : "" }

function ratio_of(key, impl,    peer, ratio, k) {
  peer = "kokkos" substr(impl, 5)
  if (!((key, impl) in us) || !((key, peer) in us)) return ""
  ratio = us[key, peer] / us[key, impl]
  if (target[key] != "") {
    for (k = ++ratios[impl]; k > 1 && sorted[impl, k - 1] > ratio; k--) sorted[impl, k] = sorted[impl, k - 1]
    sorted[impl, k] = ratio
  }
  return sprintf(ratio < 10 ? "%.2f%s" : "%.0f%s", ratio, ratio < (target[key] > 1 ? target[key] : 0.97) ? " miss" : "")
}

FNR == 1 { next }
NR == FNR { target[$1, $column] = $(column + 2); next }
{
  key = $1 SUBSEP $2
  if (!(key in row)) { order[++count] = key; row[key] = sprintf("| %-23s | %10s |", $1, $2) }
  if (!($4 in known)) { known[$4] = 1; if ($4 ~ /^teff/) ours[++our_count] = $4; else if ($4 !~ /^kokkos/) others[++other_count] = $4 }
  us[key, $4] = $5
}
END {
  line = sprintf("| %-23s | %10s | %6s |", "row", "size", "target"); rule = "|---|--:|--:|"
  for (t = 1; t <= our_count; t++) { line = line sprintf(" %8s | %10s | %9s |", ours[t], "kokkos" substr(ours[t], 5), "ratio"); rule = rule "--:|--:|--:|" }
  for (t = 1; t <= other_count; t++) { line = line sprintf(" %7s |", others[t]); rule = rule "--:|" }
  print line; print rule
  for (r = 1; r <= count; r++) {
    key = order[r]; line = row[key] sprintf(" %6s |", target[key])
    for (t = 1; t <= our_count; t++) line = line sprintf(" %8s | %10s | %9s |", time_of(key, ours[t]), time_of(key, "kokkos" substr(ours[t], 5)), ratio_of(key, ours[t]))
    for (t = 1; t <= other_count; t++) line = line sprintf(" %7s |", time_of(key, others[t]))
    print line
  }
  print ""
  for (t = 1; t <= our_count; t++)
    if ((n = ratios[ours[t]]))
      printf "%s: median ratio %.2f over the %d rows that have a target\n", ours[t], (sorted[ours[t], int((n + 1) / 2)] + sorted[ours[t], int(n / 2) + 1]) / 2, n
}
