# shellcheck shell=sh disable=SC2154
# Runs ordain_script, and prints the last $1 bytes of each of its streams. Its status is the last line of "err".
ordain_exec() {
  {
    ordain_errors=$({
      {
        (
          umask 022
          ordain_script
        ) 3>&- 9>&-
        printf '\n%s' "$?" >&2
      } | tail -c "$1" >&3
    } 2>&1 | tail -c "$1")
  } 3>&1
  ordain_say out
  printf %s "$ordain_errors"
  ordain_say err
}
