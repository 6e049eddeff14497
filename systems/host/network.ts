import { filterEntries } from '../../core/collections.ts';
import type { Fields } from '../../core/state.ts';
import { wordsOf } from '../shared/output.ts';

interface Address {
  readonly device: string;
  readonly address: string;
  readonly prefix: string;
  readonly broadcast: string;
}

type Section = (name: string) => readonly string[];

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
    interfaces: [...new Set([...four, ...six].map(({ device }) => device))].filter(
      (name) => !/^(veth|cali)/.test(name),
    ),
    dns: resolverOf(section('/etc/resolv.conf').map(wordsOf)),
  };
}

function resolverOf(lines: readonly string[][]): Fields {
  const values = (keyword: string): string[] => lines.flatMap(([first, ...rest]) => (first === keyword ? rest : []));
  return filterEntries({ nameservers: values('nameserver'), search: values('search') }, (_, list) => list.length > 0);
}

function addressesOf(family: string, section: Section): Address[] {
  return section('addresses').flatMap((line) => {
    const [, device = '', kind, cidr = ''] = wordsOf(line);
    const [address = '', prefix = '32'] = cidr.split('/');
    return kind === family ? { device, address, prefix, broadcast: / brd (\S+)/.exec(line)?.[1] ?? '' } : [];
  });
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
  const { address, prefix, broadcast } = chosen;
  return {
    interface: chosen.device,
    alias: chosen.device,
    address,
    prefix,
    broadcast,
    netmask: networkOf('255.255.255.255', prefix),
    network: networkOf(address, prefix),
    ...(gateway !== '0.0.0.0' && { gateway }),
    macaddress: section(`/sys/class/net/${device}/address`)[0] ?? '',
    mtu: Number(section(`/sys/class/net/${device}/mtu`)[0] ?? 0),
  };
}

function networkOf(address: string, prefix: string): string {
  const number = address.split('.').reduce((sum, part) => sum * 256 + Number(part), 0);
  return dotted(number - (number % 2 ** (32 - Number(prefix))));
}

function dotted(number: number): string {
  return [24, 16, 8, 0].map((shift) => (number >>> shift) & 255).join('.');
}
