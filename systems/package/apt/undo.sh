# shellcheck shell=sh disable=SC2154,SC2086,SC2046,SC2016
# Undo uses dpkg alone: it needs no repository, and works where an interrupted run makes apt-get refuse.

run_dpkg() {
  drop_apt_cache
  unattended dpkg --force-confold --force-depends --force-hold --force-remove-reinstreq "$@" 2>&1
}

# The touched packages whose state before, and whose state and version now, pass the awk test $1.
touched_where() {
  list_packages | awk 'FILENAME ~ /packages$/ { before[$1] = $2; was[$1] = $2 " " $3; next }
    FILENAME !~ /touched$/ { now[$1] = $2 " " $3; next }
    { state = before[$1]; changed = was[$1] != now[$1] } '"$1" "$SAVED/packages" - "$SAVED/touched"
}

# Whether purging the package $1 could delete what was there before: a path that it ships or that its postrm names,
# and that no package owned.
purge_is_harmful() {
  [ ! -d "$SAVED/old/$1" ] || return 0
  paths=$({
    dpkg-query --listfiles -- "$1"
    conffiles_of "$1"
    dpkg-query --control-show "$1" postrm | grep -oE '/(etc|var|opt|srv|home)/[A-Za-z0-9_./+-]*[A-Za-z0-9_+]'
  } 2>/dev/null | grep -xFf "$SAVED/paths") || return 1
  owned=$(awk '{ sub(/:.*/, "", $1); print "/var/lib/dpkg/info/" $1 ".list\n/var/lib/dpkg/info/" $1 ":*.list" }' "$SAVED/packages")
  echo "$paths" | grep -qvxF "$(grep -shxF "$paths" $owned)"
}

remove_new() {
  harmless='' harmful=''
  for name in $(touched_where 'changed && $1 in now && (state == "" || state == "config-files")'); do
    if purge_is_harmful "$name"; then harmful="$harmful $name"; else harmless="$harmless $name"; fi
  done
  [ -n "$harmless$harmful" ] || return 0
  conffiles_of $harmful $harmless | drop_leftovers
  run_dpkg --remove -- $harmful $harmless
  [ -z "$harmless" ] || run_dpkg --purge -- $harmless
  for name in $harmful; do
    [ -d "$SAVED/old/$name" ] ||
      printf 'ordain-kept: package:%s\tit is removed and not purged, which could delete files that were there before\n' "$name"
  done
}

# What dpkg puts beside the conffiles on its input.
drop_leftovers() {
  while IFS= read -r path; do
    for leftover in "$path.dpkg-dist" "$path.dpkg-new" "$path.dpkg-old" "$path.dpkg-tmp"; do
      [ ! -e "$leftover" ] || grep -qxF "$leftover" "$SAVED/paths" || rm -f "$leftover"
    done
  done
}

restore_conffiles() {
  old=$SAVED/old/$1
  { cat "$old/conffiles" && conffiles_of "$1"; } | while IFS= read -r path; do
    case $path in /etc/*) grep -qxF "$path" "$SAVED/paths" || rm -f "$path" ;; esac
    printf '%s\n' "$path" | drop_leftovers
  done
  tar -C / --acls --xattrs -xpf "$old/conffiles.tar"
}

reinstall_old() {
  names=$(touched_where 'changed && state != "" && state != "config-files"')
  [ -n "$names" ] || return 0
  set --
  for name in $names; do
    restore_conffiles "$name"
    set -- "$@" "$SAVED/old/$name/package.deb"
  done
  run_dpkg --install -- "$@"
}

# A script that was cut off while it enabled a unit has not recorded the link, so no purge removes it.
drop_half_enabled() {
  list_paths | comm -13 "$SAVED/paths" - | while IFS= read -r path; do
    case $path in
      /etc/systemd/system/*) [ ! -L "$path" ] || [ -e "$path" ] || rm -f "$path" ;;
      /var/lib/systemd/deb-systemd-*/.state*.tmp) rm -f "$path" ;;
    esac
  done
}

restore_packages() {
  trap restore_policy EXIT
  forbid_starts || true
  # The scripts of an upgraded package may need its new dependencies, and the old package may conflict with them.
  reinstall_old || true
  remove_new
  reinstall_old
  # This also folds in the journal of a dpkg that was killed.
  run_dpkg --triggers-only --pending
  if [ -d "$SAVED/old" ]; then
    for old in "$SAVED"/old/*; do restore_conffiles "${old##*/}"; done
    restore_digests "$SAVED"/old/*/stanza
    for old in "$SAVED"/old/*; do dpkg-query --listfiles -- "${old##*/}" || true; done 2>/dev/null | restart_as_before
  fi
  restore_policy
  drop_half_enabled
  list_left_behind
}

restore_marks() {
  there=$(touched_where 'state == "installed"')
  [ -n "$there" ] || return 0
  for name in $there; do echo "$name $(field_in "$name" 4 "$SAVED/packages")"; done | dpkg --set-selections
  drop_apt_cache
  mark auto "$(echo "$there" | grep -xFf "$SAVED/auto")"
  mark manual "$(echo "$there" | grep -vxFf "$SAVED/auto")"
}

undo_packages() {
  [ -e "$SAVED/begun" ] || return 0
  await_lock "$((lock_timeout + 600))"
  [ ! -e "$SAVED/paths" ] || restore_packages
  restore_marks
  restore_records
}
