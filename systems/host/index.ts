import { defineSystem, type Schema, type SystemDefinition } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { FACTS_KEY } from '../../core/system.ts';
import { FLAG, TEXT, TEXTS } from '../shared/contracts.ts';
import { sectionsOf, settingsOf, wordsOf } from '../shared/output.ts';
import { distributionFacts } from './distribution.ts';
import factsText from './facts.sh';
import { networkFacts } from './network.ts';

const facts = (schema: Schema, names: string): [string, Schema][] =>
  wordsOf(names).map((name) => [name, { ...schema, readOnly: true }]);

export const host: SystemDefinition = defineSystem({
  system: 'host',
  description: "The host's facts, under Ansible's names.",
  facts: true,
  state: {
    properties: Object.fromEntries([
      ...facts(
        TEXT,
        'system kernel kernel_version architecture machine pkg_mgr service_mgr nodename hostname fqdn domain',
      ),
      ...facts(TEXT, 'os_family distribution distribution_version distribution_major_version distribution_release'),
      ...facts(TEXT, 'user_id user_group user_dir user_shell'),
      ...facts({ type: 'integer' }, 'user_uid user_gid memtotal_mb swaptotal_mb'),
      ...facts({ type: 'integer' }, 'processor_vcpus processor_count processor_cores'),
      ...facts(FLAG, 'fips'),
      ...facts(TEXTS, 'all_ipv4_addresses all_ipv6_addresses interfaces'),
      ...facts({ type: 'object' }, 'default_ipv4 dns selinux'),
    ]),
  },
  observe: { script: () => factsText, parse: (output) => [[FACTS_KEY, factsFrom(output)]] },
});

export function factsFrom(output: Buffer): Fields {
  const section = sectionsOf(output);
  const [system = '', nodename = '', kernel = '', machine = ''] = wordsOf(section('uname')[0]);
  const [, uid = '-1', name = uid, gid = '-1', group = gid] =
    /^uid=(\d+)(?:\((.*?)\))? gid=(\d+)(?:\((.*?)\))?/.exec(section('id')[0] ?? '') ?? [];
  const login = settingsOf(section('login'));
  const [processors = 0, memory = 0] = section('sysctl').map(Number);
  const [enforce] = section('/sys/fs/selinux/enforce');
  const kibibytes = (label: string): number =>
    Number(wordsOf(section('/proc/meminfo').find((line) => line.startsWith(label)))[1] ?? 0);
  return {
    system,
    kernel,
    machine,
    architecture: machine.replace(/^i[3-6]86$/, 'i386'),
    service_mgr: section('init')[0] ?? (system === 'Darwin' ? 'launchd' : 'service'),
    kernel_version: section('/proc/sys/kernel/version')[0] ?? '',
    fips: section('/proc/sys/crypto/fips_enabled')[0] === '1',
    selinux: enforce
      ? { status: 'enabled', mode: enforce === '1' ? 'enforcing' : 'permissive' }
      : { status: 'disabled' },
    ...processorFacts(section('/proc/stat').length || processors, section('/proc/cpuinfo')),
    memtotal_mb: Math.floor((kibibytes('MemTotal:') || memory / 1024) / 1024),
    swaptotal_mb: Math.floor(kibibytes('SwapTotal:') / 1024),
    user_id: name,
    user_group: group,
    user_uid: Number(uid),
    user_gid: Number(gid),
    user_dir: login.get('home') ?? '',
    user_shell: login.get('shell') ?? '',
    ...distributionFacts(system, section),
    ...networkFacts(nodename, section),
  };
}

/** Where the kernel tells of no sockets, each processor counts as one, with one core. */
function processorFacts(processors: number, cpuinfo: readonly string[]): Fields {
  const cores = cpuinfo.find((line) => line.startsWith('cpu cores'));
  return {
    processor_vcpus: processors,
    processor_count: new Set(cpuinfo.filter((line) => line.startsWith('physical id'))).size || processors,
    processor_cores: Number(wordsOf(cores).at(-1) ?? 1),
  };
}
