# shellcheck shell=sh disable=SC2154
export LC_ALL=C.UTF-8 SYSTEMD_COLORS=0 SYSTEMD_PAGER=

property() { systemctl show --value --property="$1" -- "$unit"; }
is_active() { systemctl is-active --quiet -- "$1"; }

read_changed_units() { [ "$(property NeedDaemonReload)" = no ] || systemctl daemon-reload; }

# A unit that has failed often would be refused for starting too quickly.
forget_failures() { systemctl reset-failed -- "$unit" 2>/dev/null || true; }

# systemctl $1, after which the unit must be up. A simple service counts as started once it is forked, so it is
# given a moment in which to die.
bring_up() {
  since=$(date +%s)
  forget_failures
  if systemctl "$1" -- "$unit"; then
    case $(property Type) in simple | exec | idle) sleep 0.25 ;; esac
    ! is_active "$unit" || return 0
  fi
  echo "$unit is $(property ActiveState) after its $1 (result: $(property Result))."
  [ "$(property ConditionResult)" != no ] || echo 'A condition in its unit is not met, or the unit is not valid.'
  journalctl --sync 2>/dev/null || true
  journalctl --quiet --no-pager --output=cat --lines=15 --since="@$since" --unit="$unit" 2>/dev/null || true
  return 1
}

# $1 completes the sentence about a socket, timer or path that starts the unit.
note_triggers() {
  for trigger in $(property TriggeredBy); do
    case $trigger in *"$2") ! is_active "$trigger" || echo "ordain-note: $trigger $1" ;; esac
  done
}

take_up_changes() {
  read_changed_units
  bring_up "$1"
  note_triggers "listens for $unit: addresses and ports are set there, not in the service's own files" .socket
}

# Lists the services and sockets that the properties $1 tie to the unit, at any remove, and whose state passes `test $2 active`.
save_followers() {
  set -f
  seen=" $unit " next=$unit
  while [ -n "$next" ]; do
    # shellcheck disable=SC2086
    tied=$(systemctl show --value --property="$1" -- $next | sed 's/"//g; s/\\\\/\\/g') next=
    for other in $tied; do
      case $seen in *" $other "*) continue ;; esac
      case $other in *.service | *.socket) seen="$seen$other " next="$next $other" ;; *) continue ;; esac
      if test "$(systemctl is-active -- "$other")" "$2" active; then printf '%s\n' "$other"; fi
    done
  done >"$ORDAIN_SAVED/followers"
}

stop_unit() {
  [ "$(property LoadState)" != not-found ] || is_active "$unit" || return 0
  systemctl stop --quiet -- "$unit"
  forget_failures
}

run_stop() {
  stop_unit
  note_triggers "is active, and can start $unit again" ''
  while read -r follower; do
    is_active "$follower" || echo "ordain-note: $follower needs $unit, and stopped with it"
  done <"$ORDAIN_SAVED/followers"
}

undo_start() {
  stop_unit
  while read -r follower; do
    ! is_active "$follower" || systemctl stop --quiet -- "$follower"
  done <"$ORDAIN_SAVED/followers"
}

# Its old files may not be back yet. If it cannot start now, it is started at the end of the rollback.
undo_stop() {
  forget_failures
  systemctl start -- "$unit" 2>/dev/null || true
}

# With the old files back. systemd does not notice a unit file that has been replaced by an older one.
return_to_old() {
  systemctl daemon-reload
  if [ "$1" = reload ] && is_active "$unit"; then bring_up reload; else bring_up restart; fi
  [ ! -f "$ORDAIN_SAVED/followers" ] || tr '\n' '\0' <"$ORDAIN_SAVED/followers" | xargs -0 -r systemctl start --
}

load_unit() {
  systemctl daemon-reload
  [ "$(property LoadState)" != not-found ] || { echo "No file defines $unit." && return 1; }
}

unload_unit() {
  systemctl daemon-reload
  forget_failures
}

# The links that enable or mask the unit, its aliases and the units that it enables with it: a path and a target each.
list_links() {
  find /etc/systemd/system /run/systemd/system /etc/rc?.d -type l -printf '%p\t%l\n' 2>/dev/null |
    awk -F '\t' 'function base(path) { sub(/.*\//, "", path); return path }
      NR == FNR { mine[$0]; next }
      base($1) in mine || base($2) in mine' "$ORDAIN_SAVED/names" -
}

unit_text() {
  if [ -z "${ORDAIN_IMAGE-}" ]; then systemctl cat -- "$unit" && return; fi
  for folder in /etc /usr/local/lib /lib /usr/lib; do cat "$folder/systemd/system/$unit" || true; done
}

save_links() {
  {
    printf '%s\n' "$unit" "${unit%.service}"
    unit_text 2>/dev/null | sed -n 's/^Also=//p' | tr ' ' '\n'
  } >"$ORDAIN_SAVED/names"
  list_links >"$ORDAIN_SAVED/links"
  find /etc/systemd/system -type d >"$ORDAIN_SAVED/folders"
}

restore_links() {
  tab=$(printf '\t')
  list_links | grep -vxFf "$ORDAIN_SAVED/links" | while IFS=$tab read -r link _; do
    rm -f "$link"
    grep -qxF "${link%/*}" "$ORDAIN_SAVED/folders" || rmdir "${link%/*}" 2>/dev/null || true
  done
  while IFS=$tab read -r link target; do
    [ -L "$link" ] || { mkdir -p "${link%/*}" && ln -s "$target" "$link"; }
  done <"$ORDAIN_SAVED/links"
  systemctl daemon-reload
}

# systemctl ignores a request to disable a masked unit.
disable_unit() {
  [ "$before_masked" = false ] || unmask_unit
  systemctl disable --quiet -- "$unit"
  [ "$before_masked" = false ] || systemctl mask --quiet -- "$unit"
}

unmask_unit() {
  [ ! -L "/run/systemd/system/$unit" ] || systemctl unmask --quiet --runtime -- "$unit"
  systemctl unmask --quiet -- "$unit"
}
