# shellcheck shell=sh disable=SC2154,SC2086,SC2046
# Undo uses rpm and the saved copies alone, so it needs no repository.

restore_packages() {
  set --
  for old in "$SAVED"/old/*; do [ ! -d "$old" ] || set -- "$@" "$old"; done
  revive "$@"
  # dnf imports a repository's key with the first package that needs it.
  erase $(list_packages | awk 'FILENAME ~ /touched$/ { touched[$1]; next } FILENAME ~ /packages$/ { before[$3]; next }
    ($1 in touched || $1 == "gpg-pubkey") && !($3 in before) { print $3 }
    ' "$SAVED/touched" "$SAVED/packages" -)
  [ ! -d "$SAVED/there" ] || { restore_files "$SAVED/there" && drop_new_files "$SAVED/there"; }
  for old in "$@"; do drop_new_files "$old"; done
  for old in "$@"; do cat "$old/paths"; done | restart_as_before
  # The scriptlet that a crash cut off.
  find "$(rpm --eval '%{_tmppath}')" -maxdepth 1 -name 'rpm-tmp.*' -user 0 -newer "$SAVED/begun" -delete 2>/dev/null || true
  list_left_behind
}

undo_packages() {
  [ -e "$SAVED/begun" ] || return 0
  await_lock "$((lock_timeout + 600))"
  [ ! -e "$SAVED/paths" ] || restore_packages
  restore_files "$SAVED/holds"
  drop_new_files "$SAVED/holds"
  restore_reasons "$(cut -d ' ' -f 1 "$SAVED/packages" | grep -xFf "$SAVED/touched")" "$SAVED"
  restore_records
}
