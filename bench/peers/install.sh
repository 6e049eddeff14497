#!/bin/sh
# Installs Debian's Ansible, Mitogen, BundleWrap, Puppet and CFEngine into a layer for lab hosts, unless it is cached,
# and prints the layer. Nothing is installed on this machine, and the tests' hosts do not get the layer.
set -eu
self=$(realpath "$0")
lab=${self%/bench/*}/test/lab
# BundleWrap needs `file` on a host to change a file there.
PEERS='ansible ansible-mitogen bundlewrap file python3-apt puppet-agent puppet-module-puppetlabs-stdlib cfengine3'

layers=$("$lab/lab.sh" build)
peers=${layers%%/upper:*}-peers-$(sha256sum <"$self" | cut -c1-12)

install_peers() {
  pool=$peers.new/downloads/var/cache/peers
  rm -rf --one-file-system "$peers.new"
  mkdir -p "$pool/partial"
  # shellcheck disable=SC1091,SC2086
  apt-get install -qq -y --download-only --no-install-recommends -t "$(. /etc/os-release && echo "$VERSION_CODENAME")" \
    -o Dir::Cache::pkgcache= -o APT::Sandbox::User=root -o Dir::Cache::archives="$pool" \
    -o Dir::State::status="${layers##*:}/var/lib/dpkg/status" $PEERS
  set --
  for package in "$pool"/*.deb; do set -- "$@" "/var/cache/peers/${package##*/}"; done
  unshare --mount --net --uts --ipc --pid --fork "$lab/preinstall.sh" "$peers.new/downloads:$layers" "$peers.new" \
    -qq "$@"
  # The agents run when the benchmark runs them, and never as daemons.
  systemctl -q --root="$peers.new/upper" mask puppet.service cfengine3.service cf-execd.service cf-monitord.service \
    cf-serverd.service
  rm -rf "$peers.new/downloads"
  mv "$peers.new" "$peers"
}

[ -d "$peers" ] || install_peers >&2
echo "$peers/upper"
