# shellcheck shell=sh disable=SC2154,SC2034
# A source that is not a path is "the crontab of USER". It is read and written only through the crontab program.

is_crontab() { [ "${1#/}" = "$1" ]; }

# Only root may name a user, even its own.
crontab_of() {
  whose=${1##* }
  shift
  know_me
  if [ "$me" != 0 ] && [ "$whose" = "$(id -un)" ]; then
    LC_ALL=C crontab "$@"
  else
    LC_ALL=C crontab -u "$whose" "$@"
  fi
}

# Sets $table to its text, and $has_table. With no such user or program there is none.
read_table() {
  has_table='' table=''
  command -v crontab >/dev/null && id -- "${1##* }" >/dev/null 2>&1 || return 0
  if table=$(crontab_of "$1" -l 2>/dev/null && echo .); then
    has_table=yes table=${table%.}
    return 0
  fi
  complaint=$(crontab_of "$1" -l 2>&1) || true
  case $complaint in *'no crontab for'* | *'No such file'*) table='' ;; *) fail "$1 cannot be read: $complaint" ;; esac
}
