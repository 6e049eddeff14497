#!/bin/sh
# base.sh TREE DOWNLOADS: a minimal Debian, of this machine's release and from its mirror. No Python, no Node.
set -eu
tree=$1 downloads=$2

# shellcheck disable=SC1091
suite=$(. /etc/os-release && echo "$VERSION_CODENAME")
# shellcheck disable=SC2016
mirror=$(apt-get indextargets --format '$(REPO_URI)' "Release: $suite" | sed -n 1p)
[ -n "$mirror" ] || { echo "apt knows no mirror for $suite: run apt-get update" >&2; exit 1; }

# debootstrap mounts /proc in the tree; a mount namespace of its own keeps that from outliving it.
unshare --mount debootstrap --variant=minbase --cache-dir="$downloads" \
  --include=systemd,systemd-sysv,dbus,openssh-server,sudo,procps,iproute2,acl,attr,curl,nftables \
  "$suite" "$tree" "$mirror"
rm -rf "$tree"/var/cache/apt/archives/*.deb "$tree"/var/lib/apt/lists/*_*
