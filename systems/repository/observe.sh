# shellcheck shell=sh
# "$@" are files; $patterns, if all are wanted, match the rest. Prints "PATH\0TEXT\0" for each that is there.
# shellcheck disable=SC2086
set -- "$@" ${patterns-}
for file; do
  shift
  if [ -s "$file" ]; then set -- "$@" "$file"; elif [ -e "$file" ]; then printf '%s\0\0' "$file"; fi
done
[ $# = 0 ] || LC_ALL=C grep -azZH '' "$@"
