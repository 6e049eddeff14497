# shellcheck shell=sh disable=SC2154,SC2034
# The arguments are threes: a path below /proc/sys, the new value and the old.

change_live() {
  while [ $# -gt 0 ]; do
    tune "$1" "$2" || fail "The kernel did not take \"$2\" for $(dotted "$1")."
    shift 3
  done
}

undo_live() {
  while [ $# -gt 0 ]; do
    is_tuned "$1" "$3" || tune "$1" "$3" || failures=1
    shift 3
  done
}

dotted() { printf '%s\n' "$1" | tr /. ./; }

tune() {
  if [ -d /proc/sys/kernel ]; then (printf '%s\n' "$2" >"/proc/sys/$1"); else sysctl "$(dotted "$1")=$2" >/dev/null; fi
}

# One that has gone, as with its interface, needs nothing.
is_tuned() {
  now=$(if [ -d /proc/sys/kernel ]; then cat "/proc/sys/$1"; else sysctl -n "$(dotted "$1")"; fi 2>/dev/null) || return 0
  [ "$(printf %s "$now" | tr -s '\t\n' '  ')" = "$2" ]
}
