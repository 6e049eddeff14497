# shellcheck shell=sh disable=SC2154,SC2034,SC2015,SC2164
# Changing one path. It is $path, through a link if $follow is set; what was observed there is
# $was (a type, or "absent") and $old_digest; what undo needs is in the folder $saved.

# A long list would be too much for the environment of any program.
unset entries
saved=$ORDAIN_SAVED
workshop=.ordain-$ORDAIN_STEP

# Runs a program, and on failure says which path it was for.
attempt() {
  "$@" || {
    free=$(df -Pk . 2>/dev/null | awk 'NR == 2 { print $4 }')
    [ "${free:-1000}" -ge 1000 ] || fail "Cannot change $path: no space is left on its file system."
    fail "Cannot change $path: $1 failed."
  }
}

find_kind() {
  if [ -L "./$name" ]; then kind='link'
  elif [ -f "./$name" ]; then kind='file'
  elif [ -d "./$name" ]; then kind=directory
  elif [ -e "./$name" ]; then kind=other
  else kind=absent
  fi
}

arrive() {
  locate "$path" "$follow" || fail "Cannot reach $path: ${PWD%/}/$name is not a folder that can be entered."
  find_kind
}

# Arrives, and fails unless the path is as it was observed.
begin() {
  # Undo must leave alone what somebody else has put there.
  trap 'true >"$saved/untouched"' EXIT
  arrive
  [ "$kind" = "$was" ] || fail "$path has changed since it was observed ($was then, $kind now). Run again."
  if [ -n "$old_digest" ]; then
    digest=$(sha256_of <"./$name")
    [ "${digest%% *}" = "$old_digest" ] || fail "$path was changed by something else since it was observed. Run again."
  fi
  trap - EXIT
}

# Enters a new private folder beside the path. There nobody else can open a draft or swap it,
# and it inherits the group and the default ACL of the destination.
open_workshop() {
  folder=$PWD
  umask 077
  attempt mkdir "./$workshop"
  umask 022
  trap leave_workshop EXIT
  # shellcheck disable=SC3067
  descend "$workshop" && [ -O . ] || fail "Cannot change $path: its temporary folder was tampered with."
  # A default ACL overrides the umask.
  chmod go= .
  for entry in * .[!.]* ..?*; do
    ! is_there "./$entry" || fail "Cannot change $path: its temporary folder was tampered with."
  done
}

# Renames the draft, which has the path's name, over the path.
close_workshop() {
  [ "$kind" != directory ] || attempt rmdir "../$name"
  if ! complaint=$(LC_ALL=C mv -f "./$name" .. 2>&1); then
    case $complaint in
      *[Bb]usy*) write_in_place ;;
      *) printf '%s\n' "$complaint" >&2 && attempt false ;;
    esac
  fi
  cd -P .. && rmdir "./$workshop"
  trap - EXIT
}

leave_workshop() {
  [ "$PWD" = "$folder" ] || cd -P ..
  clear_workshop
}

clear_workshop() {
  rm -rf "./$workshop" "./$workshop".* 2>/dev/null || { chmod -R u+rwx "./$workshop" && rm -rf "./$workshop"; }
}

write_in_place() {
  printf 'ordain-note: %s is a mount point, so it was written in place and not atomically.\n' "$path"
  inspect "./$name"
  set -- "$its_uid:$its_gid" "$its_mode"
  attempt cat "./$name" >"../$name"
  rm -f "./$name"
  inspect "../$name"
  [ "$its_uid:$its_gid $its_mode" = "$*" ] || give "../$name" "$@"
}

# Gives $1 the "owner:group" $2 and the mode $3; either may be empty. The mode is last, as chown clears setuid.
give() {
  [ -z "$2" ] || attempt chown -- "$2" "$1"
  # GNU chmod keeps a folder's setgid bit unless the mode has five digits.
  [ -z "$3" ] || attempt chmod "00$3" "$1"
}

# Sets $handle to a name for the path that keeps meaning the same file or folder.
pin() {
  handle=./$name
  if [ "$kind" = directory ]; then
    [ "$name" = . ] || [ ! -x "./$name" ] || { attempt descend "$name" && handle=.; }
    return 0
  fi
  if [ "$kind" = file ] && [ -d /proc/self/fd ] && [ -r "./$name" ]; then
    exec 3<"./$name"
    handle=/proc/self/fd/3
    [ "$(readlink -n "$handle" && echo .)" = "${PWD%/}/$name." ] || fail "$path was replaced while Ordain was opening it."
  elif is_exposed; then
    [ "$kind" = file ] && [ ! -L "./$name" ] || fail "$path is in a folder where another user could replace it."
  fi
  inspect -L "$handle"
  mind_hard_links
}

# As give, for the path itself.
give_in_place() {
  if [ "$kind" = link ]; then
    [ -z "$1" ] || attempt chown -h -- "$1" "./$name"
    return 0
  fi
  pin
  give "$handle" "$1" "$2"
  # chown also clears a program's capabilities.
  [ ! -e "$saved/capabilities" ] || cp --attributes-only --preserve=xattr "$saved/capabilities" "$handle"
}

# The draft takes the owner, mode, ACL and extended attributes of the file that it replaces.
inherit_attributes() {
  cp -P --attributes-only --preserve=all --no-preserve=timestamps,links "../$name" "./$name" 2>/dev/null || {
    read -r _ old_owner old_mode <"$saved/was"
    [ -e /proc/self/stat ] || inherit_by_copy
    [ -L "./$name" ] || give "./$name" "$old_owner" "$old_mode"
  }
  [ -f "./$name" ] && [ ! -L "./$name" ] || fail "$path was replaced while Ordain was writing it."
}

# BSD's cp keeps ACLs and flags, and on macOS extended attributes, but only along with the content.
inherit_by_copy() {
  attempt mv "./$name" "./$workshop"
  attempt cp -RPp "../$name" "./$name"
  [ -f "./$name" ] && [ ! -L "./$name" ] || fail "$path was replaced while Ordain was writing it."
  attempt chmod u+w "./$name"
  attempt cat "./$workshop" >"./$name"
  rm -f "./$workshop"
}

# Runs $validator on the draft. It is shown beside the path, so that relative includes are found.
validate_draft() {
  case $name in *[!A-Za-z0-9._-]* | ????????????????????????????????????????????????????????????*) shown=$workshop.draft ;; *) shown=$workshop.$name ;; esac
  (
    if (cd -P .. && is_exposed); then
      ln "./$name" "./$shown" 2>/dev/null || cp -p "./$name" "./$shown"
    else
      ln "./$name" "../$shown" 2>/dev/null || cp -p "./$name" "../$shown"
      cd -P ..
    fi
    # A validator may hand its argument to another shell, so it gets no character that means anything there.
    case $PWD in *[!A-Za-z0-9._/-]*) argument=./$shown ;; *) argument=${PWD%/}/$shown ;; esac
    script=$validator
    while [ "${script#*@ORDAIN_DRAFT@}" != "$script" ]; do
      script=${script%%@ORDAIN_DRAFT@*}$argument${script#*@ORDAIN_DRAFT@}
    done
    status=0
    script=$script sh -euc 'eval "unset script validator; $script"' validate "$argument" 2>&1 || status=$?
    rm -f "./$shown"
    [ "$status" = 0 ] || fail "The new content of $path did not pass validation (exit $status), so the file is left as it was."
  )
}

# Writes the file $1, or an empty one, to the path, with $ownership, $mode and $validator where they are set.
write_file() {
  begin
  open_workshop
  attempt cat "${1:-/dev/null}" >"./$name"
  [ "$kind" != file ] || inherit_attributes
  give "./$name" "$ownership" "$mode"
  [ -z "$validator" ] || validate_draft
  close_workshop
}

write_link() {
  begin
  open_workshop
  attempt ln -s -- "$target" "./$name"
  [ -z "$ownership" ] || attempt chown -h -- "$ownership" "./$name"
  close_workshop
}

# Whether an earlier transaction saved the folder with something in it. Sets $tree.
has_salvage() {
  [ -n "${salvage-}" ] || return 1
  tree=$ORDAIN_STATE/$salvage/node
  [ -d "$tree" ] || tree=$ORDAIN_STATE/$salvage/moved
  [ -d "$tree" ] && [ -n "$(ls -A "$tree")" ]
}

# By a copy, so that the history keeps the tree through a crash or a rollback.
bring_back_tree() {
  begin
  open_workshop
  attempt cp -a "$tree" "./$name"
  [ "$kind" = absent ] || [ "$kind" = directory ] || attempt rm -f "../$name"
  close_workshop
  kind=directory
  printf 'ordain-note: %s is back with all that it held.\n' "$path"
}

make_directory() {
  # An earlier step, such as making a user, may have made it by now.
  arrive
  if has_salvage; then
    bring_back_tree
  elif [ "$was:$kind" != absent:directory ]; then
    begin
    [ "$kind" = absent ] || attempt rm -f "./$name"
    [ -z "$mode" ] || umask 077
    attempt mkdir "./$name"
    kind=directory
  fi
  [ -z "$ownership$mode" ] || give_in_place "$ownership" "$mode"
}

set_attributes() {
  begin
  give_in_place "$ownership" "$mode"
}

remove_entry() {
  arrive
  [ "$kind" != absent ] || return 0
  begin
  if [ "$kind" = directory ]; then attempt rmdir "./$name"; else attempt rm -f "./$name"; fi
}

# Either way the folder goes by one rename.
remove_tree() {
  begin
  if [ -e "$saved/node" ]; then
    open_workshop
    attempt mv "../$name" .
    leave_workshop
    trap - EXIT
  else
    attempt mv "./$name" "$saved/moved"
  fi
}
