import { filterEntries } from '../../core/collections.ts';
import type { Fields } from '../../core/state.ts';
import { wordsOf } from '../shared/output.ts';
import { type Address, addressesOf, dotted, ipv4Of, ipv6Of, networkOf } from './addresses.ts';
import { interfaceFacts, linkOf } from './interfaces.ts';
import type { Section } from './section.ts';

export function networkFacts(nodename: string, section: Section): Fields {
  const [four, six] = [addressesOf('inet', section), addressesOf('inet6', section)];
  const fqdn = fullName(nodename, section('/etc/hosts'));
  return {
    nodename,
    hostname: nodename.replace(/\..*/, ''),
    fqdn,
    domain: fqdn.split('.').slice(1).join('.'),
    all_ipv4_addresses: four.map(({ address }) => address).filter((address) => !address.startsWith('127.')),
    all_ipv6_addresses: six.map(({ address }) => address).filter((address) => address !== '::1'),
    default_ipv4: defaultRoute(four, section),
    default_ipv6: defaultRoute6(six, section),
    ...interfaceFacts(four, six, section),
    dns: resolverOf(section('/etc/resolv.conf').map(wordsOf)),
  };
}

function resolverOf(lines: readonly string[][]): Fields {
  const values = (keyword: string): string[] => lines.flatMap(([first, ...rest]) => (first === keyword ? rest : []));
  return filterEntries({ nameservers: values('nameserver'), search: values('search') }, (_, list) => list.length > 0);
}

/** From /etc/hosts alone: the first dotted name on the line that has the host's own. */
function fullName(nodename: string, hosts: readonly string[]): string {
  if (nodename.includes('.')) return nodename;
  const names = hosts.map((line) => wordsOf(line.replace(/#.*/, '')).slice(1)).find((line) => line.includes(nodename));
  return names?.find((name) => name.includes('.') && !name.startsWith('localhost')) ?? nodename;
}

/** Empty, as in Ansible, on a host that has no default route. */
function defaultRoute(addresses: readonly Address[], section: Section): Fields {
  const [route] = section('/proc/net/route')
    .map(wordsOf)
    .sort((a, b) => Number(a[6]) - Number(b[6]));
  const [device, , gatewayInHex = '0'] = route ?? [];
  // The kernel prints it in the processor's byte order, which is taken to be little-endian.
  const gateway = dotted(Number.parseInt(gatewayInHex, 16)).split('.').reverse().join('.');
  const candidates = addresses.filter((each) => each.device === device);
  const chosen =
    candidates.find(({ address, prefix }) => networkOf(address, prefix) === networkOf(gateway, prefix)) ??
    candidates[0];
  if (!chosen) return {};
  return {
    interface: chosen.device,
    alias: chosen.label,
    ...ipv4Of(chosen),
    ...(gateway !== '0.0.0.0' && { gateway }),
    ...linkOf(chosen.device, section),
  };
}

function defaultRoute6(addresses: readonly Address[], section: Section): Fields {
  const metric = (route: readonly string[]): number => Number.parseInt(route[5] ?? '', 16);
  const [route = []] = section('/proc/net/ipv6_route')
    .map(wordsOf)
    .sort((a, b) => metric(a) - metric(b));
  const [gatewayInHex = '', device] = [route[4], route[9]];
  // As the kernel chooses a source: a global address, not deprecated, on that device, and not a private one.
  const demerit = (each: Address): number =>
    (each.scope === 'global' ? 0 : 8) +
    (each.flags.includes('deprecated') ? 4 : 0) +
    (each.device === device ? 0 : 2) +
    (/^f[cd]..:/.test(each.address) ? 1 : 0);
  const [chosen] = addresses
    .filter((each) => (each.scope === 'global' || each.device === device) && !each.flags.includes('tentative'))
    .sort((a, b) => demerit(a) - demerit(b));
  if (!device || !chosen) return {};
  const gateway = new URL(`http://[${gatewayInHex.match(/.{4}/g)?.join(':') ?? '::'}]`).hostname.slice(1, -1);
  return {
    interface: device,
    ...ipv6Of(chosen),
    ...(gateway !== '::' && { gateway }),
    ...linkOf(chosen.device, section),
  };
}
