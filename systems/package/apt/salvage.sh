# shellcheck shell=sh disable=SC2154,SC2086,SC2046
# Undoing a committed transaction installs the packages that it saved, as the repositories may have moved on.
# $salvages are the folders of its calls, relative to the state folder, which is the current one.

# Prints the saved packages that are not installed as they were. Without $1, only those that are asked for or missing.
saved_packages() {
  now=$(list_packages)
  for folder in $salvages; do
    for file in "./$folder"/old/*/package.deb; do
      [ -f "$file" ] || continue
      name=$(name_of "$file")
      version=$(echo "$now" | awk -v name="$name" '$1 == name && $2 == "installed" { print $3 }')
      [ "$version" != "$(dpkg-deb --field "$file" Version)" ] || continue
      if [ -n "${1-}" ] || [ -z "$version" ] || echo "$names" | grep -qxF "$name"; then echo "$file"; fi
    done
  done
}

name_of() { basename "${1%/*}"; }

# Sets $revived to the saved packages to install, and $wanted to those and the rest of "$@".
choose_saved() {
  wanted=$* revived=''
  [ -n "$salvages" ] || return 0
  cd "$ORDAIN_STATE" || return
  # A dependency that was upgraded along goes back only where it must.
  for everything in '' yes; do
    revived=$(saved_packages "$everything")
    wanted="$revived $(for spec; do echo "$revived" | grep -qF "/old/${spec%%=*}/" || echo "$spec"; done)"
    ! simulate --allow-downgrades --allow-change-held-packages --no-remove install -- $wanted >/dev/null || break
  done
}

# Edited conffiles count as edited again, deleted ones stay deleted, and dependencies stay dependencies.
settle_revived() {
  [ -n "$revived" ] || return 0
  for file in $revived; do
    old=${file%/*} name=$(name_of "$file")
    while IFS= read -r path; do
      [ -s "$path" ] || grep -qxF "$path" "$SAVED/paths" || tar -tf "$old/conffiles.tar" ".$path" >/dev/null 2>&1 || rm -f "$path"
    done <"$old/conffiles"
    if grep -qxF "$name" "$old/../../auto"; then mark auto "$name"; else mark manual "$name"; fi
    echo "ordain-note: $name $(dpkg-deb --field "$file" Version) is back from the copy in the history"
  done
  restore_digests $(echo "$revived" | sed 's/package\.deb$/stanza/')
}
