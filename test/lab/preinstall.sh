#!/bin/sh
# preinstall.sh LAYERS LAYER PACKAGE...: makes LAYER/upper, which adds the packages to LAYERS from the offline
# repository. Their services start when a host boots, not here. Run it in namespaces of its own.
set -eu
layers=$1 layer=$2 tree=$2/tree
shift 2

mkdir -p "$layer/upper" "$layer/work" "$tree"
mount -t overlay overlay -o "lowerdir=$layers,upperdir=$layer/upper,workdir=$layer/work" "$tree"
hostname localhost
mount -t proc -o ro proc "$tree/proc"
mount -t tmpfs -o mode=755 tmpfs "$tree/run"
mount -t tmpfs -o mode=755 tmpfs "$tree/dev"
mkdir -m 1777 "$tree/dev/shm" "$tree/run/lock"
cp -a /dev/null /dev/zero /dev/random /dev/urandom "$tree/dev/"
ln -s /proc/self/fd "$tree/dev/fd"

printf '#!/bin/sh\nexit 101\n' >"$tree/usr/sbin/policy-rc.d"
chmod 755 "$tree/usr/sbin/policy-rc.d"
chroot "$tree" env -i PATH=/usr/sbin:/usr/bin LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive \
  apt-get install -qy --no-install-recommends -o Dpkg::Use-Pty=0 -o Dpkg::Options::=--force-unsafe-io "$@" </dev/null
rm "$tree/usr/sbin/policy-rc.d"

# Timers would fire in the middle of a test.
find "$layer/upper" -path '*/lib/systemd/system/*.timer' -type f -printf '%f\n' |
  xargs -r systemctl -q --root="$tree" mask
umount -R "$tree"
rm -rf "$tree" "$layer/work"
