# shellcheck shell=sh disable=SC2154

ask() { apart EINFO_COLOR=no rc-service "$1" "$2"; }
is_marked() { [ -L "/run/openrc/started/$1" ]; }
links_of() { existing /etc/runlevels/*/"$1" && rc_links "$1"; }

# Debian's OpenRC starts daemons with dpkg's start-stop-daemon, and so never learns that one has died.
status_of() {
  ask "$1" status >/dev/null 2>&1 || return
  options=/run/openrc/options/$1
  [ -s "$options/pidfile" ] && [ ! -e "$options/chroot" ] || return 0
  pidfile=$(cat "$options/pidfile") pid=
  [ -e "$pidfile" ] || return 32
  [ -r "$pidfile" ] || return 0
  read -r pid _ <"$pidfile" || true
  [ -n "$pid" ] && [ -d "/proc/$pid" ] || return 32
}

# By itself, OpenRC overlooks a script that changes in the second in which it last read them all.
reread() { rc-update --update >/dev/null 2>&1; }

is_up() {
  case $(read_script "$1") in
    *status=1*) status_of "$1" ;;
    *) is_marked "$1" ;;
  esac
}

# Debian's rc-service hands an LSB script its argument, and leaves the marks by which OpenRC stops it at shutdown.
is_native() { case $(read_script "$1") in *native=0*) return 1 ;; esac }

begin() {
  if is_native "$1"; then
    # OpenRC will not start what it has marked as started, though its daemon has died.
    if is_marked "$1"; then ask "$1" zap; fi
    ask "$1" start
  else
    ask "$1" start && mkdir -p /run/openrc/started && ln -sf "/etc/init.d/$1" /run/openrc/started/
  fi
}

end() {
  if ! is_native "$1"; then
    ask "$1" stop && rm -f "/run/openrc/started/$1"
  elif is_marked "$1" && ! is_up "$1"; then
    ask "$1" zap
  else
    ask "$1" stop
  fi
}

followers() {
  is_native "$name" || return 0
  for tie in $1; do ask "$name" "$tie"; done
}

# On Debian, a package's upgrade adds to the runlevels whatever has start links in /etc/rc?.d, so those follow.
add_to_boot() {
  levels=$(earlier_rc_levels)
  # shellcheck disable=SC2086
  [ -z "$levels" ] || [ -z "$(rc_links "$name")" ] || update_rc "$name" enable $levels
  unlink_runlevels
  levels=$(earlier_levels 'runlevels/\([^/]*\)/.*')
  [ -n "$levels" ] || case $(read_script "$name") in *levels=*S*) levels=sysinit ;; *) levels=default ;; esac
  # shellcheck disable=SC2086
  rc-update --quiet add "$name" $levels
}

take_from_boot() {
  if [ -z "$(earlier_rc_levels)" ] && [ -n "$(existing /etc/rc[2-5S].d/S[0-9][0-9]"$name")" ]; then
    update_rc "$name" disable S 2 3 4 5 2>/dev/null
  fi
  unlink_runlevels
}

unlink_runlevels() {
  for path in $(existing /etc/runlevels/*/"$name"); do
    path=${path%/*}
    rc-update --quiet delete "$name" "${path##*/}"
  done
}
