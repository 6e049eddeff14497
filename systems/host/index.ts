import { defineSystem, type Schema, type SystemDefinition } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { FACTS_KEY, IMAGE_FACT } from '../../core/system.ts';
import { FLAG, TEXT, TEXTS } from '../shared/contracts.ts';
import { sectionsOf, settingsOf, wordsOf } from '../shared/output.ts';
import { actions } from './actions.ts';
import { clockFacts } from './clock.ts';
import { distributionFacts } from './distribution.ts';
import factsText from './facts.sh';
import { memoryFacts, mountsOf, processorFacts } from './hardware.ts';
import { networkFacts } from './network.ts';
import { inImage, normalize, SETTINGS, settingsFrom } from './settings.ts';
import { virtualizationFacts } from './virtualization.ts';

const facts = (schema: Schema, names: string): [string, Schema][] =>
  wordsOf(names).map((name) => [name, { ...schema, readOnly: true }]);

const volatile = (schema: Schema): Schema => ({ ...schema, 'x-volatile': true });

export const host: SystemDefinition = defineSystem({
  system: 'host',
  only_on: '.system == "Linux"',
  description: "The host's name, time zone and locale, and its facts under Ansible's names.",
  facts: true,
  state: {
    properties: Object.fromEntries([
      ...facts(TEXT, 'system kernel kernel_version architecture machine pkg_mgr service_mgr user_mgr'),
      ...facts({ ...TEXT, 'x-follows': ['nodename'] }, 'fqdn domain'),
      ...Object.entries(SETTINGS),
      ...facts(TEXT, 'os_family distribution distribution_version distribution_major_version distribution_release'),
      ...facts(TEXT, 'user_id user_group user_dir user_shell machine_id virtualization_type virtualization_role'),
      ...facts({ type: 'integer' }, 'user_uid user_gid memtotal_mb swaptotal_mb'),
      ...facts({ type: 'integer' }, 'processor_vcpus processor_count processor_cores processor_nproc'),
      ...facts(FLAG, `fips ${IMAGE_FACT}`),
      ...facts(TEXTS, 'all_ipv4_addresses all_ipv6_addresses'),
      ...facts({ type: 'object' }, 'default_ipv4 dns selinux env lsb'),
      ...facts(volatile({ type: 'integer' }), 'memfree_mb swapfree_mb'),
      ...facts(volatile({ type: 'object' }), 'date_time memory_mb default_ipv6'),
      ...facts(volatile({ type: 'array', items: { type: 'object' } }), 'mounts'),
      ...facts(volatile(TEXTS), 'interfaces'),
      ...facts(volatile({ type: 'object', 'x-spread': true }), 'by_interface'),
    ]),
  },
  normalize,
  inImage,
  observe: {
    script: ({ wanted }) => ({ text: factsText, env: { list_locales: wanted(FACTS_KEY)?.locale_ready ? '1' : '' } }),
    parse: (output) => [[FACTS_KEY, factsFrom(output)]],
  },
  actions,
  examples: [
    {
      key: FACTS_KEY,
      states: [{ hostname: 'ordain-example' }, { timezone: 'Asia/Tokyo' }, { locale: 'C.UTF-8' }],
    },
  ],
});

export function factsFrom(output: Buffer): Fields {
  const section = sectionsOf(output);
  const [system = '', nodename = '', kernel = '', machine = ''] = wordsOf(section('uname')[0]);
  const [, uid = '-1', name = uid, gid = '-1', group = gid] =
    /^uid=(\d+)(?:\((.*?)\))? gid=(\d+)(?:\((.*?)\))?/.exec(section('id')[0] ?? '') ?? [];
  const login = settingsOf(section('login'));
  const [machineId] = [...section('/var/lib/dbus/machine-id'), ...section('/etc/machine-id')];
  const [enforce] = section('/sys/fs/selinux/enforce');
  return {
    system,
    kernel,
    machine,
    architecture: machine.replace(/^i[3-6]86$/, 'i386'),
    service_mgr: section('init')[0] ?? (system === 'Darwin' ? 'launchd' : 'service'),
    [IMAGE_FACT]: section('image')[0] === 'yes',
    user_mgr: section('accounts')[0] ?? 'unknown',
    kernel_version: section('/proc/sys/kernel/version')[0] ?? '',
    fips: section('/proc/sys/crypto/fips_enabled')[0] === '1',
    selinux: enforce
      ? { status: 'enabled', mode: enforce === '1' ? 'enforcing' : 'permissive' }
      : { status: 'disabled' },
    user_id: name,
    user_group: group,
    user_uid: Number(uid),
    user_gid: Number(gid),
    user_dir: login.get('home') ?? '',
    user_shell: login.get('shell') ?? '',
    env: Object.fromEntries(settingsOf(section('env'))),
    ...(machineId && { machine_id: machineId }),
    mounts: mountsOf(section('/proc/mounts')),
    ...settingsFrom(section),
    ...clockFacts(section('date')[0]),
    ...processorFacts(section),
    ...memoryFacts(section),
    ...virtualizationFacts(section),
    ...distributionFacts(system, section),
    ...networkFacts(nodename, section),
  };
}
