# shellcheck shell=sh disable=SC2154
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

has_group() { getent group -- "$1" >/dev/null; }

save_for_create() {
  save_user
  [ -z "${own_group-}" ] || has_group "$own_group" || printf %s "$own_group" >"$ORDAIN_SAVED/new-group"
  [ "${create_home-}" != false ] || return 0
  folder=${home:-$(useradd -D | sed -n 's/^HOME=//p')/$name}
  [ -e "$folder" ] || [ -L "$folder" ] || printf '%s\n' "$folder" >"$ORDAIN_SAVED/new-home"
}

create_user() {
  range=$(range_clear_of UID "$@")
  set -- --gid "${group:-$name}"
  sharing=yes
  if [ -n "${own_group-}" ] && ! has_group "$own_group"; then
    sharing=
    former_gid=$(sed -n "s/^former ${uid-none} //p" "$record" 2>/dev/null) || true
    if [ -n "$former_gid" ] && ! has_group "$former_gid"; then groupadd --gid "$former_gid" -- "$name"; else set -- --user-group; fi
  fi
  mkdir -p "${record%/*}"
  {
    [ -z "$sharing" ] || echo shared-group
    [ ! -f "$ORDAIN_SAVED/new-home" ] || sed 's/^/home /' "$ORDAIN_SAVED/new-home"
  } >"$record"
  if [ -f "$ORDAIN_SAVED/new-home" ]; then set -- "$@" --create-home; else set -- "$@" --no-create-home; fi
  [ "${system-}" != true ] || set -- "$@" --system
  # lastlog is indexed by uid, and a very large one would make it a file of terabytes.
  [ "${uid:-0}" -le 1000000 ] || set -- "$@" --no-log-init
  useradd "$@" ${range:+--key "$range"} ${uid:+--uid "$uid"} ${home:+--home-dir "$home"} ${shell+--shell "$shell"} \
    ${comment+--comment "$comment"} ${listed:+--groups "$listed"} -- "$name"
  [ -z "${password+given}${no_password-}${locked-}" ] || set_password
}

undo_create() {
  restore_user "$(cat "$ORDAIN_SAVED/new-group" 2>/dev/null || true)"
  [ ! -s "$ORDAIN_SAVED/new-home" ] || rm -rf --one-file-system "$(cat "$ORDAIN_SAVED/new-home")"
}

# The password's field is the hash, after a "!" when it is locked. A lone "!" or "*" is no password.
set_password() {
  hash=$(field_of /etc/shadow 2 "$name") lock=
  case $hash in '!'?*) hash=${hash#?} lock='!' ;; esac
  hash=${no_password-${password-$hash}}
  case ${locked-} in true) lock='!' ;; false) lock= ;; esac
  [ "$lock$hash" != '!' ] || [ -z "$lock" ] || hash='*'
  # printf is built in, so the hash is in no process's arguments.
  printf '%s:%s\n' "$name" "$lock$hash" | chpasswd --encrypted
}

leave_groups() {
  for group in "$@"; do
    case ,$(field_of /etc/group 4 "$group"), in *",$name,"*) gpasswd --delete "$name" -- "$group" >/dev/null ;; esac
  done
}

# usermod hands the home and the mailbox over to a new uid or gid. That merges what the new id had before with the
# rest, and drops setuid bits, so those files are listed.
save_for_handover() {
  save_user
  new_gid=${group+$(getent group -- "$group" | cut -d: -f3)}
  # It leaves alone a home that is someone else's, as /usr/sbin is.
  case $(stat -c %u "$before_home/" 2>/dev/null) in "$before_uid" | "${uid-none}") ;; *) return 0 ;; esac
  find "$before_home/" \( -uid "${uid:-4294967294}" -o -gid "${new_gid:-4294967294}" -o -type f -perm /6000 \) \
    -printf '%U:%G\0%m\0%p\0' >"$ORDAIN_SAVED/owners"
}

# $1 and $2 are the new and the old owner, as chown takes them.
undo_handover() {
  restore_user
  [ "$1" != "$2" ] || return 0
  [ ! -f "/var/mail/$name" ] || [ -z "${uid-}" ] || chown -h --from="$1" "$2" "/var/mail/$name"
  [ -f "$ORDAIN_SAVED/owners" ] && [ -d "$before_home" ] || return 0
  chown -hR --from="$1" "$2" "$before_home/"
  # shellcheck disable=SC2016
  xargs -0 -r -n 3 sh -c '[ ! -e "$3" ] || { chown -h "$1" "$3" && { [ -L "$3" ] || chmod "$2" "$3"; }; }' sh \
    <"$ORDAIN_SAVED/owners"
}

undo_set_group() {
  new_gid=$(getent group -- "$group" | cut -d: -f3)
  old_gid=$(field_of "$ORDAIN_SAVED/passwd" 4 "$name")
  undo_handover ":${new_gid:-$old_gid}" ":$old_gid"
}

home_is_untouched() {
  [ -f "$record" ] && grep -qxF "home $before_home" "$record" && [ -d "$before_home" ] && [ ! -L "$before_home" ] &&
    diff -rq --no-dereference "$(useradd -D | sed -n 's/^SKEL=//p')" "$before_home" >/dev/null 2>&1
}

save_for_remove() {
  save_user
  if home_is_untouched; then cp -a "$before_home" "$ORDAIN_SAVED/home"; fi
}

remove_user() {
  if [ -d "$ORDAIN_SAVED/home" ] && home_is_untouched; then rm -rf --one-file-system "$before_home"; fi
  userdel -- "$name"
  # userdel takes the group of the user's name along, or leaves it, by a setting of the host's.
  if [ -n "${own_group-}" ]; then
    ! has_group "$own_group" || groupdel -- "$own_group"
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
