# shellcheck shell=sh disable=SC2154,SC2016
# Prints the paths that are not as they were unpacked, but for those that the expression $1 matches.
differences() {
  expected=$(tag_file M "$record/manifest" | preserved=$1 listings '!matches($6, "preserved") { print line() }')
  [ -n "$expected" ] || return 0
  { printf '%s\n' "$expected" | survey | tag N && tag_text M "$expected"; } |
    listings '$1 == "N" { now[$6] = line() } $1 == "M" && !same(now[$6], line()) { print $6 }'
}
