#!/bin/sh
# furnish.sh BASE LAYER: makes LAYER/upper, which turns the base tree into a host: keys, users and an
# offline repository. Run it in a mount namespace of its own.
set -eu
base=$1 layer=$2 tree=$2/tree
here=$(dirname "$0")

mkdir -p "$layer/upper" "$layer/work" "$tree"
mount -t overlay overlay -o "lowerdir=$base,upperdir=$layer/upper,workdir=$layer/work" "$tree"

# This machine's apt downloads, resolving against the tree's package database.
# shellcheck disable=SC1091
suite=$(. /etc/os-release && echo "$VERSION_CODENAME")
download() {
  apt-get install -qy --download-only --no-install-recommends -t "$suite" -o Dir::Cache::pkgcache= \
    -o APT::Sandbox::User=root -o Dir::State::status="$tree/var/lib/dpkg/status" -o Dir::Cache::archives="$pool" "$@"
}
# The bulk is behind a link, so that fingerprints skip it and a test moves the repository away cheaply.
pool=$tree/var/cache/lab-pool
mkdir -p "$pool/partial" "$tree/srv/repo"
ln -s ../../var/cache/lab-pool "$tree/srv/repo/pool"
download nginx tree jq bc cron busybox git unzip zip xz-utils bzip2 zstd make postgresql apache2 haproxy \
  slapd ldap-utils libnss-ldapd dnf rpm createrepo-c gnupg dropbear-bin locales tzdata debconf-utils \
  ca-certificates openssl insserv initscripts sysv-rc
# These conflict with some of the above.
download busybox-static openrc
rm -rf "$pool/partial" "$pool/lock"
"$here/packages.sh" "$tree/srv/repo"
(cd "$tree/srv/repo" && dpkg-scanpackages --multiversion . >Packages)
echo 'deb [trusted=yes] file:/srv/repo ./' >"$tree/etc/apt/sources.list"
chroot "$tree" apt-get -q update

# Timers would fire in the middle of a test, and the kernel is shared with the controller.
systemctl -q --root="$tree" mask apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer e2scrub_all.timer \
  fstrim.timer systemd-tmpfiles-clean.timer systemd-sysctl.service systemd-binfmt.service \
  systemd-modules-load.service systemd-pstore.service e2scrub_reap.service console-getty.service
: >"$tree/etc/machine-id"
: >"$tree/etc/resolv.conf"

ssh-keygen -qt ed25519 -N '' -C lab -f "$layer/id"
echo "* $(cat "$tree/etc/ssh/ssh_host_ed25519_key.pub")" >"$layer/known_hosts"
install -D -m 600 "$layer/id.pub" "$tree/root/.ssh/authorized_keys"
chroot "$tree" sh -eu <<'END'
for user in deploy careful plain; do
  useradd --create-home --shell /bin/bash --password '*' "$user"
  install -d -m 700 -o "$user" -g "$user" "/home/$user/.ssh"
  install -m 600 -o "$user" -g "$user" /root/.ssh/authorized_keys "/home/$user/.ssh"
done
echo 'careful:lab-sudo-password' | chpasswd
printf '%s\n' 'deploy ALL=(ALL:ALL) NOPASSWD: ALL' 'careful ALL=(ALL:ALL) ALL' >/etc/sudoers.d/lab
chmod 440 /etc/sudoers.d/lab
END
umount "$tree"
rm -rf "$tree" "$layer/work"
