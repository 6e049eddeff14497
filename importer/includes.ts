import { dirname, join, relative, resolve } from 'node:path';
import { type Call, Unconvertible } from './call.ts';
import { expressionOf, isTemplated, operand, patternOf, unbraced } from './jinja.ts';
import { firstFoundIn, withKnownFolder } from './modules/variables.ts';
import { filesIn, isFile, readOpenText } from './source/files.ts';
import { FREE_FORM } from './source/task.ts';

/** The files that an include may read, each with the test that says so where a variable chooses. */
export function includedFiles(call: Call, isTooDeep: boolean): { path: string; test?: string }[] {
  const { unit, play, files } = call.frame;
  const choice = firstFoundIn(call.task, call.guards);
  const written = choice?.names ?? [call.required(`${FREE_FORM}|file`)];
  const names = written.map((name) => withKnownFolder(name, call));
  const folders = [dirname(files.at(-1) ?? ''), join(unit.folder, 'tasks'), unit.folder, play.top];
  const found = new Map(
    names.flatMap((name) => candidates(name, folders, names.length === 1 && !isTemplated(name) ? [] : files)).reverse(),
  );
  if (isTooDeep || [...found.values()].some((path) => files.includes(path))) {
    throw new Unconvertible('It includes itself.', 'Write what repeats with "for_each".');
  }
  if (found.size === 0 && !choice?.optional)
    throw new Unconvertible(`No file of tasks is found for ${written.join(' or ')}.`, 'Write its goals by hand.');
  const [first] = names;
  const fixed = first === undefined || isTemplated(first) ? undefined : found.get(first);
  if (fixed) return [{ path: fixed }];
  const expressions = names.map(expressionOf);
  if (expressions.includes(undefined))
    throw new Unconvertible('Jinja statements choose the file.', 'Write its goals by hand.');
  const known = `[${[...found.keys()]
    .sort()
    .map((name) => `'${name}'`)
    .join(', ')}]`;
  const chosen =
    names.length === 1
      ? operand(expressions[0] ?? '')
      : `[${expressions.join(', ')}] | select('in', ${known}) | first | default('')`;
  if (!choice?.optional)
    call.limit(`${chosen} not in ${known}`, 'the file that it names is not among those that were imported');
  return [...found].sort().map(([name, path]) => ({ path, test: unbraced(simplified(chosen, name)) }));
}

/** By the name that would lead to each. */
function candidates(name: string, folders: readonly string[], open: readonly string[]): [string, string][] {
  if (!isTemplated(name)) {
    const path = folders.map((folder) => resolve(folder, name)).find(isFile);
    return path ? [[name, path]] : [];
  }
  const stem = name.slice(0, name.indexOf('{')).replace(/[^/]*$/, '');
  const pattern = patternOf(name);
  // A file that another task includes by its name is not also one of a set to choose from.
  const named = open.map((path) => readOpenText(path) ?? '').join('\n');
  const isTaken = (file: string): boolean =>
    name.startsWith('{{') && new RegExp(`[:=]\\s*["']?${patternOf(file).source.slice(1, -1)}`).test(named);
  const matches = folders.map((folder) =>
    filesIn(resolve(folder, stem))
      .filter(
        (file) =>
          /\.ya?ml$/.test(file) &&
          file.split('/').length ===
            name
              .slice(stem.length)
              .replace(/\{\{.*?\}\}/g, '')
              .split('/').length,
      )
      .map((file): [string, string] => [stem + file, resolve(folder, stem, file)])
      .filter(
        ([file, path]) =>
          pattern.test(file) &&
          !file.includes("'") &&
          !open.includes(path) &&
          !isTaken(relative(stem, file)) &&
          !isPlaybook(path),
      ),
  );
  return matches.find((each) => each.length > 0) ?? [];
}

function isPlaybook(path: string): boolean {
  const text = readOpenText(path) ?? '';
  return /^[- ] (hosts|import_playbook):/m.test(text) || !/^\s*- /m.test(text.replace(/^\w.*/ms, ''));
}

/** `('setup-' ~ family ~ '.yml') == 'setup-Debian.yml'` says no more than that the family is Debian. */
function simplified(chosen: string, name: string): string {
  const [, before = '', middle, after = ''] =
    /^\((?:'([^']*)' ~ )?([\w.]+|\([^()]*\))(?: ~ '([^']*)')?\)$/.exec(chosen) ?? [];
  const value = name.slice(before.length, name.length - after.length);
  return middle === undefined || /^[\d.]+$/.test(value) ? `${chosen} == '${name}'` : `${middle} == '${value}'`;
}
