# shellcheck shell=sh disable=SC2154
# Each argument is "WISHES:PATH": f to look through a link, h to hash a file (a setuid or setgid one always is),
# l to list a folder.

# The shell copies a text whenever it grows, so paths are handed on in batches of about this many characters.
batch_size=8000

# The newline that stat ends each record with starts the next one.
stat_all() {
  printf '%s\n' "$boundary"
  part=$boundary:
  if [ -e /proc/self/stat ] || stat -c %u / >/dev/null 2>&1; then
    set -- -c "s$part%n$part%f %u %g %h$part%s$part%U$part%G$part%N$boundary" "$@"
  else
    set -- -f "s$part%N$part%Xp %u %g %l$part%z$part%Su$part%Sg$part%N -> %Y$boundary" "$@"
  fi
  QUOTING_STYLE=literal stat "$@" 2>/dev/null || true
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

# Adds the path $2 to the batch, a line in each of three lists: all paths, their rights, and those to hash.
look_at() {
  to_hash='' rights=''
  if [ -L "$2" ]; then
    case $1 in *f*) look_through "$1" "$2" ;; esac
  elif [ -f "$2" ]; then
    case $1 in *h*) to_hash=1 ;; *) [ ! -u "$2" ] && [ ! -g "$2" ] || to_hash=1 ;; esac
  elif [ -d "$2" ]; then
    case $1 in *l*) list "$2" ;; esac
  elif [ ! -e "$2" ]; then
    return 0
  fi
  if [ -r "$2" ]; then rights=r; else to_hash=''; fi
  [ ! -w "$2" ] || rights=${rights}w
  [ ! -x "$2" ] || rights=${rights}x
  case $2 in
    # The hashing programs disagree on how to print these.
    *"$newline"* | *\\* | *"$carriage_return"*)
      record a "$2" "$rights"
      stat_all "$2"
      [ -z "$to_hash" ] || record d "$2" "$(sha256_of <"$2")"
      ;;
    *)
      paths=$paths$2$newline all_rights="$all_rights$rights "
      [ -z "$to_hash" ] || hashed=$hashed$2$newline
      ;;
  esac
}

# Runs the command $1 with the lines of $2 as its arguments.
with_lines() {
  set -f
  blanks=$IFS IFS=$newline
  # shellcheck disable=SC2086
  set -- "$1" $2
  IFS=$blanks
  set +f
  "$@"
}

end_batch() {
  [ -n "$paths" ] || return 0
  record A "$all_rights" "$paths"
  with_lines stat_all "$paths"
  # Gathered first, since each line would travel as a packet of its own.
  [ -z "$hashed" ] || record h "$(with_lines sha256_of "$hashed" 2>/dev/null)"
  paths='' all_rights='' hashed=''
}

survey() {
  paths='' all_rights='' hashed=''
  for wish; do
    look_at "${wish%%:*}" "${wish#*:}"
    [ "${#paths}" -lt "$batch_size" ] || end_batch
  done
  end_batch
}

record i "${ordain_identity:-$(LC_ALL=C id)}"
survey "$@"
record end
