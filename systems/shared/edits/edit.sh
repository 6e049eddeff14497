# shellcheck shell=sh disable=SC2154,SC2034
# Each text is seven arguments, up to "--": its path, what it was, its digest, "write" or "remove", its validator,
# the owner of a new private file, and "make" or "drop" if its folder comes or goes with it.
# The new content of the Nth is in the file $edited_N.

unset memory env

# Runs the function $1 for each text. With a $2, a failure does not stop the others. Sets $taken and $failures.
each_text() {
  task=$1 persist=$2 number=0 failures=0
  shift 2
  while [ "$1" != -- ]; do
    path=$1 was=$2 old_digest=$3 change=$4 validator=$5 keeper=$6 folder_change=$7 saved=$ORDAIN_SAVED/$number
    follow=yes ownership=$keeper mode=${keeper:+0600}
    shift 7
    eval "edited=\${edited_$number-}"
    set +e
    (set -e; "$task")
    status=$?
    set -e
    [ "$status" = 0 ] || failures=1
    [ "$failures" = 0 ] || [ -n "$persist" ] || exit 1
    number=$((number + 1))
  done
  taken=$((number * 7 + 1))
}

save_source() { save_text; }
edit_source() { edit_text; }
undo_source() { undo_text; }

save_text() {
  mkdir "$saved"
  [ -z "$folder_change" ] || (mkdir "$saved/folder" && turn_to_folder && save_attributes) || exit 1
  if [ "$folder_change" = make ]; then echo 'absent : ' >"$saved/was"; else save_for_writing; fi
}

edit_text() {
  [ "$folder_change" != make ] || (make_folder "$keeper" 0700)
  if [ "$change" = remove ]; then remove_entry; else write_file "$edited"; fi
  [ "$folder_change" != drop ] || drop_folder
}

undo_text() {
  if [ "$folder_change" = drop ] && read -r _ old_owner old_mode <"$saved/folder/was"; then
    (make_folder "$old_owner" "$old_mode")
  fi
  (restore)
  if [ "$folder_change" = make ] && read -r old_kind _ <"$saved/folder/was" && [ "$old_kind" = absent ]; then
    drop_folder
  fi
}

turn_to_folder() { path=${path%/*} saved=$saved/folder follow='' was=absent old_digest=''; }

make_folder() {
  turn_to_folder
  ownership=$1 mode=$2
  arrive
  [ "$kind" = directory ] || make_directory
}

# It stays if it holds anything else.
drop_folder() {
  ! locate "${path%/*}" '' || rmdir "./$name" 2>/dev/null || true
}
