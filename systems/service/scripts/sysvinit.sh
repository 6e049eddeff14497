# shellcheck shell=sh disable=SC2154

ask() { apart "/etc/init.d/$1" "$2"; }
status_of() { ask "$1" status >/dev/null 2>&1; }
is_up() { status_of "$1"; }
reread() { :; }
begin() { ask "$1" start; }
end() { ask "$1" stop; }
links_of() { rc_links "$1"; }

# A script's dependencies only order the boot: nothing starts or stops with it.
followers() { :; }

add_to_boot() {
  [ -n "$(rc_links "$name")" ] || update_rc "$name" defaults
  # shellcheck disable=SC2046
  update_rc "$name" enable $(earlier_rc_levels)
}

# Stop links stay, since a package's upgrade enables a script that has no links at all.
take_from_boot() {
  if [ "${linked-unknown}" = '' ]; then forget_script; else update_rc "$name" disable S 2 3 4 5; fi
}
