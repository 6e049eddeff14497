# shellcheck shell=sh
# Runs on every host in every run: few processes, and nothing that asks the network, DNS included.
export LC_ALL=C

system=$(uname -snrm)
printf '%s\n' '== uname' "$system" '== id' "${ordain_identity:-$(id)}" '== login' "home=${HOME-}" "shell=${SHELL-}"

echo '== programs'
for program in apt-get dnf yum zypper apk pacman emerge xbps-install pkg brew; do
  if command -v "$program" >/dev/null; then echo "$program"; fi
done
echo '== accounts'
if command -v useradd >/dev/null; then echo shadow; elif command -v busybox >/dev/null; then echo busybox; fi
echo '== present'
if command -v lsb_release >/dev/null; then echo lsb_release; fi
for path in /.dockerenv /run/.containerenv /proc/vz /proc/lve /proc/bc /proc/xen /dev/kvm; do
  if [ -e "$path" ]; then echo "$path"; fi
done
echo '== date'
date '+%s %Y %m %d %H %M %S %w %W %A %z %Z %N' || true
echo '== localtime'
zone=
[ ! -r /etc/timezone ] || read -r zone </etc/timezone || true
# shellcheck disable=SC3013
if [ -n "$zone" ] && [ /etc/localtime -ef "/usr/share/zoneinfo/$zone" ]; then
  echo "$zone"
elif [ -L /etc/localtime ]; then
  readlink /etc/localtime || true
elif [ -f /etc/localtime ]; then
  if cmp -s /etc/localtime "/usr/share/zoneinfo/$zone"; then echo "$zone"; else echo /etc/localtime; fi
fi
if [ -n "${list_locales-}" ]; then
  echo '== locales'
  locale -a 2>/dev/null || echo C
fi
printf '== image\n%s\n== init\n' "${ORDAIN_IMAGE-}"
if [ -n "${ORDAIN_IMAGE-}" ]; then
  # The one that the image will boot with.
  case $(readlink /sbin/init || true) in
    *systemd) echo systemd ;;
    *)
      if [ -x /sbin/openrc ]; then
        echo openrc
      elif [ -x /lib/systemd/systemd ] && [ ! -e /sbin/init ]; then
        echo systemd
      elif [ -d /etc/init.d ]; then
        echo sysvinit
      fi
      ;;
  esac
elif [ -d /run/systemd/system ]; then
  echo systemd
elif [ -e /run/openrc/softlevel ]; then
  echo openrc
elif [ -d /etc/init.d ]; then
  echo sysvinit
fi

name=${system#* }
name=${name%% *}
dmi=/sys/devices/virtual/dmi/id
awk -v name="${name%%.*}" '
  function wanted(file) {
    if (file == "/etc/hosts") return index($0, name)
    if (file == "/proc/meminfo") return /^(Mem|Swap|Buffers|Cached)/
    if (file == "/proc/stat") return /^cpu[0-9]/
    if (file == "/proc/cpuinfo") return /^(physical id|cpu cores|model name.*QEMU Virtual CPU)/ && !seen[$0]++
    if (file == "/proc/self/status") return /^Cpus_allowed_list/
    if (file == "/proc/modules") return /^(kvm|vboxdrv|virtio) /
    if (file == "/proc/mounts") return ($1 ~ /^[\/\\]/ || index($1, ":/")) && $3 != "none"
    if (file == "/proc/net/route") return $8 == "00000000"
    if (file == "/proc/net/ipv6_route") return $2 == "00" && $10 != "lo"
    return 1
  }
  function show(file, left) {
    print "== " file
    # A router may have a million routes.
    left = file ~ /route$|mounts$/ ? 10000 : 200000
    while (left-- > 0 && (getline <file) > 0) if (wanted(file)) print
    close(file)
  }
  BEGIN {
    # Only these: the rest of the environment may hold secrets.
    print "== env"
    count = split("HOME PATH USER LOGNAME SHELL LANG TZ TMPDIR XDG_RUNTIME_DIR SUDO_USER SUDO_UID SUDO_GID", list)
    for (i = 1; i <= count; i++) if (list[i] in ENVIRON && ENVIRON[list[i]] !~ /\n/) print list[i] "=" ENVIRON[list[i]]

    count = split("address mtu operstate type flags uevent", list)
    for (i = 1; i < ARGC; i++) {
      if (split(ARGV[i], path, "/") != 6 || path[4] != "net") show(ARGV[i])
      else if (path[5] !~ /^(veth|cali|[*]$)/ && devices++ < 512) {
        print "== devices\n" path[5]
        for (j = 1; j <= count; j++) show("/sys/class/net/" path[5] "/" list[j])
      }
    }
  }' /etc/os-release /etc/debian_version /etc/lsb-release /etc/hosts /etc/resolv.conf \
  /etc/hostname /etc/default/locale /etc/locale.conf \
  /var/lib/dbus/machine-id /etc/machine-id /proc/meminfo /proc/stat /proc/cpuinfo /proc/self/status /proc/mounts \
  /proc/net/route /proc/net/ipv6_route /proc/sys/kernel/version /proc/sys/crypto/fips_enabled /sys/fs/selinux/enforce \
  /sys/class/net/*/mtu /run/systemd/container /proc/1/cgroup /proc/modules /proc/xen/capabilities \
  "$dmi/product_name" "$dmi/product_family" "$dmi/sys_vendor" "$dmi/bios_vendor" 2>/dev/null || true

echo '== addresses'
ip -o address 2>/dev/null || true
if [ ! -r /proc/stat ]; then
  echo '== sysctl'
  # On macOS, hw.physmem stops at 2 GiB.
  { sysctl -n hw.ncpu && { sysctl -n hw.memsize || sysctl -n hw.physmem; }; } 2>/dev/null || true
  if version=$(sw_vers -productVersion 2>/dev/null); then printf '== /etc/os-release\nVERSION_ID=%s\n' "$version"; fi
fi
