import type { Platform } from '../../core/platform.ts';
import type { Fields } from '../../core/state.ts';
import { factsFrom } from './index.ts';

interface Sketch {
  readonly description: string;
  /** The `ID` of its os-release, and its version. */
  readonly release?: readonly [id: string, version: string, codename?: string];
  readonly kernel?: string;
  readonly packages?: string;
  readonly init?: string;
  readonly accounts?: string;
  readonly isTested?: boolean;
}

const LIKE_DEBIAN = { packages: 'apt-get', init: 'systemd', accounts: 'shadow' };
const LIKE_FEDORA = { ...LIKE_DEBIAN, packages: 'dnf' };

const SKETCHES: Readonly<Record<string, Sketch>> = {
  debian: { ...LIKE_DEBIAN, description: 'Debian 12', release: ['debian', '12', 'bookworm'], isTested: true },
  ubuntu: { ...LIKE_DEBIAN, description: 'Ubuntu 24.04', release: ['ubuntu', '24.04', 'noble'] },
  fedora: { ...LIKE_FEDORA, description: 'Fedora 40', release: ['fedora', '40'] },
  rhel: { ...LIKE_FEDORA, description: 'Red Hat Enterprise Linux 9', release: ['rhel', '9.4', 'Plow'] },
  rocky: { ...LIKE_FEDORA, description: 'Rocky Linux 9', release: ['rocky', '9.4'] },
  almalinux: { ...LIKE_FEDORA, description: 'AlmaLinux 9', release: ['almalinux', '9.4'] },
  centos: { ...LIKE_FEDORA, description: 'CentOS Stream 9', release: ['centos', '9'] },
  opensuse: { ...LIKE_DEBIAN, description: 'openSUSE Leap 15', release: ['opensuse-leap', '15.6'], packages: 'zypper' },
  arch: { ...LIKE_DEBIAN, description: 'Arch Linux', release: ['arch', ''], packages: 'pacman' },
  alpine: {
    description: 'Alpine 3.20',
    release: ['alpine', '3.20.0'],
    packages: 'apk',
    init: 'openrc',
    accounts: 'busybox',
  },
  busybox: { description: 'Linux with nothing but BusyBox', accounts: 'busybox', isTested: true },
  macos: { description: 'macOS with Homebrew', kernel: 'Darwin', packages: 'brew' },
  freebsd: { description: 'FreeBSD 14', release: ['freebsd', '14.1'], kernel: 'FreeBSD', packages: 'pkg' },
};

/** What says nothing of a platform, and is there so that templates can be rendered. */
const ANY_HOST: Fields = {
  default_ipv4: { address: '192.0.2.10', gateway: '192.0.2.1', interface: 'eth0', netmask: '255.255.255.0' },
  all_ipv4_addresses: ['192.0.2.10'],
  machine_id: '0'.repeat(32),
  memtotal_mb: 4096,
  memfree_mb: 2048,
  swaptotal_mb: 0,
  swapfree_mb: 0,
  processor_count: 1,
  processor_cores: 2,
  processor_vcpus: 2,
  processor_nproc: 2,
};

/** Each one's facts come from the parser that reads a real host's, so that the two cannot disagree. */
export function knownPlatforms(): Platform[] {
  return Object.entries(SKETCHES).map(([name, sketch]) => ({
    name,
    description: sketch.description,
    facts: { ...factsFrom(Buffer.from(outputOf(sketch))), ...ANY_HOST },
    isTested: sketch.isTested ?? false,
  }));
}

function outputOf({ release, kernel = 'Linux', packages, init, accounts }: Sketch): string {
  const [id, version, codename = ''] = release ?? [];
  const sections = {
    uname: `${kernel} example 0 x86_64`,
    id: 'uid=0(root) gid=0(root)',
    login: 'home=/root\nshell=/bin/sh',
    date: '0 1970 01 01 00 00 00 4 00 Thursday +0000 UTC 000000000',
    programs: packages,
    init,
    accounts,
    '/etc/os-release': id && `ID=${id}\nVERSION_ID=${version}\nVERSION_CODENAME=${codename}`,
  };
  return Object.entries(sections)
    .map(([name, text = '']) => `== ${name}\n${text}\n`)
    .join('');
}
