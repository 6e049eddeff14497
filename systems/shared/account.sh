# shellcheck shell=sh

# A line of passwd, or on macOS of master.passwd. In both the home is last but one.
account_of() {
  ! command -v getent >/dev/null || exec getent passwd "$1"
  id -P "$1" || wanted=$1 awk -F: '$1 == ENVIRON["wanted"] { print; exit }' /etc/passwd
}

home_in() { set -- "${1%:*}" && printf '%s\n' "${1##*:}"; }
