import { isIP } from 'node:net';
import { Fault, pastLimit } from './faults.ts';

const MAX_RANGE = 100_000;
const MAX_NAME_LENGTH = 255;

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
const LABEL = /^[\p{L}\p{N}_][\p{L}\p{N}_-]*(?<![_-])$/u;

interface Address {
  readonly host: string;
  readonly port?: number;
}

/** A host name or IP address, with ranges and perhaps a port; nothing if Ansible would not take it for one. */
export function parseAddress(text: string): Address | undefined {
  if (text.length > MAX_NAME_LENGTH) return undefined;
  const [, host = text, port] = /^\[(.+)\]:(\d+)$/.exec(text) ?? /^((?:[^:[\]]|\[[^\]]*\])*):(\d+)$/.exec(text) ?? [];
  const labels = host.replace(/\[(?:[a-z]:[a-z]|\d+:\d+)(?::\d+)?\]/gi, '0').split('.');
  const numeric = host.replace(/\[[\da-f]+:[\da-f]+(?::\d+)?\]/gi, '0');
  if (!labels.every((label) => LABEL.test(label)) && (numeric.includes('%') || isIP(numeric) !== 6)) return undefined;
  return Number(port) > 0 ? { host, port: Number(port) } : { host };
}

/** The hosts that an inventory's `web[01:20].example.com:2222` stands for. */
export function expandHosts(text: string): { names: string[]; port: number | undefined } {
  if (text.length > MAX_NAME_LENGTH) throw pastLimit('The host name is longer than', MAX_NAME_LENGTH, 'characters');
  if (!/[:[]/.test(text)) return { names: [text], port: undefined };
  const { host, port } = parseAddress(text) ?? { host: text };
  const [head = '', ...pieces] = host.split('[');
  const ranges = pieces.map(parseRange);
  if (ranges.reduce((product, { count }) => product * count, 1) > MAX_RANGE) {
    throw pastLimit('The range stands for more than', MAX_RANGE, 'hosts');
  }
  let names = [head];
  for (const { count, item } of ranges) {
    names = names.flatMap((start) => Array.from({ length: count }, (_, index) => start + item(index)));
  }
  return { names, port };
}

/** `piece` is what follows a `[`: the range, its `]`, and the text up to the next range. */
function parseRange(piece: string): { count: number; item(index: number): string } {
  const match = /^(\d*|[a-zA-Z]):(\d+|[a-zA-Z])(?::(-?\d+))?\](.*)$/s.exec(piece);
  const [, first = '', last = '', stride = '1', tail] = match ?? [];
  const lettered = /\D/.test(first);
  if (!match || lettered !== /\D/.test(last)) {
    throw new Fault('This is not a host range.', 'A range is [1:20], [01:20], [a:f] or, with a step, [1:20:2].');
  }
  const width = /^0./.test(first) ? first.length : 0;
  if (width > 0 && width !== last.length) {
    throw new Fault('A range with leading zeros needs as many digits at both ends.', 'Write it as [001:100].');
  }
  const place = (bound: string): bigint => BigInt(lettered ? LETTERS.indexOf(bound) : bound);
  const [from, to, step] = [place(first), place(last), BigInt(stride)];
  if (from > to || step <= 0n)
    throw new Fault('The range holds no host.', 'It must run upwards, in steps of 1 or more.');
  return {
    count: Number((to - from) / step + 1n),
    item(index) {
      const value = from + BigInt(index) * step;
      return (lettered ? LETTERS.charAt(Number(value)) : String(value).padStart(width, '0')) + tail;
    },
  };
}
