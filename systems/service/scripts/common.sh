# shellcheck shell=sh disable=SC2154
# What init scripts have in common. A manager adds:
# ask, status_of, is_up, links_of, begin, end, followers, reread, add_to_boot and take_from_boot.

# Runs a program as init would: a daemon must not inherit this run's variables, session or ignored signals.
apart() {
  set -- PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$@"
  if env --default-signal true 2>/dev/null; then set -- --default-signal "$@"; fi
  if command -v setsid >/dev/null; then setsid env -i "$@"; else env -i "$@"; fi
}

# Prints what the script $1 can do, and its runlevels. It is read, not tried: one that ignores its argument would start.
read_script() {
  awk 'function handles(verb) {
      if (match($0, "(^|[ \t|(\"\047])" verb "[\"\047]?[ \t]*([|)]|[(][)])")) return 1
      return match($0, "[ \t]==? [\"\047]?" verb)
    }
    NR == 1 && /openrc-run|runscript/ { native = status = 1 }
    /^# Default-Start:/ { levels = $0; sub(/^[^:]*:/, "", levels) }
    NR > 1 && /^[ \t]*#/ { next }
    /init-d-script/ { shared = status = 1 }
    /do_reload|RELOAD_SIGNAL=/ { hook = 1 }
    handles("status") { status = 1 }
    handles("reload") { reload = 1 }
    END {
      if (shared && hook) reload = 1
      printf "native=%d\nstatus=%d\nreload=%d\nlevels=%s\n", native, status, reload, levels
    }' "/etc/init.d/$1"
}

existing() { for path in "$@"; do if [ -L "$path" ]; then echo "$path"; fi; done; }

rc_links() { existing /etc/rc[0-6S].d/[SK][0-9][0-9]"$1"; }
