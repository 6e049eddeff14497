import type { Fields } from '../../core/state.ts';
import { settingsOf } from '../shared/output.ts';
import type { Section } from './section.ts';

/** By the ID of os-release: Ansible's name for the distribution, and for its family. */
const KNOWN: Readonly<Record<string, readonly [name: string, family: string]>> = {
  almalinux: ['AlmaLinux', 'RedHat'],
  alpine: ['Alpine', 'Alpine'],
  amzn: ['Amazon', 'RedHat'],
  arch: ['Archlinux', 'Archlinux'],
  centos: ['CentOS', 'RedHat'],
  debian: ['Debian', 'Debian'],
  fedora: ['Fedora', 'RedHat'],
  freebsd: ['FreeBSD', 'FreeBSD'],
  gentoo: ['Gentoo', 'Gentoo'],
  linuxmint: ['Linux Mint', 'Debian'],
  ol: ['OracleLinux', 'RedHat'],
  'opensuse-leap': ['openSUSE Leap', 'Suse'],
  'opensuse-tumbleweed': ['openSUSE Tumbleweed', 'Suse'],
  raspbian: ['Debian', 'Debian'],
  rhel: ['RedHat', 'RedHat'],
  rocky: ['Rocky', 'RedHat'],
  sles: ['SLES', 'Suse'],
  ubuntu: ['Ubuntu', 'Debian'],
};

/** A family's own package manager wins over others that happen to be installed. */
const MANAGERS: Readonly<Record<string, readonly string[]>> = {
  Alpine: ['apk'],
  Archlinux: ['pacman'],
  Debian: ['apt-get'],
  RedHat: ['dnf', 'yum'],
  Suse: ['zypper'],
};
const MANAGER_NAMES: Readonly<Record<string, string>> = {
  'apt-get': 'apt',
  brew: 'homebrew',
  emerge: 'portage',
  pkg: 'pkgng',
  'xbps-install': 'xbps',
};

export function distributionFacts(system: string, section: Section): Fields {
  const setting = unquoted(section('/etc/os-release'));
  const id = setting('ID');
  const name = KNOWN[id]?.[0] ?? (setting('NAME') || (system === 'Darwin' ? 'MacOSX' : system));
  const relative = [id, ...setting('ID_LIKE').split(' ')].find((each) => Object.hasOwn(KNOWN, each));
  const family = KNOWN[relative ?? '']?.[1] ?? (id ? name : system);
  const point = id === 'debian' ? section('/etc/debian_version').find((line) => /^\d+\.\d+$/.test(line)) : undefined;
  const version = point ?? (setting('VERSION_ID') || 'NA');
  const programs = section('programs');
  const manager = MANAGERS[family]?.find((program) => programs.includes(program)) ?? programs[0] ?? 'unknown';
  return {
    os_family: family,
    distribution: name,
    distribution_version: version,
    distribution_major_version: version.split('.')[0] ?? version,
    distribution_release: setting('VERSION_CODENAME') || (/\((.+)\)/.exec(setting('VERSION'))?.[1] ?? 'NA'),
    pkg_mgr: MANAGER_NAMES[manager] ?? manager,
    lsb: lsbOf(section),
  };
}

export function unquoted(lines: readonly string[]): (name: string) => string {
  const settings = settingsOf(lines);
  return (name) => settings.get(name)?.replace(/^(["'])(.*)\1$/, '$2') ?? '';
}

/** `lsb_release` is not run: its answer is taken from the files. Empty, as in Ansible, without it and its file. */
function lsbOf(section: Section): Fields {
  const [lsb, os] = [unquoted(section('/etc/lsb-release')), unquoted(section('/etc/os-release'))];
  if (!lsb('DISTRIB_ID') && !section('present').includes('lsb_release')) return {};
  const name = os('NAME').toLowerCase() === os('ID') ? os('NAME') : os('ID').replace(/^./, (c) => c.toUpperCase());
  const release = lsb('DISTRIB_RELEASE') || os('VERSION_ID') || 'n/a';
  return {
    id: lsb('DISTRIB_ID') || name,
    description: lsb('DISTRIB_DESCRIPTION') || os('PRETTY_NAME'),
    release,
    major_release: release.replace(/\..*/, ''),
    codename: lsb('DISTRIB_CODENAME') || os('VERSION_CODENAME') || 'n/a',
  };
}
