# A header as Markdown: each comment as prose, and what follows it as code, without the bodies of
# macros and functions. Names that end in an underscore are private.
function close_code() { if (in_code) print "```"; in_code = 0 }
function code(line) { if (!in_code) print "\n```c"; in_code = 1; print line }
function prose(line,    parts, count, k, text) {
  if (line ~ /^    /) return line
  count = split(line, parts, "`")
  for (k = 1; k <= count; k++) {
    if (k % 2) gsub(/[*<]/, "\\\\&", parts[k])
    text = text (k > 1 ? "`" : "") parts[k]
  }
  return text
}
BEGIN { print "# `<teff/" name ">`" }
/^\/\* The functions behind/ { exit }
continued { continued = /\\$/; next }
in_body { in_body = $0 != "}"; next }
in_switch { in_switch = !/^#endif/; next }
/^#ifndef/ { in_switch = 1; next }
/^\/\*/ { close_code(); print ""; in_comment = 1 }
in_comment { in_comment = !sub(/ *\*\/$/, ""); sub(/^[\/ ]\* ?/, ""); if (in_comment || $0 != "") print prose($0); next }
/^#define/ {
  continued = /\\$/
  match($0, /^#define [A-Za-z0-9_]+(\([^)]*\))?/)
  if ($0 !~ /^#define [A-Za-z0-9_]+_[( ]/) code(substr($0, 9, RLENGTH - 8))
  next
}
/^(#|\/\/|$)/ || /^TEFF_COMMON_/ { next }
/^TEFF_INLINE/ { in_head = 1 }
{ sub(/^TEFF_(API|INLINE) /, "") }
in_head && /\{/ { in_head = 0; in_body = !/\}$/; sub(/ \{.*/, ";") }
{ code($0) }
END { close_code() }
