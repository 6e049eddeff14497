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

const from = (sections: Record<string, string>) =>
  factsFrom(Buffer.from(Object.entries(sections).reduce((text, [name, lines]) => `${text}== ${name}\n${lines}\n`, '')));

it('gives the time in the zone of the host, also where date knows no nanoseconds', () => {
  const date = '1700000000 2023 11 15 03 43 20 3 46 Wednesday +0530 IST';
  expect(from({ date: `${date} 012345678` }).date_time).toMatchObject({
    date: '2023-11-15',
    time: '03:43:20',
    epoch: '1700000000',
    iso8601: '2023-11-14T22:13:20Z',
    iso8601_basic: '20231115T034320012345',
    tz: 'IST',
    tz_offset: '+0530',
  });
  expect(from({ date: `${date} %N` }).date_time).toMatchObject({ iso8601_micro: '2023-11-14T22:13:20.000000Z' });
});

it('reads memory, mounts, lsb and virtualization', () => {
  expect(
    from({
      '/proc/meminfo': 'MemTotal: 8192 kB\nMemFree: 1024 kB\nBuffers: 1024 kB\nCached: 2048 kB\nSwapCached: 0 kB',
      '/proc/stat': 'cpu0\ncpu1\ncpu2\ncpu3',
      '/proc/self/status': 'Cpus_allowed_list:\t0,2-3',
      '/proc/mounts': '/dev/a /my\\040disk ext4 rw 0 0\nnas:/b /my\\040disk nfs ro 0 0',
      '/etc/os-release': 'NAME="Debian GNU/Linux"\nID=debian\nVERSION_ID="12"\nVERSION_CODENAME=bookworm',
      '/sys/devices/virtual/dmi/id/sys_vendor': 'QEMU',
      present: 'lsb_release\n/dev/kvm',
    }),
  ).toMatchObject({
    memory_mb: { real: { total: 8, used: 7, free: 1 }, nocache: { free: 4, used: 4 } },
    processor_nproc: 3,
    mounts: [{ mount: '/my disk', device: 'nas:/b', fstype: 'nfs', options: 'ro' }],
    lsb: { id: 'Debian', release: '12', major_release: '12', codename: 'bookworm' },
    virtualization_type: 'kvm',
    virtualization_role: 'guest',
  });
  expect(from({})).toMatchObject({ virtualization_type: 'NA', virtualization_role: 'NA' });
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

  it('describe each interface, and only the harmless part of the environment', () => {
    lab.sh(
      'h1',
      `ip address add 10.77.0.101/24 dev eth0 label eth0:1
       ip address add fd00:77::1/64 dev eth0 nodad; ip -6 route add default via fd00:77::fe`,
    );
    const { env, ...rest } = facts('-u', 'deploy', '-b') as { env: object };
    expect(env).toMatchObject({ HOME: '/root', SUDO_USER: 'deploy' });
    expect(env).not.toHaveProperty('SUDO_COMMAND');
    expect(rest).toMatchObject({
      default_ipv6: { address: 'fd00:77::1', gateway: 'fd00:77::fe', interface: 'eth0', prefix: '64', type: 'ether' },
      by_interface: {
        eth0: { active: true, ipv4: { address: '10.77.0.1' }, ipv4_secondaries: [{ address: '10.77.0.101' }] },
        lo: { type: 'loopback' },
      },
    });
  });

  it('stand still through a run of several stages', () => {
    lab.write({
      'role.yaml': `name: stamp
state:
  package:
    tree: present
  file:
    /etc/stamp:
      content: "{{ ansible_date_time.iso8601_micro }} {{ ansible_eth0.ipv4.address }} {{ ansible_version.minor }}"
    /etc/stamp-again:
      content: "{{ query('.host.self.date_time.iso8601_micro') }} {{ ansible_facts['eth0'].ipv4.address }} 20"
      requires: [package:tree]
`,
    });
    expect(lab.ordain(['apply', 'role.yaml', '-l', 'h1', '--yes'])).toMatchObject({ code: 0 });
    expect(lab.sh('h1', 'cat /etc/stamp')).toMatch(/Z 10\.77\.0\.1 20$/);
    expect(lab.sh('h1', 'cat /etc/stamp-again')).toBe(lab.sh('h1', 'cat /etc/stamp'));
  });
});
