import { wordsOf } from '../shared/output.ts';

const swapped = (name: string): string => name.replace(/[./]/g, (sign) => (sign === '.' ? '/' : '.'));

/** With dots between its parts, and a slash for a dot within one: `net.ipv4.conf.eth0/100.rp_filter`. */
export function canonicalName(name: string): string {
  return /^[^.]*\//.test(name) ? swapped(name.replace(/^\//, '')) : name;
}

/** Below /proc/sys. */
export function pathOf(name: string): string {
  return swapped(name);
}

/** No part is empty or starts with a slash, so its path cannot hold `..`. */
export function isName(name: string): boolean {
  return /^\w[\w@%+*/-]*(\.[\w@%+*-][\w@%+*/-]*)+$/.test(name);
}

/** The kernel reads any white space between the parts of a value, and prints tabs. */
export function canonicalValue(value: string): string {
  return wordsOf(value).join(' ');
}

/** A goal that leaves the kernel alone has its file in the key too, so a name may be in one file and out of another. */
export function fileOnlyKey(name: string, path: string): string {
  return `${name} in ${path}`;
}

export function nameIn(key: string): string {
  return key.split(' ', 1)[0] ?? '';
}
