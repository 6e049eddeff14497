#!/bin/sh
# packages.sh REPOSITORY: builds the small packages that the tests install.
set -eu
repository=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# begin NAME VERSION [CONTROL_LINE...]
begin() {
  name=$1 version=$2 dir=$work/$1_$2
  shift 2
  printf '%s\n' "Package: $name" "Version: $version" 'Architecture: all' 'Maintainer: Lab <lab@localhost>' "$@" \
    'Description: A package for the tests' | put /DEBIAN/control
  echo "$version" | put "/usr/share/$name/version"
}
put() { install -D -m "${2:-644}" /dev/stdin "$dir$1"; }
conffile() { put "$1" && echo "$1" >>"$dir/DEBIAN/conffiles"; }
script() { { printf '#!/bin/sh\nset -e\n' && cat; } | put "/DEBIAN/$1" 755; }
finish() { dpkg-deb --root-owner-group -Zgzip --build "$dir" "$repository/${name}_${version}_all.deb" >/dev/null; }

for release in 1.0 2.0; do
  begin lab-conf "$release"
  echo "release = $release" | conffile /etc/lab-conf/main.conf
  echo "untouched = $release" | conffile /etc/lab-conf/other.conf
  finish
done

begin lab-lib 1.0 && finish
begin lab-app 1.0 'Depends: lab-lib' && finish
begin lab-tool 1.0 'Depends: lab-lib' && finish
begin lab-rival 1.0 'Conflicts: lab-app' && finish
begin lab-provider 1.0 'Provides: lab-virtual, lab-lib' && finish

begin lab-broken 1.0 'Depends: lab-lib'
echo 'echo "lab-broken cannot be configured" >&2; exit 1' | script postinst
finish

# Its configuration lasts as long as /run/lab-slow exists, so that a test can act in the middle of it.
begin lab-slow 1.0
echo ': >/run/lab-slow-began; while [ -e /run/lab-slow ]; do sleep 0.1; done' | script postinst
finish

begin lab-daemon 1.0 'Depends: adduser'
echo 'greeting = stock' | conffile /etc/lab-daemon/daemon.conf
put /lib/systemd/system/lab-daemon.service <<'END'
[Service]
User=lab-daemon
RuntimeDirectory=lab-daemon
ExecStartPre=/bin/cp /etc/lab-daemon/daemon.conf /run/lab-daemon/loaded
ExecStart=/bin/sleep infinity
ExecReload=/bin/cp /etc/lab-daemon/daemon.conf /run/lab-daemon/loaded

[Install]
WantedBy=multi-user.target
END
script postinst <<'END'
adduser --quiet --system --group --home /var/lib/lab-daemon lab-daemon
if deb-systemd-helper --quiet was-enabled lab-daemon.service; then deb-systemd-helper enable lab-daemon.service; fi
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload
  deb-systemd-invoke restart lab-daemon.service || true
fi
END
script prerm <<'END'
if [ "$1" = remove ] && [ -d /run/systemd/system ]; then deb-systemd-invoke stop lab-daemon.service || true; fi
END
script postrm <<'END'
if [ -d /run/systemd/system ]; then systemctl daemon-reload; fi
if [ "$1" = purge ]; then deb-systemd-helper purge lab-daemon.service; rm -rf /etc/lab-daemon; fi
END
finish
