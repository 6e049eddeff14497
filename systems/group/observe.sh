# shellcheck shell=sh disable=SC2034
# Prints the files, and sets $status to 3 if a group that was asked for is not in them.
status=0
LC_ALL=C awk -F: '
  BEGIN { for (i = 3; i < ARGC; i++) missing[ARGV[i]]; ARGC = 3 }
  FNR == 1 { print (FILENAME == "/etc/group" ? "== local" : "== users") }
  FILENAME == "/etc/group" && NF > 1 { delete missing[$1] }
  { print }
  END { for (name in missing) exit 3 }' /etc/group /etc/passwd "$@" || status=$?
[ "$status" = 0 ] || [ "$status" = 3 ] || exit "$status"
