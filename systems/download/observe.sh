# shellcheck shell=sh disable=SC2154
# Whether each file is what a request without a SHA-256 asks for: one line, with "yes", "silent" or nothing for each.
# $1 says how many there are. Each is its path, the name of its request, "force" or nothing, and the request.

verdict() {
  [ -f "$1" ] && [ -r "$1" ] || return 0
  case $2:$3 in
    url-*:force)
      latest=$({ { transfer "$4" "$6" "$7" 2>/dev/null || echo silent >&3; } | digest_by sha256; } 3>&1)
      case $latest in silent*) echo silent ;; "$(digest_by sha256 <"$1")") echo yes ;; esac
      ;;
    url-*) [ ! -e "$ORDAIN_STATE/downloads/$2-$(digest_by sha256 <"$1")" ] || echo yes ;;
    *) [ "$2" != "${2%%-*}-$(digest_by "${2%%-*}" <"$1")" ] || echo yes ;;
  esac
}

requests=$1
shift
while [ "$requests" -gt 0 ]; do
  printf '%s ' "$(verdict "$@")"
  requests=$((requests - 1))
  shift 9
done
echo
