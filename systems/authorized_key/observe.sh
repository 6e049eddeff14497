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
    home=${account%:*}
    home=${home##*:}
    case $home in /*) ;; *) fail "${1%%:*} has no home" ;; esac
    file=${home%/}/.ssh/authorized_keys
    is_there "${file%/*}" || record lacks_folder "$1"
  fi
  record path "$1" "$file"
  show_file "$file"
}

# A line of passwd, or on macOS of master.passwd. In both the home is last but one.
account_of() {
  ! command -v getent >/dev/null || exec getent passwd "$1"
  id -P "$1" || wanted=$1 awk -F: '$1 == ENVIRON["wanted"] { print; exit }' /etc/passwd
}
