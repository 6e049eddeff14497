# shellcheck shell=sh disable=SC2154
# Only the hashes of the users that were asked for leave the host. Sets $status to 3 if one is not in the files.
shadow=/dev/null status=0
[ ! -r /etc/shadow ] || shadow=/etc/shadow
awk -F: -v all="$all" '
  BEGIN { for (i = 4; i < ARGC; i++) { wanted[ARGV[i]]; missing[ARGV[i]] } ARGC = 4 }
  FNR == 1 { print "== " FILENAME }
  FILENAME == "/etc/passwd" && NF > 1 { delete missing[$1] }
  FILENAME != "/etc/shadow" { print; next }
  all || $1 in wanted { print $1 ":" $2 }
  END { for (name in missing) exit 3 }' /etc/passwd /etc/group "$shadow" "$@" || status=$?
[ "$status" = 0 ] || [ "$status" = 3 ] || exit "$status"
