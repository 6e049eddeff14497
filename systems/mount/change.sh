# shellcheck shell=sh disable=SC2154,SC2034
# Each operation is seven arguments: its number, its verb, the mount point or swap device, the source, type and options
# (no source: as fstab says), and one that depends on the verb. Undo takes back those that left a mark.

change_live() {
  tell_systemd
  while [ $# -gt 0 ]; do
    take_operation "$@"
    shift 7
    true >"$mark"
    case $verb in
      mount) attach ;;
      unmount) detach ;;
      remount) remount "$options" ;;
      tidy) drop_folders "$extra" ;;
    esac
  done
}

undo_live() {
  tell_systemd
  while [ $# -gt 0 ]; do
    take_operation "$@"
    shift 7
    [ -e "$mark" ] || continue
    set +e
    (set -e; take_back; rm "$mark")
    status=$?
    set -e
    [ "$status" = 0 ] || failures=1
  done
}

take_operation() { mark=$ORDAIN_SAVED/live.$1 verb=$2 point=$3 source=$4 type=$5 options=$6 extra=$7 path=$3; }

take_back() {
  case $verb in
    mount) detach; drop_folders "$(cat "$mark")" ;;
    unmount) attach ;;
    remount) ! is_attached || remount "$extra" ;;
    tidy) make_folders ;;
  esac
}

# Its mount units are made from fstab, and a stale one may unmount what has just been mounted.
tell_systemd() {
  [ "$taken" -gt 1 ] && [ "$path" = /etc/fstab ] && [ -d /run/systemd/system ] || return 0
  systemctl daemon-reload || true
}

is_attached() {
  if [ "$type" = swap ]; then
    real=$(readlink -f "$point") && swap_table | has_word 1
  else
    real=$(cd -P "${point%/*}/" 2>/dev/null && printf %s "${PWD%/}/${point##*/}") && mount_table | has_word 2
  fi
}

has_word() {
  real=$real awk -v column="$1" '{
    word = $column
    gsub(/\\040/, " ", word); gsub(/\\011/, "\t", word); gsub(/\\134/, "\\", word)
    if (word == ENVIRON["real"]) found = 1
  } END { exit !found }'
}

attach() {
  ! is_attached || return 0
  if [ "$type" = swap ]; then
    case ,$options in
      *,pri=*) priority=${options##*pri=} && swapon -p "${priority%%,*}" "$point" ;;
      *) swapon "$point" ;;
    esac
    return
  fi
  make_folders
  if [ -z "$source" ]; then mount "$point"; else mount -t "$type" -o "$options" -- "$source" "$point"; fi
}

detach() {
  is_attached || return 0
  if [ "$type" = swap ]; then swapoff "$point"; else umount "$point"; fi
}

remount() {
  if [ -r /proc/self/mounts ]; then mount -o "remount,$1" -- "$source" "$point"; else mount -u -o "${1#bind,}" "$point"; fi
}

# Makes the point and what is missing above it, and writes the highest of them in the mark. A file is bound onto a file
# that is there.
make_folders() (
  until locate "$point" '' && is_there "./$name"; do
    ! is_there "./$name" || fail "Cannot mount at $point: ${PWD%/}/$name is not a folder."
    [ -s "$mark" ] || printf %s "${PWD%/}/$name" >"$mark"
    attempt mkdir "./$name"
  done
  [ ! -L "./$name" ] || fail "Cannot mount at $point: it is a link. Declare the real path."
)

# Removes the point and the folders above it, up to $1, for as long as they are empty.
drop_folders() (
  [ -n "$1" ] && locate "$point" '' || exit 0
  while rmdir "./$name" 2>/dev/null && [ "$name" != "${1##*/}" ]; do
    name=${PWD##*/}
    cd -P ..
  done
)
