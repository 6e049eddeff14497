# shellcheck shell=sh disable=SC2154,SC3013
# The arguments are pairs: a mount point, or nothing for swap; and the path of its device, if that is known.
# What is mounted is never touched, since a server that is down would hang the run.
mounted=$(mount_table)
swapping=$(swap_table)
printf '== mounts\n%s\n== swaps\n%s\n' "$mounted" "$swapping"
devices=$(printf '%s\n' "$mounted" "$swapping" | awk '$1 ~ /^\/dev\// && !seen[$1]++ { print $1 }')
number=0
while [ $# -gt 0 ]; do
  echo "== $number"
  case $mounted in
    *[[:blank:]]"$1"[[:blank:]]*) ;;
    *)
      ! cd -P "${1%/*}/" 2>/dev/null || echo "real=${PWD%/}/${1##*/}"
      cd /
      missing='' above=$1
      while [ -n "$above" ] && ! is_there "$above"; do missing=$above above=${above%/*}; done
      echo "missing=$missing"
      ;;
  esac
  if [ -n "$2" ] && [ -b "$2" ]; then
    echo device=
    for device in $devices; do [ ! "$device" -ef "$2" ] || echo "device=$device"; done
  fi
  number=$((number + 1))
  shift 2
done
