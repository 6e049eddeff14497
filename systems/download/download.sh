# shellcheck shell=sh disable=SC2154
# An empty file in downloads/ says that these bytes once answered a request that has no checksum of its own.

download() {
  trap 'rm -f "$saved/fetched"' EXIT
  fetch_checked "$saved/fetched" "$@"
  origin=$ORDAIN_STATE/downloads/$expected-$fetched
  case $expected in
    url-*)
      mkdir -p "${origin%/*}"
      [ -e "$origin" ] || { printf '%s\n' "$origin" >"$saved/origin" && true >"$origin"; }
      ;;
  esac
  (write_file "$saved/fetched")
}

forget_origin() {
  rm -f "$saved/fetched"
  [ ! -s "$saved/origin" ] || rm -f "$(cat "$saved/origin")"
}
