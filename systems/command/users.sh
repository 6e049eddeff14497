# shellcheck shell=sh disable=SC2016,SC2086
# Running shell as another user.

# Runs the shell text $2 as the user $1, or as ourselves; for at most $3 seconds, if that is given and the host can.
as_user() {
  limiter=''
  [ -z "${3-}" ] || ! command -v timeout >/dev/null || limiter="timeout $3"
  if [ -z "$1" ] || [ "$1" = "$(id -un 2>/dev/null)" ]; then
    $limiter sh -c "$2"
  elif [ "$(id -u)" != 0 ]; then
    sudo -n -H -u "$1" -- $limiter sh -c "$2"
  elif switch=$(PATH=$PATH:/usr/sbin:/sbin command -v runuser); then
    "$switch" -u "$1" -- $limiter sh -c "$2"
  elif account=$(id -P -- "$1" 2>/dev/null); then
    # Only BSD's id has -P. Its su has no -s: with -m it starts root's own shell, which may be csh, and sets no HOME.
    account=${account%:*}
    HOME=${account##*:} USER=$1 LOGNAME=$1 ORDAIN_ENTRY=$2 $limiter su -m "$1" -c 'exec /bin/sh -c '\''eval "$ORDAIN_ENTRY"'\'
  else
    # BusyBox's timeout leaves a watcher behind for a second, which must not count as a process of the user's.
    $limiter su -s /bin/sh -c "$2" -- "$1"
  fi
}

# Runs the program $2 as the user $1, in a process group of its own, so that a `kill 0` in it does not end the run.
# The `exit` keeps setsid a child: as a group's leader it would fork, and not wait.
execute() { printf '%s' "$2" | as_user "$1" '$(command -v setsid) sh -c '\''eval "$(cat)"'\''; exit'; }
