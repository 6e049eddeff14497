import { fail, unsupported } from '../errors.ts';
import { nested, spend } from '../meter.ts';
import { type Builtins, define } from '../python/functions.ts';
import { integer, parseInteger } from '../python/numbers.ts';
import { described, str } from '../python/print.ts';
import { asInteger, defined, type Py, truthy, wrongType } from '../python/types.ts';
import { Network } from './network.ts';

/** `written` is the value as it was given; it has a slash unless it is a bare address. */
type Question = (network: Network, written: string) => Py;

/** IANA's special-purpose blocks that are not reachable globally, and the parts of them that are. */
const LOCAL =
  '0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.168.0.0/16 ' +
  '198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 ::/127 ::ffff:0:0/96 64:ff9b:1::/48 100::/64 2001::/23 ' +
  '2001:db8::/32 2002::/16 fc00::/7 fe80::/10';
const GLOBAL = '192.0.0.9 192.0.0.10 2001:1::1 2001:1::2 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28';
const MULTICAST = '224.0.0.0/4 ff00::/8';

const isPrivate = (network: Network): boolean => network.isIn(LOCAL) && !network.isIn(GLOBAL);
const hasBroadcast = (network: Network): boolean => network.version === 6 || network.size > 2n;
const namesHost = (network: Network): boolean => network.size === 1n || network.address !== network.first;
const isMask = (network: Network): boolean => Network.parse(`${network.text()}/${network.text()}`) !== undefined;

function keeping(test: (network: Network) => boolean): Question {
  return (network, written) => (test(network) ? written : null);
}

function usable(answer: (network: Network, first: bigint, last: bigint) => Py): Question {
  return (network, written) => {
    if (!written.includes('/')) fail(`${described(written)} is not a network.`);
    const margin = network.size > 2n ? 1n : 0n;
    return network.size === 1n ? null : answer(network, network.first + margin, network.last - margin);
  };
}

function neighbour(step: bigint): Question {
  return usable((n, first, last) =>
    n.address + step >= first && n.address + step <= last ? n.text(n.address + step) : null,
  );
}

function reverseName(network: Network): string {
  if (network.version === 4) return `${network.text().split('.').reverse().join('.')}.in-addr.arpa.`;
  return `${[...network.address.toString(16).padStart(32, '0')].reverse().join('.')}.ip6.arpa.`;
}

function asVersion4(network: Network, written: string): Py {
  if (network.version === 4) return written;
  const embeds = network.prefix >= 96 && [0n, 0xffffn].includes(network.address >> 32n);
  return embeds && new Network(4, network.address & 0xffffffffn, network.prefix - 96).cidr();
}

/** Under all their names, which spaces separate. */
const QUESTIONS: Readonly<Record<string, Question>> = {
  '': (n, written) => (written.includes('/') ? n.cidr() : n.text()),
  'address ip': (n) => (namesHost(n) || n.version === 6 || !hasBroadcast(n) ? n.text() : null),
  'address/prefix host/prefix gateway gw hostnet router': (n) =>
    n.size > 2n && [n.first, n.last].includes(n.address) ? false : n.cidr(),
  bool: () => true,
  broadcast: (n) => (n.size > 2n ? n.text(n.last) : null),
  cidr: (n) => n.cidr(),
  host: (n) => (namesHost(n) || !hasBroadcast(n) ? n.cidr() : null),
  'hostmask wildcard': (n) => n.text(n.hostmask),
  int: (n, written) => (written.includes('/') ? `${n.address}/${n.prefix}` : integer(n.address)),
  'ip/prefix': (n) => (n.size === 2n || n.address !== n.first ? n.cidr() : null),
  ip_netmask: (n) => (n.size === 2n || n.address !== n.first ? `${n.text()} ${n.text(n.netmask)}` : null),
  'ipv4 v4': asVersion4,
  'ipv6 v6': (n, written) =>
    n.version === 6 ? written : new Network(6, n.address | (0xffffn << 32n), n.prefix + 96).cidr(),
  net: (n) => (namesHost(n) ? null : n.cidr()),
  netmask: (n) => n.text(n.netmask),
  'network network_id': (n) => n.text(n.first),
  'subnet network/prefix': (n) => n.cidr(n.first),
  network_netmask: (n) => `${n.text(n.first)} ${n.text(n.netmask)}`,
  network_wildcard: (n) => `${n.text(n.first)} ${n.text(n.hostmask)}`,
  prefix: (n) => n.prefix,
  revdns: reverseName,
  size: (n) => integer(n.size),
  size_usable: (n) => integer(n.size > 2n ? n.size - 2n : (n.size - 1n) * 2n),
  type: (n) => (namesHost(n) ? 'address' : 'network'),
  version: (n) => n.version,
  wrap: (n, written) => (n.version === 4 ? written : `[${n.text()}]${written.includes('/') ? `/${n.prefix}` : ''}`),
  first_usable: usable((n, first) => n.text(first)),
  last_usable: usable((n, _, last) => n.text(last)),
  range_usable: usable((n, first, last) => `${n.text(first)}-${n.text(last)}`),
  next_usable: neighbour(1n),
  previous_usable: neighbour(-1n),
  'link-local': keeping((n) => n.isIn('169.254.0.0/16 fe80::/10')),
  'loopback lo': keeping((n) => n.isIn('127.0.0.0/8 ::1')),
  multicast: keeping((n) => n.isIn(MULTICAST)),
  unicast: keeping((n) => !n.isIn(MULTICAST)),
  private: keeping(isPrivate),
  public: keeping((n) => !isPrivate(n) && !n.isIn(MULTICAST) && !isMask(n)),
};

function questionOf(query: string): Question {
  const known = Object.entries(QUESTIONS).find(([names]) => names.split(' ').includes(query));
  if (known) return known[1];
  if (/^-?\d+$/.test(query)) {
    return (n, written) => {
      const address = n.nth(BigInt(query));
      return n.size === 1n ? ask(written, '') : address !== undefined && n.cidr(address);
    };
  }
  const within = Network.parse(query) ?? unsupported(`The address query ${described(query)}`);
  return keeping((network) => within.holds(network));
}

/** A number stands for the address that it counts to. */
function fromNumber(text: string, version: 4 | 6 | undefined): Network | undefined {
  const [, number, prefix] = /^(\d{1,39})(?:\/(\d+))?$/.exec(text) ?? [];
  if (number === undefined || BigInt(number) >> 128n) return undefined;
  const host = new Network((version !== 6 || prefix) && BigInt(number) >> 32n === 0n ? 4 : 6, BigInt(number));
  return Network.parse(prefix ? `${host.text()}/${prefix}` : host.text());
}

function networkOf(value: Py): Network | undefined {
  return fromNumber(str(value), undefined) ?? Network.parse(str(value));
}

function ask(value: Py, query: Py = '', version?: 4 | 6): Py {
  spend(100);
  if (Array.isArray(value)) return nested(() => value.map((item) => ask(item, query, version)).filter(truthy));
  if (typeof defined(value) === 'object' || !value || value === true) return false;
  const counted = fromNumber(str(value), version);
  const network = counted ?? Network.parse(str(value));
  if (!network || (version && network.version !== version)) return false;
  const bare = counted && !str(value).includes('/');
  const answer = questionOf(str(query))(network, bare ? network.text() : (counted?.cidr() ?? str(value)));
  return bare && answer === network.text() && FILTERING.test(str(query)) ? network.cidr() : answer;
}

/** These give back their input, which for a number is its address with a prefix. */
const FILTERING = /^(i?p?v[46]|wrap|link-local|lo|loopback|multicast|unicast|private|public|.*[.:].*)$/;

function checked(value: Py): Py {
  return typeof value !== 'object' || Array.isArray(value) ? value : wrongType(value, 'an address or a list of them');
}

function wrap(value: Py): Py {
  return Array.isArray(value) ? nested(() => value.map(wrap)) : ask(value, 'wrap') || value;
}

function subnet(value: Py, query: Py = '', index: Py = null): Py {
  const given = networkOf(value);
  if (!given) return false;
  const whole = new Network(given.version, given.first, given.prefix);
  if (query === '') return whole.cidr();
  if (!/^\d+$/.test(str(query))) {
    const outer = Network.parse(str(query));
    if (!outer?.holds(whole)) return fail(`${described(value)} is not in the subnet ${described(query)}.`);
    return String((whole.first - outer.first) / whole.size + 1n);
  }
  if (Number(query) > whole.bits) return false;
  const part = whole.withPrefix(Number(query));
  const place = BigInt(parseInteger(str(index ?? 0)) ?? wrongType(index, 'an index'));
  if (whole.size === 1n) {
    const outer = whole.withPrefix((place < 0n ? whole.bits : part.prefix) + Number(place));
    return outer.prefix >= part.prefix && outer.prefix < whole.bits && outer.cidr(outer.first);
  }
  if (part.prefix < whole.prefix) return index === null && fail('The subnet is larger than the network.');
  if (index === null) return String(whole.size / part.size);
  const address = whole.nth(place * part.size);
  return address !== undefined && part.cidr(address);
}

const FILTERS: Builtins = {
  ipaddr: define('value query?', (value, query) => ask(checked(value), query)),
  ipv4: define('value query?', (value, query) => ask(checked(value), query, 4)),
  ipv6: define('value query?', (value, query) => ask(checked(value), query, 6)),
  ipwrap: define('value', (value) => wrap(Array.isArray(value) ? value : ask(checked(value)) || value)),
  ipsubnet: define('value query? index?', subnet),
  nthhost: define('value query', (value, index) => {
    const network = networkOf(value);
    const address = /^-?\d+$/.test(str(index)) ? network?.nth(BigInt(str(index))) : undefined;
    return network !== undefined && address !== undefined && network.text(address);
  }),
  ipmath: define('value amount', (value, amount) => {
    const network = networkOf(value) ?? fail(`${described(value)} is not an IP address.`);
    const address = network.address + BigInt(asInteger(amount));
    return address >> BigInt(network.bits) === 0n ? network.text(address) : fail('The result is not an IP address.');
  }),
};

/** The common address filters of the collection `ansible.utils`, under each name that they have had. */
export function addressFilters(): Builtins {
  const named = (prefix: string): [string, Builtins[string]][] =>
    Object.entries(FILTERS).map(([name, run]) => [prefix + name, run]);
  return Object.fromEntries(['', 'ansible.utils.', 'ansible.netcommon.'].flatMap(named));
}
