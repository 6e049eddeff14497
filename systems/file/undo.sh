# shellcheck shell=sh disable=SC2154,SC2034
# Puts back what save.sh recorded, from whatever point the step reached, any number of times.

restore() {
  [ -s "$saved/was" ] || return 0
  read -r old_kind old_owner old_mode <"$saved/was"
  if [ -e "$saved/untouched" ]; then
    rm -f "$saved/content" "$saved/inode"
    return 0
  fi
  if ! locate "$path" "$follow"; then
    [ "$old_kind" = absent ] || fail "Cannot put $path back: its folder is gone."
    return 0
  fi
  clear_workshop
  find_kind
  [ "$old_kind" = directory ] || ! has_salvage || drop_copied_tree
  if [ "$old_kind" = absent ]; then
    take_away
  elif [ -e "$saved/inode" ]; then
    rename_back "$saved/inode"
  elif [ -e "$saved/linked" ]; then
    rename_back "$saved/content"
  elif [ -e "$saved/moved" ]; then
    rename_back "$saved/moved"
  elif [ -e "$saved/content" ]; then
    copy_back "$saved/content"
  elif is_there "$saved/node"; then
    copy_back "$saved/node"
  elif [ "$kind" = "$old_kind" ]; then
    inspect "./$name"
    [ "$its_uid:$its_gid $its_mode" = "$old_owner $old_mode" ] || give_in_place "$old_owner" "$old_mode"
  fi
}

drop_copied_tree() {
  # diff cannot compare two sockets or pipes, and only names them.
  [ "$kind" = directory ] && differences=$(LC_ALL=C diff -rq --no-dereference "$tree" "./$name" 2>&1 || true) &&
    ! printf %s "$differences" | grep -qvE '^File .* is a (socket|fifo) while file .* is a (socket|fifo)$' || return 0
  attempt mv "./$name" "./$workshop"
  clear_workshop
  kind=absent
}

take_away() {
  if [ "$kind" != directory ]; then
    rm -f "./$name"
  elif ! rmdir "./$name" 2>/dev/null; then
    printf 'ordain-kept: file:%s\tit holds something that Ordain did not write\n' "$path"
    exit 0
  fi
  kind=absent
}

# Needs no free space.
rename_back() {
  [ -e "$1" ] || return 0
  # shellcheck disable=SC3013
  if [ "$kind" = file ] && [ "./$name" -ef "$1" ]; then
    rm -f "$1"
    return 0
  fi
  [ "$kind:$old_kind" = file:file ] || take_away
  attempt move_back "$1"
}

# An overlay file system may give two names of one file different inode numbers, and then refuse the rename.
move_back() {
  if mv --help 2>&1 | grep -q -e -T; then mv -fT "$1" "./$name"; else mv -f "$1" "./$name"; fi ||
    { [ "$kind" = file ] && is_as_saved "$1" && rm -f "$1"; }
}

is_as_saved() {
  [ "$kind" = "$old_kind" ] || return 1
  inspect "./$name"
  [ "$its_uid:$its_gid $its_mode" = "$old_owner $old_mode" ] || return 1
  case $kind in
    file) cmp -s "./$name" "$1" ;;
    link) [ "$(readlink "./$name" && echo .)" = "$(readlink "$1" && echo .)" ] ;;
  esac
}

copy_back() {
  ! is_as_saved "$1" || return 0
  [ "$old_kind" != directory ] || take_away
  # On a full disk, the new content makes way for the old.
  if [ "$kind" = file ] && ! has_room_for "$1"; then
    rm -f "./$name" 2>/dev/null || true
    find_kind
  fi
  open_workshop
  attempt cp -a "$1" "./$name"
  [ "$old_kind" = link ] || give "./$name" '' "$old_mode"
  close_workshop
}

has_room_for() {
  free=$(df -Pk . 2>/dev/null | awk 'NR == 2 { print $4 }')
  needed=$(du -sk "$1" | awk '{ print $1 + 16 }')
  [ "${free:-$needed}" -ge "$needed" ]
}
