# shellcheck shell=sh disable=SC2016
# Each script is three arguments: its user, its program and its time limit. Prints its output, status and errors.
while [ $# -gt 0 ]; do
  {
    errors=$(
      { {
        status=0
        printf '%s' "$2" | as_user "$1" 'eval "$(cat)"' "$3" || status=$?
        echo "status=$status" >&2
      } | tr -d '\000' >&3; } 2>&1
    )
  } 3>&1
  printf '\0%s\0%s\0' "${errors##*status=}" "${errors%status=*}"
  shift 3
done
