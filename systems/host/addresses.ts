import type { Fields } from '../../core/state.ts';
import { wordsOf } from '../shared/output.ts';
import type { Section } from './section.ts';

export interface Address {
  readonly device: string;
  /** The device, or an alias such as `eth0:1`. */
  readonly label: string;
  readonly address: string;
  readonly prefix: string;
  readonly broadcast: string;
  readonly scope: string;
  /** Such as `secondary` and `deprecated`. */
  readonly flags: readonly string[];
}

export function addressesOf(family: 'inet' | 'inet6', section: Section): Address[] {
  return section('addresses').flatMap((line) => {
    const [, device = '', kind, cidr = '', ...flags] = wordsOf(line.split('\\')[0]);
    if (kind !== family) return [];
    const after = (word: string): string => (flags.includes(word) && flags[flags.indexOf(word) + 1]) || '';
    const [address = '', prefix = family === 'inet' ? '32' : (after('peer').split('/')[1] ?? '128')] = cidr.split('/');
    const label = flags.find((word) => word.startsWith(`${device}:`)) ?? device;
    return { device, label, address, prefix, broadcast: after('brd'), scope: after('scope'), flags };
  });
}

export function ipv4Of({ address, prefix, broadcast }: Address): Fields {
  const [netmask, network] = [networkOf('255.255.255.255', prefix), networkOf(address, prefix)];
  return { address, broadcast, netmask, network, prefix };
}

export function ipv6Of({ address, prefix, scope }: Address): Fields {
  return { address, prefix, scope };
}

export function networkOf(address: string, prefix: string): string {
  const number = address.split('.').reduce((sum, part) => sum * 256 + Number(part), 0);
  return dotted(number - (number % 2 ** (32 - Number(prefix))));
}

export function dotted(number: number): string {
  return [24, 16, 8, 0].map((shift) => (number >>> shift) & 255).join('.');
}
