#!/bin/sh
# Runs on a lab host, and prints a tar.gz of signed repositories: deb/ and rpm/, and their keys in keys/.
# vendor's key signs both. The stranger's signs nothing.
set -eu
work=$(mktemp -d)
mirror=$work/mirror
export GNUPGHOME="$work/gnupg"
mkdir -m 700 "$GNUPGHOME"
mkdir -p "$mirror/keys" "$mirror/rpm" "$mirror/deb/pool" "$mirror/deb/dists/stable/main/binary-all"
exec 3>&1 >&2

for owner in vendor stranger; do
  gpg -q --batch --passphrase '' --quick-generate-key "$owner@localhost" rsa2048 sign never
  gpg -a --export "$owner@localhost" >"$mirror/keys/$owner.asc"
  gpg --export "$owner@localhost" >"$mirror/keys/$owner.gpg"
  gpg --with-colons --list-keys "$owner@localhost" | awk -F: '$1 == "fpr" { print $10 }' >"$mirror/keys/$owner.fingerprint"
done

# deb NAME VERSION: builds what is in $work/NAME.
deb() {
  mkdir -p "$work/$1/DEBIAN"
  printf '%s\n' "Package: $1" "Version: $2" 'Architecture: all' 'Maintainer: Lab <lab@localhost>' \
    'Description: A package for the tests' >"$work/$1/DEBIAN/control"
  dpkg-deb -Znone --build "$work/$1" "$mirror/deb/pool/$1.deb" >/dev/null
  cat "$work/$1/DEBIAN/control"
  printf 'Filename: pool/%s.deb\nSize: %s\nSHA256: %s\n\n' "$1" "$(wc -c <"$mirror/deb/pool/$1.deb")" \
    "$(sha256sum <"$mirror/deb/pool/$1.deb" | cut -c1-64)"
}

# It writes its answers to /etc/lab-asks, and then clears the password, as real packages do.
mkdir -p "$work/lab-asks/DEBIAN"
printf 'Template: lab-asks/%s\nType: %s\nDefault: %s\nDescription: A question\n\n' \
  greeting string stock loud boolean false password password '' >"$work/lab-asks/DEBIAN/templates"
cat >"$work/lab-asks/DEBIAN/postinst" <<'END'
#!/bin/sh -e
. /usr/share/debconf/confmodule
for question in greeting loud password; do db_get "lab-asks/$question" && printf '%s\n' "$RET"; done >/etc/lab-asks
db_set lab-asks/password ''
END
cat >"$work/lab-asks/DEBIAN/postrm" <<'END'
#!/bin/sh -e
rm -f /etc/lab-asks
if [ "$1" = purge ]; then . /usr/share/debconf/confmodule && db_purge; fi
END
chmod 755 "$work"/lab-asks/DEBIAN/post*

index=main/binary-all/Packages
{
  for name in lab-signed lab-asks $(seq -f lab-many-%g 50); do deb "$name" 1.0; done
  deb lab-conf 3.0
} >"$mirror/deb/dists/stable/$index"
(
  cd "$mirror/deb/dists/stable"
  printf '%s\n' 'Suite: stable' 'Components: main' "Architectures: all $(dpkg --print-architecture)" "Date: $(date -Ru)" \
    SHA256: " $(sha256sum <"$index" | cut -c1-64) $(wc -c <"$index") $index" |
    gpg -u vendor@localhost --clearsign >InRelease
)

# package NAME [HEADER_LINE...]: a subpackage, with one file. What follows it in the spec adds to its files.
package() {
  name=$1
  shift
  printf '%s\n' "%package -n $name" 'Summary: A package for the tests' "$@" "%description -n $name" "%files -n $name" \
    "/usr/share/$name"
}

# rpms VERSION: builds the subpackages on its input.
rpms() {
  cat >"$work/packages"
  cat - "$work/packages" >"$work/lab.spec" <<END
Name: lab
Version: $1
Release: 1
Summary: Packages for the tests
License: MIT
BuildArch: noarch
%description
%install
cd %{buildroot}
for name in $(sed -n 's/^%package -n //p' "$work/packages" | xargs); do
  mkdir -p usr/share/\$name && echo $1 >usr/share/\$name/version
done
ln -s version usr/share/lab-conf/since-$1
mkdir -p etc/lab-conf usr/lib/systemd/system
echo 'release = $1' >etc/lab-conf/main.conf
echo 'untouched = $1' >etc/lab-conf/other.conf
printf '[Service]\nExecStart=/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n' >usr/lib/systemd/system/lab-daemon.service
END
  rpmbuild --quiet -bb -D "_topdir $work/build" -D "_rpmdir $mirror/rpm" -D '_unpackaged_files_terminate_build 0' \
    -D '__os_install_post %{nil}' "$work/lab.spec" 2>"$work/log" || { cat "$work/log" && exit 1; }
}

conf() {
  package lab-conf "$@"
  printf '%s\n' '%dir /etc/lab-conf' '%config(noreplace) /etc/lab-conf/main.conf' '%config /etc/lab-conf/other.conf'
}

{
  conf
  package lab-lib
  package lab-app 'Requires: lab-lib'
  package lab-tool 'Requires: lab-lib'
  package lab-rival 'Conflicts: lab-app'
  package lab-heir 'Obsoletes: lab-old < 2'
  package lab-old
  package lab-provider 'Provides: lab-virtual, lab-signed'
  package lab-hen 'Requires: lab-egg'
  package lab-egg 'Requires: lab-hen'
  package lab-epoch 'Epoch: 2'
  package lab-base 'Provides: /bin/sh'
  for name in lab-signed $(seq -f lab-many-%g 50); do package "$name"; done
  package lab-broken 'Requires: lab-lib'
  printf '%s\n' '%pre -n lab-broken' 'echo "lab-broken cannot be installed" >&2; exit 1'
  package lab-slow
  printf '%s\n' '%post -n lab-slow' ': >/run/lab-slow-began; while [ -e /run/lab-slow ]; do sleep 0.1; done'
  package lab-daemon
  cat <<'END'
/usr/lib/systemd/system/lab-daemon.service
%pre -n lab-daemon
id lab-daemon >/dev/null 2>&1 || useradd --system lab-daemon
%post -n lab-daemon -p <lua>
posix.symlink("/usr/share/lab-daemon/version", "/etc/lab-daemon-" .. math.floor(arg[2]))
%preun -n lab-daemon
rm -f /etc/lab-daemon-1
[ "$1" != 0 ] || systemctl disable --now lab-daemon
END
} | rpms 1.0
{ conf 'Requires: lab-extra' && package lab-extra; } | rpms 2.0

rpmsign -D '_gpg_name vendor@localhost' -D '__gpg /usr/bin/gpg' --addsign "$mirror"/rpm/noarch/*.rpm
createrepo_c --quiet --no-database "$mirror/rpm"
gpg -u vendor@localhost -a --detach-sign "$mirror/rpm/repodata/repomd.xml"
gpgconf --kill all
tar -C "$mirror" -czf - . >&3
rm -rf "$work"
