# shellcheck shell=sh disable=SC2154,SC2016
# Prints the paths that are not as they were unpacked, but for those that the expression $1 matches.
# $2 has a letter for each attribute that is declared: u and g, and f and d for modes. Another goal may set the rest,
# and those of the top folder.
differences() {
  expected=$(tag_file M "$record/manifest" | preserved=$1 listings '$6 != "." && !matches($6, "preserved") { print line() }')
  [ -n "$expected" ] || return 0
  { printf '%s\n' "$expected" | survey | tag N && tag_text M "$expected"; } | declared=$2 listings '
    function counts(letter) { return index(ENVIRON["declared"], letter) }
    function attributes(  ids) {
      split($4, ids, ":")
      return (counts($2) ? $3 : "") ":" (counts("u") ? ids[1] : "") ":" (counts("g") ? ids[2] : "")
    }
    $1 == "N" { now[$6] = line(); has[$6] = attributes() }
    $1 == "M" && !(alike(now[$6], line()) && has[$6] == attributes()) { print $6 }'
}
