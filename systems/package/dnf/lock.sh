# shellcheck shell=sh disable=SC2034
LOCK="dnf's lock"

# dnf's own locks are files with a pid, which a crash leaves behind.
lock_holder() {
  for lock in /var/lib/dnf/rpmdb_lock.pid /var/cache/dnf/download_lock.pid /var/cache/dnf/metadata_lock.pid; do
    pid=$(cat "$lock" 2>/dev/null) || continue
    program=$(cat "/proc/$pid/comm" 2>/dev/null) || continue
    case $program in *dnf* | yum* | *python* | packagekit*) echo "$program (pid $pid)" && return ;; esac
  done
  lslocks --raw --noheadings --output PID,COMMAND,PATH 2>/dev/null | awk '$3 ~ /\/\.rpm\.lock$/ { print $2 " (pid " $1 ")"; exit }'
}
