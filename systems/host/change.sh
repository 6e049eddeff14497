# shellcheck shell=sh disable=SC2154,SC2016
# The files are written directly, with systemd too: its tools need a bus, which an undo after a crash may not have.

# systemd's services for these settings remember what they have read, for as long as they run.
tell() {
  [ -d /run/systemd/system ] || return 0
  systemctl try-restart "systemd-$1.service" 2>/dev/null || true
  # The services that it starts from now on get the new LANG.
  [ "$1" != localed ] || systemctl daemon-reload
}

set_name() {
  [ "$(uname -n)" != "$1" ] || return 0
  if command -v hostname >/dev/null && hostname -- "$1" 2>/dev/null; then return 0; fi
  # That program may be missing, and refuses names that the kernel takes.
  printf '%s\n' "$1" >/proc/sys/kernel/hostname
}

save_name() {
  rewrite /etc/hostname '
    !done && !/^[ \t]*(#|$)/ { $0 = ENVIRON["value"]; done = 1 }
    { print }
    END { if (!done) print ENVIRON["value"] }' "$name"
}

drop_if_empty() { [ -s "$1" ] || [ -L "$1" ] || rm -f "$1"; }

clear_name() {
  rewrite /etc/hostname '/^[ \t]*(#|$)/'
  drop_if_empty /etc/hostname
}

set_timezone() {
  [ "$(dd if="$zone_file" bs=4 count=1 2>/dev/null)" = TZif ] || { echo "$zone_file is not a time zone." && return 1; }
  # By a rename, so that no program finds the host without a zone.
  ln -s "$zone_file" "/etc/localtime.$ORDAIN_STEP"
  mv -f "/etc/localtime.$ORDAIN_STEP" /etc/localtime
  [ ! -f /etc/timezone ] || printf '%s\n' "$zone" >/etc/timezone
}

# Debian's file and systemd's, where the host has them. A host that has neither gets its family's.
set_language() {
  own=/etc/locale.conf
  [ ! -e /etc/debian_version ] || own=/etc/default/locale
  for path in /etc/default/locale /etc/locale.conf; do
    [ -e "$path" ] || [ "$path" = "$own" ] || continue
    rewrite "$path" '
      match($0, /^[ \t]*(export[ \t]+)?LANG=/) {
        head = substr($0, 1, RLENGTH)
        quote = substr($0, RLENGTH + 1, 1)
        if (quote != "\"" && quote != "\047") quote = ""
        $0 = head quote ENVIRON["value"] quote
        done = 1
      }
      { print }
      END { if (!done) print "LANG=" ENVIRON["value"] }' "$1"
    ! grep -Eq '^[[:space:]]*(export[[:space:]]+)?LC_ALL=.' "$path" || echo "ordain-note: LC_ALL in $path overrides the locale"
  done
}

clear_language() {
  for path in /etc/default/locale /etc/locale.conf; do
    [ -e "$path" ] || continue
    rewrite "$path" '!/^[ \t]*(export[ \t]+)?LANG=/'
    drop_if_empty "$path"
  done
}
