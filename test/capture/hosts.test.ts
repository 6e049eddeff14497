import { expect, it } from 'vitest';
import { describeLab } from '../support/lab.ts';

const HASH = `$6$saltsalt$${'a'.repeat(86)}`;

const BY_HAND = `
apt-get install -qy lab-daemon >/dev/null
systemctl enable --now lab-daemon
groupadd -g 2500 ops
useradd -m -u 2001 -G ops -s /bin/bash -c 'Ada {{ x }}' -p "$1" ada
install -d -o ada -g ops -m 2775 /srv/shop
echo '{{ port }}' >/srv/shop/shop.conf
head -c 300000 /dev/urandom >/srv/shop/logo
(umask 077; echo hush >/srv/shop/token)
ln -s shop.conf /srv/shop/current
rm /etc/issue.net
echo 'net.ipv4.tcp_keepalive_probes = 7' >/etc/sysctl.d/99-ordain.conf
echo 7 >/proc/sys/net/ipv4/tcp_keepalive_probes
mkdir /mnt/fast
echo 'tmpfs /mnt/fast tmpfs size=1m,noexec 0 0' >>/etc/fstab
mount /mnt/fast
`;

const PICTURE = `
dpkg-query -W lab-daemon; systemctl is-active lab-daemon; systemctl is-enabled lab-daemon
getent passwd ada; getent shadow ada | cut -d: -f2; id ada
find /srv/shop -printf '%p %y %m %u %g %l\\n' | sort; sha256sum /srv/shop/*; ls /etc/issue*
cat /proc/sys/net/ipv4/tcp_keepalive_probes; grep /mnt/fast /proc/mounts
`;

describeLab('capture', { hosts: 2 }, (lab) => {
  it('writes a role that holds on its host, and makes a bare host the same', () => {
    lab.sh('h1', BY_HAND, HASH);
    lab.write({ password: 'open sesame' });
    const vault = ['--vault-password-file', 'password'];
    const addresses = [
      ...['package:lab-*', 'service:lab-daemon', 'user:ada', 'group:ada', 'group:ops'],
      ...['file:/srv/shop', 'file:/etc/issue.net', 'sysctl:net.ipv4.tcp_keepalive_probes', 'mount:/mnt/fast'],
    ];
    const before = lab.fingerprint('h1');
    const run = lab.ordain(['capture', ...addresses, '-r', '-l', 'h1', '--secrets', 'vault', ...vault]);
    expect([run.code, run.text]).toEqual([0, expect.not.stringContaining('Not captured')]);
    expect(lab.changesSince('h1', before)).toEqual([]);
    expect(lab.trySh('h1', 'test -e /var/lib/ordain').code).toBe(1);
    expect(lab.folder.read('roles/captured/role.yaml')).not.toContain('saltsalt');
    expect(lab.ordain(['check', 'roles/captured', '-l', 'h1', ...vault]).code).toBe(0);
    expect(lab.ordain(['apply', 'roles/captured', '-l', 'h2', '--yes', ...vault])).toMatchObject({ code: 0 });
    expect(lab.sh('h2', PICTURE)).toBe(lab.sh('h1', PICTURE));
  });

  it('captures whole systems, without their password hashes', () => {
    expect(lab.ordain(['capture', 'package', 'user', 'group', 'host', '-l', 'h1', '--name', 'all']).code).toBe(0);
    const role = lab.folder.read('roles/all/role.yaml');
    expect(role).toMatch(/# Not captured: password\. It is secret\./);
    expect(role).not.toMatch(/\$[6y]\$/);
    expect(lab.ordain(['check', 'roles/all', '-l', 'h1']).code).toBe(0);
  });
});
