# shellcheck shell=sh disable=SC2154
# Only the hashes of the users that were asked for leave the host.
shadow=
[ ! -r /etc/shadow ] || shadow=/etc/shadow
printf '%s\n' "$@" | awk -F: -v all="$all" '
  FILENAME !~ /^\/etc/ { wanted[$0]; next }
  FNR == 1 { print "== " FILENAME }
  FILENAME != "/etc/shadow" { print; next }
  all || $1 in wanted { print $1 ":" $2 }' - /etc/passwd /etc/group $shadow
