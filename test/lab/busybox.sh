#!/bin/sh
# busybox.sh LAYERS TREE: makes TREE, a host with BusyBox, dropbear and the libraries that dropbear loads, from LAYERS,
# which have those two installed. Run it in a mount namespace of its own.
set -eu
layers=$1 tree=$2 debian=$2/debian

mkdir -p "$debian"
mount -t overlay overlay -o "lowerdir=$layers" "$debian"
cd "$tree"
mkdir -p usr/bin usr/sbin usr/lib usr/lib64 etc/dropbear etc/skel home proc sys dev run srv var/log var/lib
mkdir -m 1777 tmp
mkdir -m 700 root
for folder in bin sbin lib lib64; do ln -s "usr/$folder" "$folder"; done

cp "$debian/usr/bin/busybox" usr/bin/
for applet in $(usr/bin/busybox --list); do [ "$applet" = busybox ] || ln -s busybox "usr/bin/$applet"; done
cp "$debian/usr/sbin/dropbear" usr/sbin/
for library in $(chroot "$debian" /usr/bin/ldd /usr/sbin/dropbear | grep -o '/[^ ]*'); do
  mkdir -p ".${library%/*}"
  chroot "$debian" cat "$library" >".$library"
  chmod 755 ".$library"
done

mount -t tmpfs tmpfs "$debian/run"
chroot "$debian" dropbearconvert openssh dropbear /etc/ssh/ssh_host_ed25519_key /run/key
cp "$debian/run/key" etc/dropbear/dropbear_ed25519_host_key
cp -a "$debian/root/.ssh" root/
echo '::respawn:/usr/sbin/dropbear -F -E -s -r /etc/dropbear/dropbear_ed25519_host_key' >etc/inittab
printf '%s\n' 'root:x:0:0:root:/root:/bin/sh' 'nobody:x:65534:65534:nobody:/:/bin/false' >etc/passwd
printf '%s\n' 'root:x:0:' 'wheel:x:10:root' 'users:x:100:' 'nogroup:x:65534:' >etc/group
printf '%s\n' 'root:*:19000:0:::::' 'nobody:*:19000:0:::::' >etc/shadow
chmod 600 etc/shadow
echo /bin/sh >etc/shells
echo 'umask 022' >etc/skel/.profile
umount -R "$debian"
rmdir "$debian"
