#!/bin/sh
# delay.sh HOST MS: delays every packet to and from a host of the lab $ORDAIN_LAB, until that lab is taken down.
# It uses vde's wirefilter, since not every kernel has netem.
set -eu
run=${ORDAIN_LAB_CACHE:-/var/cache/ordain-lab}/run/$ORDAIN_LAB
link=v${1#h}

if ! command -v wirefilter >/dev/null || ! command -v vde_switch >/dev/null; then
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends vde-switch vde-wirefilter
fi

printf '%s\n' 'tuntap add near mode tap' 'tuntap add far mode tap' 'link add br1 up type bridge' \
  "link set $link master br1" 'link set far master br1 up' 'link set near master br0 up' | ip -n "$ORDAIN_LAB" -b -

# The lab ends what is in its cgroup.
group=$(cat "$run/cgroup")/delay
mkdir "$group"
echo 0 >"$group/cgroup.procs"
exec </dev/null >"$run/delay.log" 2>&1
nsenter --net="/run/netns/$ORDAIN_LAB" vde_switch --daemon --hub --tap far --sock "$run/wire"
# shellcheck disable=SC2016
nsenter --net="/run/netns/$ORDAIN_LAB" setsid -f sh -c 'sleep infinity | wirefilter -v "$1:tap://near" -d "$2"' sh "$run/wire" "$2"
