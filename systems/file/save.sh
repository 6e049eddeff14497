# shellcheck shell=sh disable=SC2154,SC2015
# What undo and the ledger need, in $saved:
#   was        "KIND UID:GID MODE"
#   content    a file's bytes: a hard link where that is safe, else a copy
#   inode      the file itself, where it has other names through which `content` could change
#   node       a copy of a link, a folder or a special file
#   moved      a folder that was renamed away

save_attributes() {
  arrive
  its_uid='' its_gid='' its_mode=''
  [ "$kind" = absent ] || inspect "./$name"
  echo "$kind $its_uid:$its_gid $its_mode" >"$saved/was" || cannot_save
}

save_capabilities() {
  [ "$kind" = file ] && [ -n "$ownership" ] && [ -x "./$name" ] || return 0
  cp -P --attributes-only --preserve=xattr "./$name" "$saved/capabilities" 2>/dev/null &&
    [ ! -L "$saved/capabilities" ] || rm -f "$saved/capabilities"
}

cannot_save() { fail "Cannot save $path in $saved, so it is left as it is. Is there space left?"; }

copy_to() { cp -a "./$name" "$saved/$1" || cannot_save; }

save_entry() {
  save_attributes
  case $kind in
    absent) ;;
    file) save_file ;;
    *) copy_to node ;;
  esac
}

save_file() {
  if [ "$its_links" -gt 1 ]; then
    ln "./$name" "$saved/inode" 2>/dev/null || true
    copy_to content
  elif ln "./$name" "$saved/content" 2>/dev/null; then
    true >"$saved/linked"
  else
    copy_to content
  fi
  [ ! -L "$saved/content" ] || fail "$path was replaced while Ordain was saving it."
}

save_for_writing() {
  arrive
  if [ "$kind" = file ]; then
    inspect "./$name"
    mind_hard_links
  fi
  save_entry
}

# A folder is saved when it is emptied, which earlier waves have seen to; one that was made meanwhile is not copied.
save_for_directory() {
  arrive
  if [ "$kind" = directory ]; then save_attributes; else save_entry; fi
}

# A hard link can be made exactly where a rename works.
save_tree() {
  save_attributes
  refuse_mounts
  if ln "$saved/was" "./$workshop" 2>/dev/null; then rm -f "./$workshop"; else copy_to node; fi
}

refuse_mounts() {
  # BSD's mount prints "DEVICE on PATH (OPTIONS)".
  mounted=$({ cat /proc/self/mountinfo || mount; } 2>/dev/null | tree=${PWD%/}/$name/ awk '{
    point = $5
    if ($1 !~ /^[0-9]+$/) { point = substr($0, index($0, " on /") + 4); sub(/ \([^(]*$/, "", point) }
    point = point "/"
    gsub(/\\040/, " ", point); gsub(/\\011/, "\t", point); gsub(/\\012/, "\n", point); gsub(/\\134/, "\\", point)
    if (index(point, ENVIRON["tree"]) == 1) { print point; exit }
  }')
  [ -z "$mounted" ] || fail "Cannot remove $path: a file system is mounted at ${mounted%/}."
}
