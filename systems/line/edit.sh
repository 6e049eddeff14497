# shellcheck shell=sh disable=SC2154,SC2034
# Each file is five arguments: its path, what it was, its digest, "write" or "remove", and its validator.
# The new content of the Nth is in the file $edited_N.

unset memory env
follow=yes ownership='' mode=''

# Runs the function $1 for each file. With a $2, a failure does not stop the others.
each_file() {
  task=$1 persist=$2 number=0 failures=0
  shift 2
  while [ $# -gt 0 ]; do
    path=$1 was=$2 old_digest=$3 change=$4 validator=$5 saved=$ORDAIN_SAVED/$number
    shift 5
    set +e
    (set -e; "$task")
    status=$?
    set -e
    [ "$status" = 0 ] || failures=1
    [ "$failures" = 0 ] || [ -n "$persist" ] || break
    number=$((number + 1))
  done
  return "$failures"
}

save_one() {
  mkdir "$saved"
  save_for_writing
}

edit_one() {
  if [ "$change" = remove ]; then remove_entry; else eval "write_file \"\$edited_$number\""; fi
}
