# shellcheck shell=sh disable=SC2154,SC2016,SC2034,SC2015,SC2030,SC2031
# Making the paths of a listing, under $root, what the listing says. Each folder is entered without following a
# link, and its entries are then handled by their own names, a batch at a time.

enter() {
  set -- "$root${1#.}"
  cd -P "${1:-/}" 2>/dev/null && [ "$PWD" = "${1:-/}" ] || fail "$1 is no longer a folder. Run again."
}

# Reads lines of "OPERATION ARGUMENT ./PATH", and calls each operation with the names in one folder, $within.
perform() {
  batch=''
  set --
  while IFS=$tab read -r next_operation next_argument entry; do
    if [ "$next_operation $next_argument ${entry%/*}" != "$batch" ] || [ $# -ge 200 ]; then
      [ $# = 0 ] || { enter "$within" && "$operation" "$@"; } || exit 1
      operation=$next_operation argument=$next_argument within=${entry%/*}
      batch="$operation $argument $within"
      set --
    fi
    set -- "$@" "./${entry##*/}"
  done
  [ $# = 0 ] || { enter "$within" && "$operation" "$@"; } || exit 1
}

# Copies into the folder $1. Hard links take no space, and keep all that a file has.
link_or_copy() {
  into=$1
  shift
  cp -al "$@" "$into/" 2>/dev/null && return
  (cd "$into" && rm -rf "$@") && cp -a "$@" "$into/"
}

set_aside() { mkdir -p "$argument/$within" && link_or_copy "$argument/$within" "$@"; }
copy_out() { mkdir -p "$argument/$within" && cp -a "$@" "$argument/$within/"; }
delete() { attempt rm -f "$@"; }
make_folders() { attempt mkdir -m 700 "$@"; }

delete_folders() {
  rmdir "$@" 2>/dev/null && return
  for entry_name; do
    [ -d "$entry_name" ] || continue
    [ "$argument" = - ] || fail "$PWD/${entry_name#./} is a folder that holds other files, and is in the way of a file."
    printf 'ordain-kept: file:%s\tit holds something that Ordain did not write\n' "${PWD%/}/${entry_name#./}"
  done
}

bring_in() {
  for entry_name; do
    set -- "$@" "$argument/$within/$entry_name"
    shift
  done
  attempt mv -f "$@" .
  # A rename keeps the label of the state folder.
  [ -e /sys/fs/selinux/enforce ] && command -v restorecon >/dev/null || return 0
  for entry_name; do restorecon -R "./${entry_name##*/}" || true; done
}

# chmod and chown must not reach a file elsewhere, through a link that another user plants or has planted here.
give_all() {
  its_kind=${argument%% *} new_mode=${argument##* } new_owner=${argument#* }
  new_owner=${new_owner% *}
  if [ "$its_kind" = l ]; then
    attempt chown -h -- "$new_owner" "$@"
  elif [ "$its_kind" = o ]; then
    attempt chown -h -- "$new_owner" "$@"
    is_exposed || attempt chmod "00$new_mode" "$@"
  elif is_exposed; then
    for entry_name; do
      (name=${entry_name#./} path=${PWD%/}/${entry_name#./} && find_kind && give_in_place "$new_owner" "$new_mode") || exit 1
    done
  else
    attempt chown -h -- "$new_owner" "$@"
    attempt chmod "00$new_mode" "$@"
  fi
}

# Sets $before to the paths of the listing in the file $1 that differ from it, as they are, and $after as they will be.
# A path is left out if it needs a file that the folder $2 lacks.
compare() {
  enter .
  pairs=$({
    [ ! -d "$2" ] || (cd "$2" && find . ! -type d) | tag H
    survey <"$1" | tag N
    by_path <"$1" | tag W
  } | listings '
    $1 == "H" { had[$2] }
    $1 == "N" { now[$6] = line() }
    $1 == "W" && !($6 in now) { exit 1 }
    $1 == "W" && !same(now[$6], line()) {
      if (alike(now[$6], line()) || ($5 != "?" && ($2 ~ /[-d]/ || $6 in had))) print "B" OFS now[$6] "\nA" OFS line()
    }') || fail "Cannot tell what $path holds."
  before=$(printf '%s\n' "$pairs" | sed -n "s/^B$tab//p")
  after=$(printf '%s\n' "$pairs" | sed -n "s/^A$tab//p")
}

# awk over the paths whose kind or content changes. It has the old kind as `was`, and the new as $2.
replaced() {
  printf '%s\n' "$pairs" | listings '$1 == "B" { old = line(); was = $2 } $1 != "A" || alike(old, line()) { next } '"$1"
}

with_argument() { argument=$2 awk -v OFS="$tab" -v operation="$1" '{ print operation, ENVIRON["argument"], $0 }'; }

# Carries out what was compared, with the files of the folder $1. With a $2, its new folders move as they are.
transform() {
  replaced 'was !~ /[-d]/ && !(was == "f" && $2 == "f") { print $6 }' | with_argument delete - | perform
  replaced 'was == "d" { print "delete_folders", $2, $6 }' | sort -r -t "$tab" -k 3 | perform
  if [ -z "${2-}" ]; then
    replaced '$2 == "d" { print $6 }' | with_argument make_folders - | perform
    replaced '$2 !~ /[-d]/ { print $6 }'
  else
    replaced '$2 != "-" { if (!(parent($6) in moved)) print $6; moved[$6] }'
  fi | with_argument bring_in "$1" | perform
  enter .
  # The deepest go first, so a folder is handed over only once its entries are done.
  { tag_text N "$(tag_text A "$after" | listings '$2 != "-" { $5 = "?"; print line() }' | survey)"; tag_text A "$after"; } |
    listings '
      $1 == "N" { now[$6] = line() }
      $1 == "A" && ($6 in now) && alike(now[$6], line()) && !same(now[$6], line()) {
        print gsub(/\//, "/", $6), parent($6), "give_all", $2 " " $4 " " $3, $6
      }' | sort -t "$tab" -k 1,1nr -k 2 | cut -f 3- | perform
}
