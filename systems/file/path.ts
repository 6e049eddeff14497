import { GoalError } from '../../core/definition.ts';

const LONGEST_NAME = 255;
const LONGEST_PATH = 4000;

/** Half of a surrogate pair has no UTF-8 form. */
export function isStorable(text: string): boolean {
  return !/[\0\p{Surrogate}]/u.test(text);
}

/** One spelling for each path. `..` is refused, as it means something else behind a link. */
export function canonicalPath(path: string, field?: string): string {
  const refuse = (fault: string, hint?: string): never => {
    throw new GoalError(`The path ${JSON.stringify(path.slice(0, 200))} ${fault}.`, { field, hint });
  };
  const names = path.split('/').filter((name) => name !== '' && name !== '.');
  if (!path.startsWith('/')) refuse('is not absolute', 'Write it in full, starting with "/"; "~" is not expanded.');
  if (!isStorable(path)) refuse('holds a character that no file name can');
  if (names.includes('..')) refuse('holds ".."', 'Write the path that it stands for.');
  if (names.some((name) => Buffer.byteLength(name) > LONGEST_NAME)) {
    refuse(`has a name of more than ${LONGEST_NAME} bytes`);
  }
  if (Buffer.byteLength(path) > LONGEST_PATH) refuse(`is longer than ${LONGEST_PATH} bytes`);
  return `/${names.join('/')}`;
}

export function isCanonical(path: string): boolean {
  return path === '/' || (/^(\/[^/]+)+$/.test(path) && !/\/\.\.?(\/|$)/.test(path) && isStorable(path));
}

/** The root has none. */
export function parentOf(path: string): string | null {
  return path === '/' ? null : path.slice(0, path.lastIndexOf('/')) || '/';
}

/** Nearest first. */
export function ancestorsOf(path: string): string[] {
  const ancestors: string[] = [];
  for (let parent = parentOf(path); parent !== null; parent = parentOf(parent)) ancestors.push(parent);
  return ancestors;
}
