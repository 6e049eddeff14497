# shellcheck shell=sh disable=SC2154,SC3067
# Prints each text once, up to $limit bytes. The arguments are the sources, up to "--".

show_source() { show_file "$1"; }

show_file() {
  if ! locate "$1" follow; then
    [ ! -d "./$name" ] || fail "${PWD%/}/$name may not be entered; run with -b"
    name=''
  fi
  if [ -z "$name" ] || ! is_there "./$name"; then
    [ ! -L "$1" ] || fail "$1 is a link that leads nowhere"
    [ -w . ] || ! is_ordinary_user || record closed "$source" "${PWD}"
    exit 0
  fi
  [ -f "./$name" ] || fail "$1 is not a regular file"
  [ -r "./$name" ] || fail "$1 may not be read; run with -b"
  exec 3<"./$name"
  # The folder's owner could have put a link there since it was looked at.
  if [ ! -O . ] && [ -d /proc/self/fd ]; then
    [ "$(readlink -n /proc/self/fd/3 && echo .)" = "${PWD%/}/$name." ] || fail "$1 was replaced while Ordain was opening it"
  fi
  inspect "./$name"
  mind_hard_links
  [ -w . ] || ! is_ordinary_user || record closed "$source" "$PWD"
  [ -O "./$name" ] || ! is_ordinary_user || record closed "$source" "$1"
  record bytes "$source" ''
  head -c "$limit" <&3 || fail "$1 could not be read"
}

is_ordinary_user() { know_me && [ "$me" != 0 ]; }

fail() {
  record refused "$source" "$*"
  exit 1
}

# Sets $taken to the number of arguments that it used.
show_all() {
  taken=0
  for source; do
    taken=$((taken + 1))
    [ "$source" != -- ] || break
    (show_source "$source") || record failed "$source"
  done
}
