import { isIPv4, isIPv6 } from 'node:net';

/** An IP address with a prefix length. */
export class Network {
  constructor(
    readonly version: 4 | 6,
    readonly address: bigint,
    readonly prefix: number = version === 4 ? 32 : 128,
  ) {}

  /** `ADDRESS`, `ADDRESS/PREFIX` or `ADDRESS/MASK`; undefined for anything else. */
  static parse(text: string): Network | undefined {
    const [written = '', suffix, ...more] = text.split('/');
    const host = more.length === 0 ? parseAddress(written) : undefined;
    if (!host || suffix === undefined) return host;
    if (/^\d+$/.test(suffix)) return Number(suffix) <= host.bits ? host.withPrefix(Number(suffix)) : undefined;
    const mask = parseAddress(suffix);
    if (mask?.version !== host.version) return undefined;
    const all = Array.from({ length: host.bits + 1 }, (_, prefix) => host.withPrefix(prefix));
    return all.find(({ netmask }) => netmask === mask.address) ?? all.find(({ hostmask }) => hostmask === mask.address);
  }

  get bits(): number {
    return this.version === 4 ? 32 : 128;
  }

  get size(): bigint {
    return 1n << BigInt(this.bits - this.prefix);
  }

  get hostmask(): bigint {
    return this.size - 1n;
  }

  get netmask(): bigint {
    return (1n << BigInt(this.bits)) - this.size;
  }

  get first(): bigint {
    return this.address & this.netmask;
  }

  get last(): bigint {
    return this.address | this.hostmask;
  }

  withPrefix(prefix: number): Network {
    return new Network(this.version, this.address, prefix);
  }

  holds(other: Network): boolean {
    return this.version === other.version && this.first <= other.first && other.last <= this.last;
  }

  /** Whether its address is in one of the networks, which spaces separate. */
  isIn(networks: string): boolean {
    return networks.split(' ').some((text) => Network.parse(text)?.holds(this.withPrefix(this.bits)));
  }

  /** From 0, or from the end if negative. */
  nth(index: bigint): bigint | undefined {
    if (index >= this.size || index < -this.size) return undefined;
    return (index < 0n ? this.last + 1n : this.first) + index;
  }

  /** An address of this version. */
  text(address = this.address): string {
    if (this.version === 4) return dotted(address);
    if (address >> 32n === 0xffffn) return `::ffff:${dotted(address)}`;
    if (address >> 32n === 0n && address > 0xffffn) return `::${dotted(address)}`;
    const groups = Array.from({ length: 8 }, (_, index) =>
      ((address >> BigInt(112 - index * 16)) & 0xffffn).toString(16),
    );
    const full = groups.join(':');
    const [zeros] = [...full.matchAll(/\b0(?::0)+\b/g)].sort((a, b) => b[0].length - a[0].length);
    return zeros
      ? `${full.slice(0, Math.max(0, zeros.index - 1))}::${full.slice(zeros.index + zeros[0].length + 1)}`
      : full;
  }

  cidr(address = this.address): string {
    return `${this.text(address)}/${this.prefix}`;
  }
}

function dotted(address: bigint): string {
  return [24n, 16n, 8n, 0n].map((shift) => (address >> shift) & 0xffn).join('.');
}

function parseAddress(text: string): Network | undefined {
  if (isIPv4(text))
    return new Network(
      4,
      text.split('.').reduce((sum, part) => sum * 256n + BigInt(part), 0n),
    );
  if (!isIPv6(text) || text.includes('%')) return undefined;
  const asGroups = (tail: string): string =>
    (parseAddress(tail)?.address ?? 0n).toString(16).padStart(8, '0').replace(/^.{4}/, '$&:');
  const halves = text.replace(/\d+(?:\.\d+){3}$/, asGroups).split('::');
  const [head = '', tail = ''] = halves.map((half) =>
    half.replace(/([^:]+):?/g, (_, group: string) => group.padStart(4, '0')),
  );
  return new Network(6, BigInt(`0x${head.padEnd(32 - tail.length, '0')}${tail}`));
}
