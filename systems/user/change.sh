# shellcheck shell=sh disable=SC2154,SC2034
# The steps on a local user. shadow.sh and busybox.sh each give the functions that make the changes.
# What Ordain knows of a user that the account files do not tell, a fact to a line:
#   home PATH      Ordain made that home
#   shared-group   the group of the user's name was there before the user
#   former UID GID the user was removed, with a private group whose gid was not the uid
record=$ORDAIN_STATE/systems/user/$name

save_user() {
  save_accounts
  [ ! -f "$record" ] || cp "$record" "$ORDAIN_SAVED/record"
}

# $1 is a group that came or went with the user.
restore_user() {
  for database in passwd shadow subuid subgid; do restore_entries "$database" "$name"; done
  restore_group "${1-}" "$name"
  [ -f "$ORDAIN_SAVED/record" ] || { rm -f "$record" && return; }
  cmp -s "$ORDAIN_SAVED/record" "$record" || cp "$ORDAIN_SAVED/record" "$record"
}

save_for_create() {
  save_user
  [ -z "${own_group-}" ] || has_group "$own_group" || printf %s "$own_group" >"$ORDAIN_SAVED/new-group"
  [ "${create_home-}" != false ] || return 0
  folder=${home:-$(user_default HOME)/$name}
  [ -e "$folder" ] || [ -L "$folder" ] || printf '%s\n' "$folder" >"$ORDAIN_SAVED/new-home"
}

create_user() {
  sharing=yes private_group=
  if [ -n "${own_group-}" ] && ! has_group "$own_group"; then
    sharing=
    former_gid=$(sed -n "s/^former ${uid-none} //p" "$record" 2>/dev/null) || true
    if [ -n "$former_gid" ] && ! has_group "$former_gid"; then add_group "$former_gid"; else private_group=yes; fi
  fi
  [ -d "${record%/*}" ] || mkdir -p "${record%/*}"
  {
    [ -z "$sharing" ] || echo shared-group
    [ ! -f "$ORDAIN_SAVED/new-home" ] ||
      while IFS= read -r made; do printf 'home %s\n' "$made"; done <"$ORDAIN_SAVED/new-home"
  } >"$record"
  add_user "$@"
  [ -z "${password+given}${no_password-}${locked-}" ] || set_password
}

undo_create() {
  restore_user "$(cat "$ORDAIN_SAVED/new-group" 2>/dev/null || true)"
  [ ! -s "$ORDAIN_SAVED/new-home" ] || remove_tree "$(cat "$ORDAIN_SAVED/new-home")"
}

# The password's field is the hash, after a "!" when it is locked. A lone "!" or "*" is no password.
set_password() {
  hash=$(field_of /etc/shadow 2 "$name") lock=
  case $hash in '!'?*) hash=${hash#?} lock='!' ;; esac
  hash=${no_password-${password-$hash}}
  case ${locked-} in true) lock='!' ;; false) lock= ;; esac
  [ "$lock$hash" != '!' ] || [ -z "$lock" ] || hash='*'
  store_hash "$lock$hash"
}

home_is_untouched() {
  [ -f "$record" ] && grep -qxF "home $before_home" "$record" && [ -d "$before_home" ] && [ ! -L "$before_home" ] &&
    same_tree "$(user_default SKEL)" "$before_home" >/dev/null 2>&1
}

save_for_remove() {
  save_user
  if home_is_untouched; then cp -a "$before_home" "$ORDAIN_SAVED/home"; fi
}

remove_user() {
  if [ -d "$ORDAIN_SAVED/home" ] && home_is_untouched; then remove_tree "$before_home"; fi
  delete_user
  # userdel takes the group of the user's name along, or leaves it, by a setting of the host's.
  if [ -n "${own_group-}" ]; then
    ! has_group "$own_group" || delete_group
  elif ! has_group "$name"; then
    restore_group "$name"
  fi
  rm -f "$record"
  gid=$(field_of "$ORDAIN_SAVED/passwd" 4 "$name")
  if [ -n "${own_group-}" ] && [ "$gid" != "$before_uid" ]; then
    mkdir -p "${record%/*}"
    echo "former $before_uid $gid" >"$record"
  fi
  for path in "$before_home" "/var/mail/$name" "/var/spool/cron/crontabs/$name"; do
    [ "$(stat -c %u "$path" 2>/dev/null)" != "$before_uid" ] ||
      printf 'ordain-kept: file:%s\tit holds data of the removed user %s\n' "$path" "$name"
  done
}

undo_remove() {
  restore_user "$name"
  [ ! -d "$ORDAIN_SAVED/home" ] || cp -aT "$ORDAIN_SAVED/home" "$before_home"
}
