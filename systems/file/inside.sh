# shellcheck shell=sh
# All that lies below a folder, on its own file system. No link is followed.
[ -d "$1" ] && [ ! -L "$1" ] || exit 0
exec find "$1" -xdev -mindepth 1 -print0
