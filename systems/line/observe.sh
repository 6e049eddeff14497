# shellcheck shell=sh disable=SC2154,SC3067
# Prints each file once, up to $limit bytes.

show() {
  if ! locate "$1" follow; then
    [ ! -d "./$name" ] || fail "${PWD%/}/$name may not be entered; run with -b"
    name=''
  fi
  if [ -z "$name" ] || ! is_there "./$name"; then
    [ ! -L "$1" ] || fail "$1 is a link that leads nowhere"
    [ -w . ] || ! is_ordinary_user || record closed "$1" "${PWD}"
    exit 0
  fi
  [ -f "./$name" ] || fail "$1 is not a regular file"
  [ -r "./$name" ] || fail "$1 may not be read; run with -b"
  inspect "./$name"
  mind_hard_links
  [ -w . ] || ! is_ordinary_user || record closed "$1" "$PWD"
  [ -O "./$name" ] || ! is_ordinary_user || record closed "$1" "$1"
  record bytes "$1" ''
  head -c "$limit" "./$name" || fail "$1 could not be read"
}

is_ordinary_user() { know_me && [ "$me" != 0 ]; }

fail() {
  record refused "$file" "$*"
  exit 1
}

for file; do (show "$file") || record failed "$file"; done
record end
