import { lstatSync, readdirSync } from 'node:fs';
import { posix } from 'node:path';
import { statOf } from '../../paths.ts';
import { spend } from '../meter.ts';
import { Pattern } from '../regex/pattern.ts';
import { escapeRegExp, stripEnd } from './text.ts';

export function basename(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function dirname(path: string): string {
  const head = path.slice(0, path.lastIndexOf('/') + 1);
  return stripEnd(head, '/') || head;
}

export function splitExtension(path: string): [string, string] {
  const name = basename(path).replace(/^\.+/, '');
  const cut = name.includes('.') ? path.lastIndexOf('.') : path.length;
  return [path.slice(0, cut), path.slice(cut)];
}

export function joinPaths(paths: readonly string[]): string {
  return paths.reduce((joined, path) => {
    if (path.startsWith('/')) return path;
    return joined === '' || joined.endsWith('/') ? joined + path : `${joined}/${path}`;
  }, '');
}

export function normalizePath(path: string): string {
  const normal = posix.normalize(path).replace(/(?<=.)\/$/, '');
  return /^\/\/(?!\/)/.test(path) ? `/${normal}` : normal;
}

/** None for what cannot be listed, as in the shell. */
function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

export function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}

/** The files that match a shell pattern, in order. */
export function glob(pattern: string): string[] {
  const expand = (folder: string, part: string): string[] => {
    spend(1000);
    if (!/[*?[]/.test(part)) return [folder + part];

    const source = part.replace(/\[!?[^/][^\]]*\]|./gs, (piece) => {
      if (piece.length > 1) return piece.replace('[!', '[^').replaceAll('\\', '\\\\');
      return piece === '*' ? '.*' : piece === '?' ? '.' : escapeRegExp(piece);
    });
    const fits = (name: string): boolean =>
      (part.startsWith('.') || !name.startsWith('.')) &&
      Pattern.compile(source, 's').find(name, 'fullmatch') !== undefined;
    return entriesOf(folder || '.')
      .filter(fits)
      .sort()
      .map((name) => folder + name);
  };
  return pattern
    .split('/')
    .reduce((found, part, index) => found.flatMap((path) => expand(index > 0 ? `${path}/` : path, part)), [''])
    .filter((path) => statOf(path)?.isFile());
}
