import type { Fields } from '../../core/state.ts';
import { ancestorsOf, parentOf } from './path.ts';

const [OTHERS_READ, OTHERS_ENTER, SCRATCH] = [0o4, 0o1, 0o1002];

/** Whether its mode, or that of a folder on the way, keeps other users from reading a file. */
export function isPrivate(path: string, at: (path: string) => Fields | undefined): boolean {
  const has = (where: string | null, bits: number): boolean | undefined => {
    const mode = where === null ? undefined : at(where)?.mode;
    return typeof mode === 'string' ? (Number.parseInt(mode, 8) & bits) === bits : undefined;
  };
  // mktemp closes every folder that it makes in /tmp, whatever that is to hold.
  const isClosed = (folder: string): boolean => has(folder, OTHERS_ENTER) === false && !has(parentOf(folder), SCRATCH);
  return at(path)?.type === 'file' && (!has(path, OTHERS_READ) || ancestorsOf(path).some(isClosed));
}
