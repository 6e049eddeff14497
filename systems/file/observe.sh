# shellcheck shell=sh disable=SC2154
# Each argument is "WISHES:PATH": f to look through a link, h to hash a file (a setuid or setgid one always is),
# l to list a folder.

# The newline that stat ends each record with starts the next one.
stat_all() {
  printf '%s\n' "$boundary"
  part=$boundary:
  if [ -e /proc/self/stat ] || stat -c %u / >/dev/null 2>&1; then
    set -- -c "s$part%n$part%f %u %g %h$part%s$part%U$part%G$part%N$boundary"
  else
    set -- -f "s$part%N$part%Xp %u %g %l$part%z$part%Su$part%Sg$part%N -> %Y$boundary"
  fi
  QUOTING_STYLE=literal xargs -0 stat "$@" 2>/dev/null || true
}

look_at() {
  is_there "$2" || return 0
  access=''
  [ ! -r "$2" ] || access=r
  [ ! -w "$2" ] || access=${access}w
  [ ! -x "$2" ] || access=${access}x
  record a "$2" "$access"
  if [ -L "$2" ]; then
    case $1 in *f*) look_through "$1" "$2" ;; esac
  elif [ -d "$2" ]; then
    case $1 in *l*) list "$2" ;; esac
  fi
}

look_through() {
  if real=$(exec 2>&1 && locate "$2" follow && printf '%s.' "${PWD%/}/$name"); then
    real=${real%.}
    [ "$real" != /. ] || real=/
    holder=${real%/*}
    record r "$2" "$real"
    (survey "$1:$real" ":${holder:-/}")
  else
    record x "$2" "$real"
  fi
}

list() {
  record l "$1"
  for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    ! is_there "$entry" || printf '%s:%s' "$boundary" "${entry##*/}"
  done
}

is_to_hash() {
  case ${1%%:*} in *h*) ;; *) [ -u "${1#*:}" ] || [ -g "${1#*:}" ] || return 1 ;; esac
  [ -f "${1#*:}" ] && [ ! -L "${1#*:}" ] && [ -r "${1#*:}" ]
}

# The hashing programs disagree on how to print these.
is_odd() { case $1 in *"$newline"* | *\\* | *"$carriage_return"*) ;; *) return 1 ;; esac }

hash_all() {
  any=''
  for wish; do
    is_to_hash "$wish" || continue
    if is_odd "$wish"; then record d "${wish#*:}" "$(sha256_via <"${wish#*:}")"; else any=1; fi
  done
  [ -n "$any" ] || return 0
  record h ''
  for wish; do
    ! is_to_hash "$wish" || is_odd "$wish" || printf '%s\0' "${wish#*:}"
  done | (sha256_via xargs -0) 2>/dev/null || true
}

survey() {
  for wish; do look_at "${wish%%:*}" "${wish#*:}"; done
  for wish; do printf '%s\0' "${wish#*:}"; done | stat_all
  hash_all "$@"
}

record i "${ordain_identity:-$(LC_ALL=C id)}"
survey "$@"
record end
