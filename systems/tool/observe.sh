# shellcheck shell=sh
# Prints each key that is found, and its path.
set -f
IFS='|'
for key do
  for name in $key; do
    command -v -- "$name" >/dev/null 2>&1 || continue
    case $name in /*) if [ ! -f "$name" ] || [ ! -x "$name" ]; then continue; fi ;; esac
    printf '%s\0' "$key"
    command -v -- "$name"
    printf '\0'
    break
  done
done
