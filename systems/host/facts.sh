# shellcheck shell=sh
# Runs on every host in every run: few processes, and nothing that asks the network, DNS included.
PATH=$PATH:/usr/sbin:/sbin
export LC_ALL=C

system=$(uname -snrm)
printf '== uname\n%s\n== id\n' "$system"
id
printf '== login\n%s\n%s\n' "home=${HOME-}" "shell=${SHELL-}"

echo '== programs'
for program in apt-get dnf yum zypper apk pacman emerge xbps-install pkg brew; do
  if command -v "$program" >/dev/null; then echo "$program"; fi
done
echo '== init'
if [ -d /run/systemd/system ]; then
  echo systemd
elif [ -d /run/openrc ]; then
  echo openrc
elif [ -d /etc/init.d ]; then
  echo sysvinit
fi

name=${system#* }
name=${name%% *}
set --
for file in /etc/os-release /etc/debian_version /etc/hosts /etc/resolv.conf /proc/meminfo /proc/stat /proc/cpuinfo \
  /proc/net/route /proc/sys/kernel/version /proc/sys/crypto/fips_enabled /sys/fs/selinux/enforce \
  /sys/class/net/*/address /sys/class/net/*/mtu; do
  case $file in */veth* | */cali*) continue ;; esac
  if [ -r "$file" ]; then set -- "$@" "$file"; fi
done
[ $# = 0 ] || awk -v name="${name%%.*}" '
  FNR == 1 { print "== " FILENAME }
  FILENAME == "/etc/hosts" && !index($0, name) { next }
  FILENAME == "/proc/meminfo" && !/Total:/ { next }
  FILENAME == "/proc/stat" && !/^cpu[0-9]/ { next }
  FILENAME == "/proc/cpuinfo" && !/^(physical id|cpu cores)/ { next }
  FILENAME == "/proc/net/route" && $8 != "00000000" { next }
  { print }' "$@" 2>/dev/null || true

echo '== addresses'
ip -o address 2>/dev/null || true
if [ ! -r /proc/stat ]; then
  echo '== sysctl'
  sysctl -n hw.ncpu hw.physmem 2>/dev/null || true
fi
