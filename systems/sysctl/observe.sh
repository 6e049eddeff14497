# shellcheck shell=sh
# Prints "PATH:VALUE" or "NAME: VALUE" for each path below /proc/sys that the kernel has.
# Not by `read`: the kernel gives nothing after the first byte to a shell that asks for one at a time.
if [ $# = 0 ]; then
  true
elif [ -d /proc/sys/kernel ]; then
  printf '%s\0' "$@" | (cd /proc/sys && xargs -0 grep -s '' /dev/null) || true
else
  printf '%s\n' "$@" | tr /. ./ | xargs -n 1 sysctl 2>/dev/null || true
fi
