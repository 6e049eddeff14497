import { expect, it } from 'vitest';
import { factsFrom } from '../../systems/host/index.ts';
import { describeLab } from '../support/lab.ts';

const withRelease = (release: string, programs: string) =>
  factsFrom(Buffer.from(`== uname\nLinux a 6.1 i686\n== /etc/os-release\n${release}\n== programs\n${programs}\n`));

it('names distributions and their families as Ansible does', () => {
  expect(
    withRelease('ID="rocky"\nID_LIKE="rhel fedora"\nVERSION_ID="9.3"\nVERSION="9.3 (Blue Onyx)"', 'apt-get\ndnf'),
  ).toMatchObject({
    distribution: 'Rocky',
    os_family: 'RedHat',
    distribution_major_version: '9',
    distribution_release: 'Blue Onyx',
    pkg_mgr: 'dnf',
    architecture: 'i386',
  });
  expect(withRelease('NAME="Pop!_OS"\nID=pop\nID_LIKE="ubuntu debian"', 'apt-get')).toMatchObject({
    distribution: 'Pop!_OS',
    os_family: 'Debian',
    pkg_mgr: 'apt',
  });
});

describeLab('the facts', {}, (lab) => {
  const facts = (...flags: string[]): unknown =>
    JSON.parse(lab.ordain(['query', '.host.self', '-l', 'h1', ...flags]).stdout);

  it('describe a Debian host', () => {
    expect(facts('-u', 'plain')).toMatchObject({
      os_family: 'Debian',
      distribution_version: lab.sh('h1', 'cat /etc/debian_version'),
      kernel: lab.sh('h1', 'uname -r'),
      processor_vcpus: Number(lab.sh('h1', 'getconf _NPROCESSORS_ONLN')),
      pkg_mgr: 'apt',
      service_mgr: 'systemd',
      hostname: 'h1',
      fqdn: 'h1',
      user_id: 'plain',
      user_uid: 1002,
      all_ipv4_addresses: ['10.77.0.1'],
      default_ipv4: {},
    });
  });

  it('take the full name from /etc/hosts and the default address from the routes, with no traffic', () => {
    lab.sh('h1', `echo '127.0.1.1 h1.lab.test h1' >/etc/hosts; ip route add default via 10.77.0.254`);
    const datagrams = (): string => lab.sh('h1', 'grep ^Udp: /proc/net/snmp');
    const before = datagrams();
    expect(facts()).toMatchObject({
      fqdn: 'h1.lab.test',
      domain: 'lab.test',
      default_ipv4: {
        address: '10.77.0.1',
        interface: 'eth0',
        gateway: '10.77.0.254',
        netmask: '255.255.255.0',
        mtu: 1500,
      },
    });
    expect(datagrams()).toBe(before);
  });
});
