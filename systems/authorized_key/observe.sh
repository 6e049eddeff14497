# shellcheck shell=sh
# A source is "USER:PATH", where no path stands for the usual file in that user's home.

show_source() {
  file=${1#*:}
  account=$(account_of "${1%%:*}" 2>/dev/null) || account=''
  if [ -n "$account" ]; then
    ids=${account#*:*:}
    record owner "$1" "${ids%":${ids#*:*:}"}"
  fi
  if [ -z "$file" ]; then
    [ -n "$account" ] || exit 0
    home=$(home_in "$account")
    case $home in /*) ;; *) fail "${1%%:*} has no home" ;; esac
    file=${home%/}/.ssh/authorized_keys
    is_there "${file%/*}" || record lacks_folder "$1"
  fi
  record path "$1" "$file"
  show_file "$file"
}
