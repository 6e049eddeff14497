# shellcheck shell=sh disable=SC2154

moment() { sleep 0.25 2>/dev/null || sleep 1; }

# Many scripts return before their daemon has written its pid file, or has ended.
eventually() {
  tries=20
  until "$@"; do
    [ $((tries -= 1)) -gt 0 ] || return 1
    moment
  done
}

is_down() { ! is_up "$1"; }

# A daemon is given a moment in which to die.
expect_up() {
  if eventually is_up "$name" && moment && is_up "$name"; then return 0; fi
  echo "$name is not running after its $1."
  ask "$name" status || true
  return 1
}

start_service() { begin "$name" && expect_up "${1:-start}"; }

stop_service() {
  [ -x "/etc/init.d/$name" ] || return 0
  end "$name" || is_down "$name" || return 1
  eventually is_down "$name" || { echo "$name is still running after its stop." && return 1; }
}

# Lists the services that are tied to this one by $1, and pass the test $2.
list_followers() {
  for other in $(followers "$1"); do
    if "$2" "$other"; then echo "$other"; fi
  done
}

save_followers() { list_followers "$@" >"$ORDAIN_SAVED/followers"; }

start_listed() {
  while read -r other; do
    if is_down "$other"; then begin "$other"; fi </dev/null
  done <"$1"
}

run_stop() {
  stop_service
  while read -r other; do
    is_up "$other" </dev/null || echo "ordain-note: $other needs $name, and stopped with it"
  done <"$ORDAIN_SAVED/followers"
}

undo_start() {
  stop_service
  while read -r other; do
    if is_up "$other"; then end "$other"; fi </dev/null
  done <"$ORDAIN_SAVED/followers"
}

# Its old files may not be back yet. If it cannot start now, it is started at the end of the rollback.
undo_stop() { is_up "$name" || begin "$name" || true; }

restart_service() {
  if is_up "$name"; then ask "$name" restart && expect_up restart; else start_service restart; fi
}

reload_service() {
  if is_up "$name"; then ask "$name" reload && expect_up reload; else start_service reload; fi
}

# A restart that fails leaves stopped what needs the service. The list of those need not outlive a boot.
run_restart() {
  needing=$(list_followers needsme is_up)
  [ -z "$needing" ] || echo "$needing" >"/run/ordain-followers.$ORDAIN_STEP"
  restart_service
  rm -f "/run/ordain-followers.$ORDAIN_STEP"
}

undo_restart() {
  restart_service
  [ ! -f "/run/ordain-followers.$ORDAIN_STEP" ] || start_listed "/run/ordain-followers.$ORDAIN_STEP"
  rm -f "/run/ordain-followers.$ORDAIN_STEP"
}

return_to_old() {
  restart_service
  start_listed "$ORDAIN_SAVED/followers"
}

expect_script() {
  [ -f "/etc/init.d/$name" ] || { echo "No script /etc/init.d/$name defines $name." && return 1; }
  [ -x "/etc/init.d/$name" ] || { echo "/etc/init.d/$name is not executable: give it mode \"0755\"." && return 1; }
}

# The host's own tool, which would otherwise enable or disable a systemd unit of the same name as well.
update_rc() { _SKIP_SYSTEMD_NATIVE=1 update-rc.d "$@"; }

# The runlevels of the start links that it had before Ordain first changed it.
earlier_levels() { printf '%s\n' "${linked-}" | sed -n "s|^/etc/$1\$|\\1|p"; }
earlier_rc_levels() { earlier_levels 'rc\([2-5S]\)\.d/S.*'; }

# All of them, since insserv numbers the links of other scripts anew. Prints the paths below the folder $1.
boot_files() {
  for path in "$1"/etc/rc?.d/[SK]* "$1"/etc/runlevels/*/* "$1"/etc/init.d/.depend.*; do
    case $path in
      */.depend.*) [ -f "$path" ] || continue ;;
      *) [ -L "$path" ] || continue ;;
    esac
    echo "${path#"$1"}"
  done
}

save_links() {
  mkdir -p "$ORDAIN_SAVED/etc/init.d"
  for path in /etc/rc?.d /etc/runlevels /etc/init.d/.depend.*; do
    if [ -d "$path" ]; then cp -RPp "$path/." "$ORDAIN_SAVED$path"; elif [ -f "$path" ]; then cp -p "$path" "$ORDAIN_SAVED$path"; fi
  done
}

restore_links() {
  boot_files '' | while read -r path; do
    [ -L "$ORDAIN_SAVED$path" ] || [ -f "$ORDAIN_SAVED$path" ] || rm -f "$path"
  done
  boot_files "$ORDAIN_SAVED" | while read -r path; do
    [ -L "$path" ] || cp -Pp "$ORDAIN_SAVED$path" "$path"
  done
}

forget_script() { [ -z "$(rc_links "$name")" ] || update_rc -f "$name" remove; }
