# shellcheck shell=sh disable=SC2154
# Changes to the account $name, by shadow's tools.

has_group() { getent group -- "$1" >/dev/null; }
remove_tree() { rm -rf --one-file-system "$1"; }
same_tree() { diff -rq --no-dereference "$1" "$2"; }

user_default() {
  while IFS= read -r setting; do
    case $setting in "$1"=*) printf '%s\n' "${setting#*=}" ;; esac
  done <<END
$(useradd -D)
END
}

# range_clear_of UID|GID NUMBER...: a setting of login.defs under which a new account gets none of those numbers.
# The tools count up for ordinary accounts, and down for the system's.
range_clear_of() {
  kind=$1
  shift
  [ $# != 0 ] || return 0
  printf '%s\n' "$@" | awk -v kind="$kind" -v of_system="${system-}" '
    BEGIN {
      while ((getline <"/etc/login.defs") > 0) setting[$1] = $2
      first = (kind "_MIN") in setting ? setting[kind "_MIN"] : 1000
      last = (kind "_MAX") in setting ? setting[kind "_MAX"] : 60000
    }
    of_system == "true" && $1 > first / 2 && $1 < first + 0 && (!lowest || $1 < lowest) { lowest = $1 }
    of_system != "true" && $1 >= first + 0 && $1 < last - 1000 && $1 > highest { highest = $1 }
    END {
      if (lowest) print "SYS_" kind "_MAX=" lowest - 1
      if (highest) print kind "_MIN=" highest + 1
    }'
}

# add_group GID [NUMBER...]: with an empty GID, it gets a free one that is none of the numbers.
add_group() {
  given=$1
  shift
  range=$(range_clear_of GID "$@")
  if [ "${system-}" = true ]; then set -- --system; else set --; fi
  groupadd "$@" ${range:+--key "$range"} ${given:+--gid "$given"} -- "$name"
}

delete_group() { groupdel -- "$name"; }

# add_user [NUMBER...]: a uid that it chooses is none of the numbers.
add_user() {
  range=$(range_clear_of UID "$@")
  if [ -n "$private_group" ]; then set -- --user-group; else set -- --gid "${group:-$name}"; fi
  if [ -f "$ORDAIN_SAVED/new-home" ]; then set -- "$@" --create-home; else set -- "$@" --no-create-home; fi
  [ "${system-}" != true ] || set -- "$@" --system
  # lastlog is indexed by uid, and a very large one would make it a file of terabytes.
  [ "${uid:-0}" -le 1000000 ] || set -- "$@" --no-log-init
  useradd "$@" ${range:+--key "$range"} ${uid:+--uid "$uid"} ${home:+--home-dir "$home"} ${shell+--shell "$shell"} \
    ${comment+--comment "$comment"} ${listed:+--groups "$listed"} -- "$name"
}

delete_user() { userdel -- "$name"; }

modify_user() { usermod ${shell+--shell "$shell"} ${comment+--comment "$comment"} ${home+--home "$home"} -- "$name"; }

# printf is built in, so the hash is in no process's arguments.
store_hash() { printf '%s:%s\n' "$name" "$1" | chpasswd --encrypted; }

join_groups() { usermod --append --groups "$listed" -- "$name"; }
set_groups() { usermod --groups "$listed" -- "$name"; }

leave_groups() {
  set -f
  IFS=,
  # shellcheck disable=SC2086
  set -- $listed
  unset IFS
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
