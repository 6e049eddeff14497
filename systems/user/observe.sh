# shellcheck shell=sh disable=SC2154
# Only the hashes of the users that were asked for leave the host.
records=${ORDAIN_STATE:-/nonexistent}/systems/user
shadow=
[ ! -r /etc/shadow ] || shadow=/etc/shadow
printf '%s\n' "$@" | RECORDS=$records awk -F: -v all="$all" '
  FILENAME !~ /^\/etc/ { wanted[$0]; next }
  FNR == 1 { print "== " FILENAME }
  FILENAME == "/etc/passwd" && (all || $1 in wanted) {
    wanted[$1]
    record = ENVIRON["RECORDS"] "/" $1
    while ((getline fact <record) > 0) if (fact == "shared-group") shared = shared $1 "\n"
    close(record)
  }
  FILENAME != "/etc/shadow" { print; next }
  $1 in wanted { print $1 ":" $2 }
  END { printf "== shared-group\n%s", shared }' - /etc/passwd /etc/group $shadow

# Users of LDAP and the like are not in the files.
echo '== getent'
[ $# = 0 ] || getent passwd -- "$@" 2>/dev/null || true
