# shellcheck shell=sh disable=SC2154,SC2086,SC2046,SC2016

# Scriptlets break without UTF-8. rpm takes a failed %post for a warning, which the report passes on.
run_dnf() {
  status=0
  LC_ALL=C.UTF-8 dnf --assumeyes --color=never --setopt=installonly_limit=0 "$@" >"$SAVED/log" 2>&1 || status=$?
  sed -E 's/^Error in (.* scriptlet in rpm package .*)/ordain-note: an error in \1/' "$SAVED/log"
  return "$status"
}

refresh_index() {
  await_lock "$lock_timeout"
  dnf --assumeyes --quiet --refresh makecache
}

mark_packages() {
  await_lock "$lock_timeout"
  save_marks "$@"
  begin
  set_marks "$(cat "$SAVED/auto")"
  list_dependencies_kept dnf
}

# Sets $revived to the copies in the history that are not installed, and $wanted to the rest of "$@".
choose_saved() {
  revived='' wanted=$*
  for folder in $salvages; do
    for old in "$ORDAIN_STATE/$folder"/old/*; do
      [ ! -f "$old/header" ] || rpm -q --quiet -- "${old##*/}" || revived="$revived $folder/old/${old##*/}"
    done
  done
  revived_names=$(printf '%s\n' $revived | sed 's|.*/||; s/-[^-]*-[^-]*$//')
  [ -z "$revived" ] || wanted=$(for spec; do echo "$revived_names" | grep -qxF -e "${spec%%=*}" -e "${spec%.*}" || echo "$spec"; done)
}

# The copies take the place of the versions that are there. Configuration that has been edited since stays.
install_saved() (
  cd "$ORDAIN_STATE" || exit
  replaced=$(for old in $revived; do nevra=${old##*/} && query --qf '%{NEVRA}\n' -- "${nevra%-*-*}.${nevra##*.}"; done | sort -u)
  # shellcheck disable=SC2034
  spared=$([ -z "$replaced" ] || rpm -V --nodeps --noscripts -- $replaced | sed -n 's/^..5[^ ]*  *c //p') || true
  revive $revived
  erase $replaced
  for old in $revived; do
    grep '\.rpmsave$' "$old/paths" | while IFS= read -r path; do
      ! cmp -s "$path" "${path%.*}" || grep -qF "$TAB$path" "$old/manifest" || rm "$path"
    done
    nevra=${old##*/}
    restore_reasons "${nevra%-*-*}" "$old/../.."
    echo "ordain-note: $nevra is back from the copy in the history"
  done
  rpm -V --nofiles --noscripts -- $revived_names
)

# Sets $trial to what dnf will do for "$@". An old index shows as a name that is not known.
resolve() {
  trial=failed
  [ "$must_refresh" = true ] || trial=$(simulate $unlocked install "$@")
  case $trial in failed*) trial=$(simulate --refresh $unlocked install "$@") ;; esac
  case $trial in failed*) echo "$trial" | sed 1d && return 1 ;; esac
  for name in $(echo "$trial" | packages_on out); do
    echo "This would also remove $name, which is not declared absent." && return 1
  done
}

install_packages() {
  await_lock "$lock_timeout"
  choose_saved "$@"
  unlocked=$(unlocking "$@") trial=''
  [ -z "$wanted" ] || resolve $(specs_of $wanted)
  changing=$(echo "$trial" | packages_on in && echo "$revived_names")
  for name in $(list_held | grep -xF "$changing"); do
    names_of $to_hold $to_release | grep -qxF "$name" || { echo "This would change $name, which is held." && return 1; }
  done

  save_marks $changing $(printf '%s\n' "$@" | sed 's/=.*//')
  save_copies $changing
  # rpm overwrites files that belong to no package, and erasing the package deletes them.
  rpm -qal >"$SAVED/owned"
  {
    [ -z "$trial" ] || dnf --quiet $unlocked repoquery --available --list $(echo "$trial" | cut -d ' ' -f 3)
    for old in $revived; do cat "$ORDAIN_STATE/$old/paths"; done
  } >"$SAVED/coming"
  awk 'FILENAME ~ /owned$/ { owned[$0]; next } /^\// && !($0 in owned)' "$SAVED/owned" "$SAVED/coming" | save_files "$SAVED/there"
  rm "$SAVED/owned" "$SAVED/coming"
  save_surroundings
  begin

  [ -z "$revived" ] || install_saved
  [ -z "$wanted" ] || run_dnf $unlocked install $(specs_of $wanted)
  # A pin names the version that has gone.
  unlock $changing
  # What dnf installed by name is not automatic, so it need not be asked again.
  if [ -n "$to_auto$revived" ]; then set_marks "$(list_automatic)"; else set_marks "$(cat "$SAVED/auto")"; fi
  brought=$(printf '%s\n' $changing | grep -vxF "$(cut -d ' ' -f 1 "$SAVED/packages")") || true
  record_arrivals "$brought" "$([ -z "$brought" ] || query --qf '%{NAME} %|PREIN?{yes}|%|POSTIN?{yes}|\n' -- $brought | awk '$2 { print $1 }')"
}

remove_packages() {
  await_lock "$lock_timeout"
  named=$(for name in "$@"; do installed_as "$name"; done)
  [ -n "$named" ] || return 0
  going=$(dependents_of $named)
  for name in $going; do
    needed_by $named | grep -qxF "$name" || { echo "This would also remove $name, which is not declared absent." && return 1; }
  done
  going="$named $going $(orphans_after $named $going)"
  purged=$(for name in $to_purge; do installed_as "$name"; done)
  [ "$purged" != "$named" ] || purged=$going
  configuration=$(query --configfiles -- $going)
  deleted=$([ -z "$purged" ] || query --configfiles -- $purged)

  save_marks $going
  is_removal=yes save_copies $going
  save_surroundings
  begin
  credit_made query --list --
  run_dnf --disablerepo='*' $(unlocking $going) --noautoremove remove $going
  release $(grep -sxFf "$SAVED/touched" "$RECORDS/held")
  update_record brought '' "$going"
  printf '%s\n' "$configuration" | while IFS= read -r path; do
    [ -e "${path:-/}.rpmsave" ] || continue
    if printf '%s\n' "$deleted" | grep -qxF "$path"; then
      rm "$path.rpmsave"
    else
      printf 'ordain-kept: file:%s.rpmsave\tit is the edited configuration of a removed package\n' "$path"
    fi
  done
  # rpm could not remove the folders that held what is purged.
  [ -z "$deleted" ] || cat "$SAVED"/old/*/manifest | awk -F '\t' '/^d/ && $2 ~ /^\/etc\// { print $2 }' | sort -r |
    while IFS= read -r path; do rpm -qf --quiet "$path" || rmdir "$path" 2>/dev/null || true; done
  list_made "$going" ''
}
