import { readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';

// ssh takes a configuration file where it takes no secret: not from a variable, and not from a descriptor.

/** Stands on the command line for an address that is secret. */
const STAND_IN = 'ordain-concealed';
const DEEPEST_INCLUDE = 16;

const KEYWORDS: Readonly<Record<string, string>> = {
  B: 'BindInterface',
  b: 'BindAddress',
  c: 'Ciphers',
  i: 'IdentityFile',
  J: 'ProxyJump',
  l: 'User',
  m: 'MACs',
  p: 'Port',
  S: 'ControlPath',
};

interface Concealed {
  readonly config: string;
  /** What a file cannot say. */
  readonly args: readonly string[];
  readonly destination: string;
}

/** Moves ssh's options into a file that then includes the ones that ssh would have read. */
export function concealed(options: readonly string[], address: string, hideAddress: boolean): Concealed {
  const [settings, args]: [string[], string[]] = [[], []];
  let files = [join(homedir(), '.ssh/config'), '/etc/ssh/ssh_config'];
  const words = [...options];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, flags = '', letter, attached] = /^-([^BbcDEeFIiJLlmOoPpQRSWw]*)(.)?(.*)$/s.exec(word) ?? [];
    if (flags) args.push(`-${flags}`);
    if (!letter) continue;
    const value = attached || (words.shift() ?? '');
    if (letter === 'F') files = value === 'none' ? [] : [resolve(value)];
    else if (letter === 'o') settings.push(value.replaceAll('\n', ' '));
    else if (letter in KEYWORDS) settings.push(`${KEYWORDS[letter]} ${letter === 'J' ? value : quoted(value)}`);
    else args.push(`-${letter}`, value);
  }
  const includes = files.map((file) => `Include ${quoted(file)}`);
  // An alias is no address, and stands in the open in those files anyway.
  if (!hideAddress || files.some((file) => renames(file, address))) {
    const config = [`Match originalhost ${quoted(address)}`, ...settings, 'Match all', ...includes, ''].join('\n');
    return { config, args, destination: address };
  }
  // In its final pass ssh holds `Host` lines against the real address. A jump host reads this file too.
  const config = [
    ...[`Match originalhost ${STAND_IN}`, ...settings, `HostName ${address.replaceAll('%', '%%')}`],
    ...[`Match final originalhost ${STAND_IN}`, ...includes],
    ...[`Match !originalhost ${STAND_IN}`, ...includes, ''],
  ].join('\n');
  return { config, args, destination: STAND_IN };
}

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', ' ')}"`;
}

/** Whether a configuration file may give `host` a `HostName`. */
function renames(file: string, host: string, depth = 0): boolean {
  let applies = true;
  for (const line of depth > DEEPEST_INCLUDE ? [] : orNone(() => readFileSync(file, 'utf8').split('\n'))) {
    const [keyword = '', ...values] = (line.match(/"[^"]*"|[^\s=]+/g) ?? []).map((word) => word.replaceAll('"', ''));
    const name = keyword.toLowerCase();
    if (name === 'host') applies = values.some((pattern) => matches(pattern, host));
    else if (name === 'match') applies = true;
    else if (applies && name === 'hostname') return true;
    else if (applies && name === 'include' && values.flatMap(included).some((each) => renames(each, host, depth + 1)))
      return true;
  }
  return false;
}

function included(pattern: string): string[] {
  const path = resolve(homedir(), '.ssh', pattern.replace(/^~(?=\/)/, homedir()));
  return orNone(() => readdirSync(dirname(path)))
    .filter((name) => matches(basename(path), name))
    .map((name) => join(dirname(path), name));
}

function matches(pattern: string, text: string): boolean {
  const source = pattern.replace(/\W/g, (mark) => (mark === '*' ? '.*' : mark === '?' ? '.' : `\\${mark}`));
  return new RegExp(`^${source}$`, 'i').test(text);
}

function orNone(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}
