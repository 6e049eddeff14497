# shellcheck shell=sh disable=SC2016,SC2154
# Runs users' programs. A program holds its own variables and travels on a pipe, so that no secret
# is ever in a process's arguments, and nothing depends on what su or sudo lets through.

unset name run check creates undo env user cwd timeout watch

# Runs the check $2 as the user $1 for at most $3 seconds. Its output goes to stderr. Sets $verdict to
# "yes", "no", "late", or "denied" where it could not be started as that user.
probe() {
  verdict=no
  [ -z "$1" ] || id -- "$1" >/dev/null 2>&1 || return 0
  alarm='alarm='
  # macOS has no timeout.
  command -v timeout >/dev/null || alarm="{ sleep $3 && kill \$\$; } </dev/null >/dev/null 2>&1 & alarm=\$!"
  answer=$(printf '%s' "$2" | as_user "$1" "$alarm"'
    program=$(cat)
    printf started
    (eval "$program") >&2 &
    trap "kill -KILL $!; exit" TERM
    wait $!
    printf " %s" $?
    [ -z "$alarm" ] || kill "$alarm"
  ' "$3") || true
  case $answer in
    *'started 0') verdict=yes ;;
    *'started '*) verdict=no ;;
    *started) verdict=late ;;
    *) verdict=denied ;;
  esac
}

# Each command is four arguments: the path that it creates or nothing, and those of probe.
observe() {
  while [ $# -gt 0 ]; do
    if [ -z "$1" ]; then
      probe "$2" "$3" "$4" 2>/dev/null
    elif [ -e "$1" ] || [ -L "$1" ]; then
      verdict=yes
    else
      verdict=no
    fi
    echo "$verdict"
    shift 4
  done
}

# The rest take the user, the check or nothing, its time limit, the program, and the verdict that it should bring.

is_reached() { [ -n "$2" ] && probe "$1" "$2" "$3" && [ "$verdict" = "$5" ]; }

perform() {
  true >"$ORDAIN_SAVED/started"
  sync "$ORDAIN_SAVED/started" "$ORDAIN_SAVED" 2>/dev/null || sync
  execute "$1" "$4"
  [ -n "$2" ] || return 0
  is_reached "$@" || {
    case $verdict in
      yes) echo 'The undo succeeded, but `check` or `creates` still says that the command is done.' ;;
      no) echo 'The command succeeded, but `check` or `creates` still says that it is not done.' ;;
      *) echo "The command succeeded, but its check gave no answer within $3 s." ;;
    esac
    exit 1
  }
}

# An earlier step may have done its work, or brought the program that its check needs.
perform_if_needed() { is_reached "$@" 2>/dev/null || perform "$@"; }

# Users' undo scripts need not be idempotent, so one runs once, and only if there may be something to undo.
reverse() {
  [ -e "$ORDAIN_SAVED/started" ] || return 0
  if ! execute "$1" "$4"; then
    is_reached "$@" 2>/dev/null || exit 1
    echo 'ordain-note: The undo of a command failed, but its check says that all is as before.'
  fi
  rm -f "$ORDAIN_SAVED/started"
}
