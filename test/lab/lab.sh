#!/bin/sh
# Disposable Debian hosts: one shared tree, and an overlay and namespaces for each. They have no route out.
#   check                   say why the lab cannot run here, if it cannot
#   build                   make the tree, unless it is cached; print its layers
#   up N [KIND]             start h1..hN (N <= 250), and wait for SSH. KIND is PID 1: systemd, sshd or busybox
#   ctl COMMAND...          run COMMAND on the hosts' network
#   ssh HOST [COMMAND...]   log in as root
#   enter HOST COMMAND...   run COMMAND in HOST without SSH
#   crash HOST              kill every process of HOST;  boot HOST  starts it again on the same disk
#   replace HOST            put a fresh host in HOST's place
#   link HOST up|down       restore or cut HOST's link
#   down                    stop and delete every host
# ORDAIN_LAB names the lab, so that several run side by side. ORDAIN_LAB_CACHE holds the tree.
# ORDAIN_LAB_DISK, such as 64m, gives each host a disk of that size in memory, which a test can fill.
# ORDAIN_LAB_PACKAGES, such as "git make", are installed on every host from the start, in a cached layer.
# ORDAIN_LAB_LAYERS, folders with colons between them, are laid over the tree, the first on top.
set -eu
self=$(realpath "$0")
here=${self%/*}
lab=${ORDAIN_LAB:-ordain-lab}
cache=${ORDAIN_LAB_CACHE:-/var/cache/ordain-lab}
run=$cache/run/$lab
net=10.77.0

fail() { echo "$*" >&2 && exit 1; }
digest() { cat "$@" | sha256sum | cut -c1-12; }
cgroup() { echo "$(findmnt -nft cgroup2 -o TARGET)$(sed -n 's/^0:://p' /proc/self/cgroup)/$lab"; }

check() {
  [ "$(id -u)" = 0 ] || fail 'it needs root'
  grep -qx ID=debian /etc/os-release || fail 'it needs Debian'
  for tool in debootstrap dpkg-scanpackages ip ssh unshare nsenter flock systemctl; do
    command -v "$tool" >/dev/null || fail "it needs $tool"
  done
  findmnt -nft cgroup2 >/dev/null || fail 'it needs cgroup2'
  unshare --mount --net --pid --fork true 2>/dev/null || fail 'it needs the right to make namespaces'
}

build() {
  base=$cache/base-$(digest "$here/base.sh" /etc/os-release)
  layer=$cache/layer-$(digest "$here/base.sh" /etc/os-release "$here/furnish.sh" "$here/packages.sh")
  mkdir -p "$cache/downloads"
  [ -d "$layer" ] || (
    flock 9
    rm -rf --one-file-system "$base.new" "$layer.new"
    [ -d "$base" ] || { "$here/base.sh" "$base.new" "$cache/downloads" && mv "$base.new" "$base"; } || exit
    [ -d "$layer" ] || { unshare --mount "$here/furnish.sh" "$base" "$layer.new" && mv "$layer.new" "$layer"; }
  ) 9>"$cache/lock" >&2
  layers=$layer/upper:$base
  if [ "${1:-}" = busybox ]; then strip_to_busybox; elif [ -n "${ORDAIN_LAB_PACKAGES:-}" ]; then preinstall; fi
  echo "${ORDAIN_LAB_LAYERS:+$ORDAIN_LAB_LAYERS:}$layers"
}

# One more layer for each set of packages, with a lock of its own so that other labs do not wait for it.
preinstall() {
  packages=$(echo "$ORDAIN_LAB_PACKAGES" | xargs -n1 | LC_ALL=C sort -u)
  extra=$layer-with-$(echo "$packages" | digest - "$here/preinstall.sh")
  [ -d "$extra" ] || (
    flock 9
    [ ! -d "$extra" ] || exit 0
    rm -rf --one-file-system "$extra.new"
    # shellcheck disable=SC2086
    unshare --mount --net --uts --ipc --pid --fork "$here/preinstall.sh" "$layers" "$extra.new" $packages &&
      mv "$extra.new" "$extra"
  ) 9>"$extra.lock" >&2
  layers=$extra/upper:$layers
}

# A tree of its own, in place of Debian's.
strip_to_busybox() {
  ORDAIN_LAB_PACKAGES='busybox-static dropbear-bin'
  preinstall
  bare=$extra-bare-$(digest "$here/busybox.sh")
  [ -d "$bare" ] || (
    flock 9
    [ ! -d "$bare" ] || exit 0
    rm -rf --one-file-system "$bare.new"
    unshare --mount "$here/busybox.sh" "$layers" "$bare.new/tree" && mv "$bare.new" "$bare"
  ) 9>"$extra.lock" >&2
  layers=$bare/tree
}

# The bridge lives in the controller's own network namespace.
make_network() {
  mkdir -p "$run"
  build "$1" >"$run/layers"
  cgroup >"$run/cgroup"
  ip netns add "$lab"
  printf '%s\n' 'link set lo up' 'link add br0 address 02:00:00:00:00:fe type bridge' \
    "addr add $net.254/24 dev br0" 'link set br0 up' | ip -n "$lab" -b -
  for number in $(seq 250); do printf 'Host h%s\n  HostName %s\n' "$number" "$net.$number"; done >"$run/ssh_config"
  printf '%s\n' 'Host *' '  User root' "  IdentityFile $layer/id" '  IdentitiesOnly yes' \
    "  UserKnownHostsFile $layer/known_hosts" '  BatchMode yes' >>"$run/ssh_config"
}

make_host() {
  [ -z "${ORDAIN_LAB_DISK:-}" ] || mount --mkdir -t tmpfs -o "size=$ORDAIN_LAB_DISK" disk "$run/$1"
  mkdir -p "$run/$1/upper/etc" "$run/$1/work" "$run/$1/root"
  echo "$2" >"$run/$1/init"
  echo "$1" >"$run/$1/upper/etc/hostname"
  echo "127.0.0.1 localhost $1" >"$run/$1/upper/etc/hosts"
}

# Each boot gets a new network stack, as a real one does: no firewall rule or connection survives it.
start() {
  number=${1#h}
  group=$(cat "$run/cgroup")/$1
  mkdir -p "$group"
  ip netns add "$lab-$1"
  ip -n "$lab" link add "v$number" master br0 up type veth \
    peer eth0 address "$(printf '02:00:00:00:01:%02x' "$number")" netns "$lab-$1"
  printf '%s\n' 'link set lo up' "addr add $net.$number/24 dev eth0" 'link set eth0 up' | ip -n "$lab-$1" -b -
  # The cgroup is joined first, since the cgroup namespace is rooted wherever its maker is.
  (
    echo 0 >"$group/cgroup.procs"
    exec setsid -f nsenter --net="/run/netns/$lab-$1" unshare --fork --mount --pid --uts --ipc --cgroup \
      "$here/init.sh" "$run/$1" "$(cat "$run/layers")"
  ) </dev/null >"$run/$1/log" 2>&1
}

await() {
  deadline=$(($(date +%s) + 120))
  until ctl ssh -F "$run/ssh_config" -o KexAlgorithms=curve25519-sha256 "$1" \
    '[ ! -d /run/systemd/system ] || systemctl is-system-running --wait || true' </dev/null >/dev/null 2>&1; do
    [ "$(date +%s)" -lt "$deadline" ] || fail "$1 did not come up: $(cat "$run/$1/log")"
    sleep 0.2
  done
}

up() {
  [ -e "/run/netns/$lab" ] || make_network "${2:-}"
  for host in $(seq -f h%g "$1"); do
    [ -d "$run/$host" ] || { make_host "$host" "${2:-systemd}" && start "$host"; }
  done
  for host in $(seq -f h%g "$1"); do await "$host"; done
}

# The cgroup holds the hosts' processes and no others.
empty_cgroup() {
  [ -d "$1" ] || return 0
  echo 1 >"$1/cgroup.kill"
  while grep -q 'populated 1' "$1/cgroup.events"; do sleep 0.05; done
  find "$1" -depth -type d -delete
}

crash() {
  empty_cgroup "$(cat "$run/cgroup")/$1"
  [ -e "/run/netns/$lab-$1" ] || return 0
  ip -n "$lab" link del "v${1#h}"
  ip netns del "$lab-$1"
}

boot() { start "$1" && await "$1"; }

drop_disk() {
  ! mountpoint -q "$run/$1" || umount --lazy "$run/$1"
  rm -rf --one-file-system "${run:?}/$1"
}

replace() {
  init=$(cat "$run/$1/init")
  crash "$1"
  drop_disk "$1"
  make_host "$1" "$init"
  boot "$1"
}

link() { ip -n "$lab" link set "v${1#h}" "$2"; }
ctl() { nsenter --net="/run/netns/$lab" "$@"; }

enter() {
  pid=$(cat "$run/$1/pid")
  shift
  exec nsenter --target "$pid" --all env -i HOME=/root PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin "$@"
}

down() {
  [ ! -s "$run/cgroup" ] || empty_cgroup "$(cat "$run/cgroup")"
  for name in "$run"/h* ""; do
    [ ! -d "$name" ] || drop_disk "${name##*/}"
    name=$lab${name:+-${name##*/}}
    [ ! -e "/run/netns/$name" ] || ip netns del "$name"
  done
  rm -rf --one-file-system "$run"
}

case ${1:-} in
  check | build | up | enter | crash | boot | replace | link | down) "$@" ;;
  ctl) shift && exec nsenter --net="/run/netns/$lab" "$@" ;;
  ssh) shift && ctl ssh -F "$run/ssh_config" "$@" ;;
  *) sed -n '2,16s/^# //p' "$self" >&2 && exit 2 ;;
esac
