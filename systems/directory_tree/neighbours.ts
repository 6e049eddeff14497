import { elementsOf } from '../../core/conditions.ts';
import { type Fields, parseAddress } from '../../core/state.ts';
import { filesOf } from '../repository/paths.ts';

/** The systems whose keys are paths. */
const BY_PATH = ['file', 'download', 'archive', 'git', 'directory_tree', 'mount'];

/** Patterns for the goals that may have something in a tree, which it leaves to them. */
export function neighboursOf(path: string, exact: boolean): string[] {
  return [
    ...BY_PATH.flatMap((system) => [`${system}:${path}`, `${system}:${path}/*`]),
    ...(filesOf('*').some((file) => file.startsWith(`${path}/`)) ? ['repository:*'] : []),
    'authorized_key:*',
    ...(exact ? ['user:*'] : []),
  ];
}

/** The lines of `$spared` in strays.sh. */
export function sparedBy({ exact, path, declared }: Fields): string[] {
  const inside = (entry: string, ending = ''): string[] =>
    entry.startsWith(`${String(path)}/`) ? [`.${entry.slice(String(path).length)}${ending}`] : [];
  const lines = elementsOf(declared).flatMap((address) => {
    const { system, key = '' } = parseAddress(String(address)) ?? {};
    if (system === 'file' || system === 'download') return inside(key);
    if (system === 'repository') return filesOf(key).flatMap((file) => inside(file));
    if (system === 'mount') return inside(key, '/');
    if (system === 'user') return `home:${key}`;
    // One that gives its `path` is there as a file.
    if (system === 'authorized_key') return /^\S+ \//.test(key) ? [] : `keys:${key.split(' ', 1)[0]}`;
    // An archive's key may end in its name.
    const folder = system === 'archive' ? key.replace(/\/\/.*/s, '') : key;
    // What fills this very folder may be given an owner or a mode, and is never a stray.
    return folder === path && exact ? './' : inside(folder, '/');
  });
  return [...new Set(lines)].filter((line) => !/\p{Cc}/u.test(line));
}
