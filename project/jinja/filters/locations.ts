import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { posix } from 'node:path';
import { statOf } from '../../paths.ts';
import { fail } from '../errors.ts';
import { Bytes } from '../python/bytes.ts';
import { unpack } from '../python/collection-methods.ts';
import { type Builtin, type Builtins, define } from '../python/functions.ts';
import { basename, dirname, glob, joinPaths, normalizePath, splitExtension } from '../python/paths.ts';
import { described, hex, joinEach, str } from '../python/print.ts';
import { asText, dictOf, isIterable, isMapping, itemsOf, type Py, tuple } from '../python/types.ts';

const URL_PARTS = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is;
const DRIVE = /^(?:.:|[\\/]{2}[^\\/]*(?:[\\/][^\\/]*)?)?/;

function ofText(run: (text: string) => Py): Builtin {
  return define('path', (path) => run(asText(path)));
}

function realPath(path: string): string {
  const absolute = posix.resolve(path);
  return statOf(absolute) ? realpathSync(absolute) : posix.join(realPath(dirname(absolute)), basename(absolute));
}

function commonPath(value: Py): string {
  const paths = itemsOf(value).map(asText);
  const roots = new Set(paths.map((path) => (path.startsWith('/') ? '/' : '')));
  if (roots.size !== 1) fail('The paths must be all absolute or all relative, and there must be one.');
  const [first = [], ...others] = paths.map((path) => path.split('/').filter((part) => part !== '' && part !== '.'));
  const end = first.findIndex((part, index) => others.some((other) => other[index] !== part));
  return [...roots].join('') + (end < 0 ? first : first.slice(0, end)).join('/');
}

function splitWindowsPath(path: string): { drive: string; rest: string; cut: number } {
  const drive = DRIVE.exec(path)?.[0] ?? '';
  const rest = path.slice(drive.length);
  return { drive, rest, cut: rest.replaceAll('\\', '/').lastIndexOf('/') + 1 };
}

function percentEncode(value: Py, inQuery: boolean): string {
  const bytes = (value instanceof Bytes ? value.data : Buffer.from(str(value))).toString('latin1');
  return bytes.replace(inQuery ? /[^\w.~-]/g : /[^\w.~/-]/g, (byte) =>
    inQuery && byte === ' ' ? '+' : `%${hex(byte.charCodeAt(0), 2).toUpperCase()}`,
  );
}

function urlEncode(value: Py): string {
  if (typeof value === 'string' || !isIterable(value)) return percentEncode(value, false);
  const pairs = isMapping(value) ? [...value] : itemsOf(value).map((pair) => unpack(pair, 2));
  return joinEach(pairs, (pair) => pair.map((part) => percentEncode(part, true)).join('='), '&');
}

function urlSplit(value: Py, wanted: Py = ''): Py {
  const [, scheme = '', netloc = '', path = '', query = '', fragment = ''] =
    URL_PARTS.exec(asText(value).trimStart()) ?? [];
  const at = netloc.lastIndexOf('@');
  const [, username = null, password = null] = (at >= 0 && /^([^:]*)(?::(.*))?$/s.exec(netloc.slice(0, at))) || [];
  const [, bracketed, host = bracketed, port] = /^(?:\[([^\]]*)\]|([^:]*))(?::(.*))?/s.exec(netloc.slice(at + 1)) ?? [];
  if (port && !(/^\d+$/.test(port) && Number(port) < 65_536)) fail(`${described(port)} is not a port.`);
  const parts = dictOf({
    fragment,
    hostname: host?.toLowerCase() || null,
    netloc,
    password,
    path,
    port: port ? Number(port) : null,
    query,
    scheme: scheme.toLowerCase(),
    username,
  });
  if (wanted === '') return parts;
  return parts.has(asText(wanted))
    ? (parts.get(asText(wanted)) ?? null)
    : fail(`A URL has no part ${described(wanted)}.`);
}

/** Paths and URLs. Those that look at files look at the controller's. */
export const LOCATION_FILTERS: Builtins = {
  basename: ofText(basename),
  dirname: ofText(dirname),
  splitext: ofText((path) => tuple(splitExtension(path))),
  normpath: ofText(normalizePath),
  realpath: ofText(realPath),
  relpath: define(
    'path start?',
    (path, start = '.') => posix.relative(asText(start), asText(path) || fail('The path is empty.')) || '.',
  ),
  commonpath: define('paths', commonPath),
  path_join: define('paths', (paths) => (typeof paths === 'string' ? paths : joinPaths(itemsOf(paths).map(asText)))),
  expanduser: ofText((path) => path.replace(/^~(?=\/|$)/, homedir)),
  expandvars: ofText((path) =>
    path.replace(/\$(?:(\w+)|\{(\w*)\})/g, (whole, bare?: string, braced = bare) =>
      Object.hasOwn(process.env, braced) ? (process.env[braced] ?? '') : whole,
    ),
  ),
  fileglob: ofText(glob),
  win_basename: ofText((path) => {
    const { rest, cut } = splitWindowsPath(path);
    return rest.slice(cut);
  }),
  win_dirname: ofText((path) => {
    const { drive, rest, cut } = splitWindowsPath(path);
    return drive + rest.slice(0, dirname(rest.slice(0, cut).replaceAll('\\', '/')).length);
  }),
  win_splitdrive: ofText((path) => {
    const { drive, rest } = splitWindowsPath(path);
    return tuple([drive, rest]);
  }),
  urlencode: define('value', urlEncode),
  urldecode: ofText((text) =>
    text
      .replaceAll('+', ' ')
      .replace(/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString()),
  ),
  urlsplit: define('value query?', urlSplit),
};
