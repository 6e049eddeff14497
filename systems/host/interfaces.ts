import { groupBy } from '../../core/collections.ts';
import type { Fields } from '../../core/state.ts';
import { settingsOf } from '../shared/output.ts';
import { type Address, ipv4Of, ipv6Of } from './addresses.ts';
import type { Section } from './section.ts';

/** By the kernel's DEVTYPE, or else by its number for the hardware. */
const TYPES: ReadonlyMap<string | undefined, string> = new Map(
  Object.entries({
    bridge: 'bridge',
    bond: 'bonding',
    1: 'ether',
    32: 'infiniband',
    512: 'ppp',
    772: 'loopback',
    65534: 'tunnel',
  }),
);
const PROMISCUOUS = 0x100;

/** The ends of containers' links are left out: there may be thousands, and they come and go. */
export function interfaceFacts(four: readonly Address[], six: readonly Address[], section: Section): Fields {
  const [fourOf, sixOf] = [groupBy(four, ({ device }) => device), groupBy(six, ({ device }) => device)];
  const devices = [...new Set([...fourOf.keys(), ...sixOf.keys(), ...section('devices')])];
  const interfaces = devices
    .filter((device) => !/^(veth|cali)/.test(device))
    .flatMap((device): [string, Fields][] => {
      const [all = [], ipv6] = [fourOf.get(device), sixOf.get(device)?.map(ipv6Of)];
      const own = all.filter((each) => each.label === device || isSecondary(each));
      const aliases = groupBy(
        all.filter(({ label }) => label !== device),
        ({ label }) => label.replaceAll(':', '_'),
      );
      return [
        [device, { ...deviceOf(device, section), ...ipv4Facts(own), ...(ipv6 && { ipv6 }) }],
        ...[...aliases].map(([name, addresses]): [string, Fields] => [name, ipv4Facts(addresses)]),
      ];
    });
  return {
    interfaces: interfaces.map(([name]) => name),
    by_interface: Object.fromEntries(interfaces.map(([name, facts]) => [name.replaceAll('-', '_'), facts])),
  };
}

export function linkOf(device: string, section: Section): { macaddress: string; mtu: number; type: string } {
  const file = (name: string): readonly string[] => section(`/sys/class/net/${device}/${name}`);
  return {
    macaddress: file('address')[0] ?? '',
    mtu: Number(file('mtu')[0] ?? 0),
    type: TYPES.get(settingsOf(file('uevent')).get('DEVTYPE')) ?? TYPES.get(file('type')[0]) ?? 'unknown',
  };
}

function deviceOf(device: string, section: Section): Fields {
  const { macaddress, ...link } = linkOf(device, section);
  return {
    device,
    ...(macaddress !== '' && macaddress !== '00:00:00:00:00:00' && { macaddress }),
    ...link,
    active: section(`/sys/class/net/${device}/operstate`)[0] !== 'down',
    promisc: (Number(section(`/sys/class/net/${device}/flags`)[0]) & PROMISCUOUS) !== 0,
  };
}

function ipv4Facts(addresses: readonly Address[]): Fields {
  const primary = addresses.find((each) => !isSecondary(each));
  const others = addresses.filter((each) => each !== primary);
  return {
    ...(primary && { ipv4: ipv4Of(primary) }),
    ...(others.length > 0 && { ipv4_secondaries: others.map(ipv4Of) }),
  };
}

function isSecondary({ flags }: Address): boolean {
  return flags.includes('secondary');
}
