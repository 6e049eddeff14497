# shellcheck shell=sh disable=SC2154,SC2016
# $library is the text of repository.sh, and $settings is shell that sets its variables.

owner_of() { stat -c %U "$1" 2>/dev/null || stat -f %Su "$1"; }

# Calls the function $1 of the library, in the folder that has been entered, after the shell $2.
in_repository() {
  runner=''
  know_me
  [ "$me" != 0 ] || runner=$(owner_of .)
  [ "$runner" != UNKNOWN ] || fail "it belongs to a user who has no account"
  execute "$runner" "set -eu; exec </dev/null; $settings
${2-}
$library
$1"
}

# Prints what git wrote here as a listing in which none of it is there.
without_repository() {
  {
    (in_repository list_files || true) | tr '\n\0' '\1\n' | sed 's|^|./|'
    find ./.git
  } | grep -v '[[:cntrl:]]' | tag N |
    listings '$2 !~ /\/\.\.?(\/|$)|\/\/|\/$/ { for (p = $2; p != "." && !known[p]++; p = parent(p)) print nothing(p) }'
}

enter_repository() { enter_root || fail "Cannot reach $path: it is not a folder that can be entered."; }

clone() {
  enter_repository
  ! is_there .git || fail "$path has become a repository since it was observed. Run again."
  true >"$saved/cloning"
  sync "$saved/cloning" "$saved" 2>/dev/null || sync
  in_repository check_out
}

undo_clone() {
  [ -e "$saved/cloning" ] && enter_root && [ -d .git ] || return 0
  without_repository >"$saved/want"
  compare "$saved/want" "$saved/nothing"
  transform "$saved/nothing"
}

save_checkout() {
  enter_repository
  in_repository snapshot >"$saved/state"
}

undo_checkout() {
  [ -s "$saved/state" ] && enter_root || return 0
  in_repository go_back "state='$(sed "s/'/'\\\\''/g" "$saved/state")
.'"
}

remove_repository() {
  begin_step
  without_repository >"$saved/want"
  change_tree
}

# Each checkout is its path, its declared owner and its settings.
observe_all() {
  while [ $# -gt 0 ]; do
    path=$1 settings=$3
    if ! (exec 2>/dev/null && enter_root && is_there .git) && ! is_there "$path/.git"; then
      record a
    elif seen=$(exec 2>&1 && look_at_repository "$2"); then
      record g "$seen"
    else
      record x "$seen"
    fi
    shift 3
  done
  record end
}

look_at_repository() {
  command -v git >/dev/null || fail 'the host lacks git'
  enter_root || fail 'it cannot be entered'
  [ -z "$1" ] || [ "$1" = "$(owner_of .git)" ] ||
    fail "it belongs to $(owner_of .git), not to $1; hand it over with directory_tree first"
  in_repository describe
}
