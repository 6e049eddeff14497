# shellcheck shell=sh
# ROOT CHROOT COMMAND...: the first process of new mount, process, host name and IPC namespaces, which end with it.
# Whatever is mounted in the tree, what runs there reaches neither this machine's init nor its kernel's settings.
set -eu
fail() { echo "$*" >&2 && exit 1; }
is_folder() { [ -d "$1" ] && [ ! -L "$1" ]; }
mounts_at() { findmnt -rno TARGET | sed 's/\\x20/ /g' | at=$root/$1/ awk 'index($0 "/", ENVIRON["at"]) == 1'; }
# While the guardian starts a program, its shell has the lock on another descriptor than 9.
is_locked() {
  readlink proc/[0-9]*/fd/* | sed -n 's|/lock$||p' | {
    while read -r state; do [ ! -e "$state/holder" ] || exit 0; done
    exit 1
  }
}
uncover() { while mountpoint -q "$1"; do umount --lazy "$1"; done; }

cd -P -- "$1" 2>/dev/null || fail "$1 is not a folder."
root=$PWD
# shellcheck disable=SC3013
[ ! . -ef / ] || fail "$1 is this machine's own root: use the connection \"local\"."
chroot=$(command -v "$2") || fail "There is no program $2."
setpriv=$(command -v setpriv) || fail 'A chroot needs setpriv, from util-linux.'
shift 2
[ -e bin/sh ] || [ -L bin/sh ] || fail "$root has no /bin/sh."
for folder in proc dev run sys; do
  is_folder "$folder" || fail "$root has no folder /$folder."
done

uncover proc
mount -t proc proc proc
for part in sys sysrq-trigger irq bus; do
  [ ! -e "proc/$part" ] || mount -o bind,ro "proc/$part" "proc/$part"
done
uncover sys
mount -t sysfs -o ro sysfs sys

# A /dev that is mounted there was meant: a boot loader needs its disk.
if ! mountpoint -q dev; then
  mount -t tmpfs -o mode=755 tmpfs dev
  for device in null zero full random urandom tty; do
    true >"dev/$device"
    mount --bind "/dev/$device" "dev/$device"
  done
  mkdir -m 1777 dev/shm dev/pts
  mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
  ln -s pts/ptmx dev/ptmx
  ln -s /proc/self/fd dev/fd
  ln -s fd/0 dev/stdin
  ln -s fd/1 dev/stdout
  ln -s fd/2 dev/stderr
fi

# In a /run that is mounted, or copied from a running host, programs would find an init and talk to it.
if [ -n "$(mounts_at run)" ] || [ -e run/systemd/system ] || [ -e run/openrc/softlevel ]; then
  mount -t tmpfs -o mode=755 tmpfs run
  mkdir -m 1777 run/lock
  resolver=$(readlink etc/resolv.conf) || true
  case ${resolver#..} in
    *..*) ;;
    /run/*) [ ! -r /etc/resolv.conf ] || install -D -m 644 /etc/resolv.conf ".${resolver#..}" ;;
  esac
fi

status=0
HOME=/root USER=root LOGNAME=root PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
  "$setpriv" --bounding-set=-sys_admin,-net_admin,-sys_module,-sys_time,-sys_boot,-sys_rawio,-syslog \
  "$chroot" "$root" "$@" || status=$?

# A guardian that still holds the lock is rolling back. Any other process ends here.
exec </dev/null >/dev/null 2>&1
while is_locked; do sleep 1; done
exit "$status"
