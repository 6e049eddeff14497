#!/bin/sh
# init.sh HOST_FOLDER LAYERS: PID 1 of a host's new namespaces. It assembles the root, enters it and becomes init.
set -eu
host=$1 layers=$2

# /proc is still the controller's, so this is the pid as the controller sees it.
read -r pid _ </proc/self/stat
echo "$pid" >"$host/pid"
read -r init <"$host/init"

mount -t overlay overlay -o "lowerdir=$layers,upperdir=$host/upper,workdir=$host/work" "$host/root"
cd "$host/root"
hostname "$(cat etc/hostname)"
mount -t proc proc proc
mount -o bind,ro proc/sys proc/sys
# Of the kernel's settings, only the network's are the host's own.
mount --bind proc/sys/net proc/sys/net
mount -o remount,bind,rw proc/sys/net
mount -t sysfs -o ro sysfs sys
mount -t cgroup2 cgroup2 sys/fs/cgroup
mount -t tmpfs -o mode=755 tmpfs run
mount -t tmpfs -o mode=755 tmpfs dev
mkdir run/sshd run/old dev/pts
mkdir -m 1777 dev/shm run/lock
cp -a /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty dev/
mount -t devpts -o newinstance,ptmxmode=666,gid=5 devpts dev/pts
ln -s pts/ptmx dev/ptmx
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin
ln -s fd/1 dev/stdout
ln -s fd/2 dev/stderr

case $init in
  sshd) set -- /usr/sbin/sshd -De ;;
  busybox) set -- /usr/bin/init ;;
  *) set -- /lib/systemd/systemd ;;
esac
# The controller's setpriv, as BusyBox's cannot do this.
# shellcheck disable=SC2016
exec setpriv --bounding-set=-sys_module,-sys_time,-sys_rawio,-mknod,-syslog sh -ec '
  pivot_root . run/old
  hash -r
  umount -l /run/old
  rmdir /run/old
  exec env -i container=lab "$@"' sh "$@"
