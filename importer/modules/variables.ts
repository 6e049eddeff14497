import { join, relative, resolve } from 'node:path';
import { entry } from '../../core/collections.ts';
import { InputError } from '../../core/diagnostics.ts';
import { isDict, isValueList, type Value } from '../../project/values.ts';
import { type Call, type Converter, Unconvertible } from '../call.ts';
import { isTemplated, literalFlag, literalText, loneExpression, patternOf, Usage } from '../jinja.ts';
import type { Guards } from '../model.ts';
import { filesIn, firstExisting, isFile, isYamlName, mapIn, readVariables } from '../source/files.ts';
import { FREE_FORM, type Task } from '../source/task.ts';

const FILE = `${FREE_FORM}|file`;
const FIRST_FOUND =
  /^(?:lookup|query|q)\(\s*['"](?:ansible\.builtin\.)?first_found['"]\s*,\s*(\w+)\s*(,\s*errors\s*=\s*['"]ignore['"]\s*)?\)$/;

/** Files of which the first that exists is meant. */
interface Choice {
  readonly names: readonly string[];
  readonly optional: boolean;
}

export function definitionsOf(all: readonly ReadonlyMap<string, Value>[]): Map<string, Value[]> {
  const definitions = new Map<string, Value[]>();
  for (const [name, value] of all.flatMap((each) => [...each])) entry(definitions, name, () => []).push(value);
  return definitions;
}

/** What a task's file is chosen from, by `with_first_found` or by that lookup. */
export function firstFoundIn({ written, args }: Task, { locals }: Guards): Choice | undefined {
  const lookup = (value: Value | undefined): RegExpExecArray | null => FIRST_FOUND.exec(loneExpression(value) ?? '');
  const called = lookup(args.get(FREE_FORM) ?? args.get('file'));
  const looped = lookup(written.get('loop')?.value);
  const terms = written.get('with_first_found')?.value ?? locals.get((called ?? looped)?.[1] ?? '');
  if (terms === undefined) return undefined;
  const texts = (value: Value | undefined): string[] => [value ?? []].flat().map(String);
  const parts = (isValueList(terms) ? terms : [terms]).map((term) =>
    isDict(term) ? mapIn(term) : new Map([['files', term]]),
  );
  const names = parts.flatMap((part) => {
    const [files, paths] = [texts(part.get('files')), texts(part.get('paths'))];
    return paths.length === 0
      ? files
      : paths.flatMap((path) => files.map((file) => `${path.replace(/\/$/, '')}/${file}`));
  });
  return { names, optional: Boolean((called ?? looped)?.[2]) || parts.some((part) => literalFlag(part.get('skip'))) };
}

/** Adds an entry for the first of some files. Those outside the role's `vars/` are brought along. */
export function loadFiles(call: Call, { names, optional }: Choice, into?: string): void {
  const { unit, play } = call.frame;
  const own = join(unit.folder, 'vars');
  const found: string[] = [];
  const kept = names.map((written) => {
    const name = withKnownFolder(written, call);
    const stem = isTemplated(name)
      ? name.slice(0, name.indexOf('{')).replace(/[^/]*$/, '')
      : name.replace(/[^/]*$/, '');
    const rest = name.slice(stem.length);
    const matching = (folder: string): string[] =>
      (isTemplated(rest)
        ? filesIn(folder).filter(
            (file) =>
              isYamlName(file) &&
              patternOf(rest).test(file) &&
              (folder.includes('vars') || /\.(ya?ml|json)$/.test(file)),
          )
        : [rest]
      ).filter((file) => isFile(join(folder, file)));
    const folders = [own, unit.folder, join(unit.folder, 'tasks'), join(play.top, 'vars'), play.top].map((folder) =>
      resolve(folder, stem),
    );
    const folder = folders.find(
      (each, index) => (stem !== '' || !isTemplated(rest) || index === 0 || unit.isPlay) && matching(each).length > 0,
    );
    if (folder === undefined)
      return written.replace(/^(\{\{\s*role_path\s*\}\}\/|\.\.\/)?vars\//, unit.isPlay ? 'vars/' : '');
    const isOwn = !unit.isPlay && !relative(own, folder).startsWith('..');
    const place = isOwn
      ? relative(own, folder)
      : join(
          'vars',
          relative(play.top, folder)
            .replace(/^(\.\.(\/|$))+/, '')
            .replace(/^vars(\/|$)/, ''),
        );
    for (const file of matching(folder)) {
      found.push(join(folder, file));
      if (!isOwn) play.files.set(join(place, file), join(folder, file));
    }
    return place === '' ? rest : `${place}/${rest}`;
  });
  if (found.length === 0 && !optional)
    throw new Unconvertible(
      `No file of variables is found for ${names.join(' or ')}.`,
      'Add it to the role\'s vars/, and name it under "vars".',
    );
  const all = found.map((path) => readLeniently(path, names));
  const open = all.flatMap((each) => each ?? []);
  const defines = into ? new Map([[into, open]]) : all.includes(undefined) ? null : definitionsOf(open);
  const overruled = play.assignments.flatMap(({ set }) => [...(set?.keys() ?? [])]).find((name) => defines?.has(name));
  if (overruled)
    call.unsettled(
      `It loads "${overruled}", for which an earlier set_fact wins in Ansible, and the later entry here.`,
      'Put the entries of "vars" in the order that you want.',
    );
  call.assign({ file: { names: kept, into, optional }, defines, reach: 'own' });
}

/** What a template in a name happens to match need not be variables at all. */
function readLeniently(path: string, names: readonly string[]): Map<string, Value> | undefined {
  try {
    return readVariables(path);
  } catch (error) {
    if (error instanceof InputError && names.some(isTemplated)) return new Map();
    throw error;
  }
}

function includeVars(call: Call): void {
  const into = literalText(call.get('name'));
  const choice = firstFoundIn(call.task, call.guards);
  if (call.get('dir') !== undefined) {
    const name = call.required('dir');
    const { unit, play } = call.frame;
    const folder = firstExisting(name, [join(unit.folder, 'vars'), unit.folder, play.top]);
    if (folder === undefined || into)
      throw new Unconvertible(
        'Its folder of variables cannot be listed as single files.',
        'Name each file under "vars".',
      );
    for (const file of filesIn(folder).filter(isYamlName))
      loadFiles(call, { names: [join(folder, file)], optional: false });
    return;
  }
  const name = call.required(FILE);
  if (choice) call.guards = { ...call.guards, loops: call.frame.guards.loops };
  loadFiles(
    call,
    choice ?? {
      names: [name],
      optional: literalFlag(call.keyword('ignore_errors')) === true || call.keyword('failed_when') === false,
    },
    into,
  );
}

function setFact(call: Call): void {
  call.ignore('cacheable');
  if (call.get(FREE_FORM) !== undefined)
    throw new Unconvertible('Its variables come from a template.', 'Set each under "vars".');
  const set = new Map([...call.task.args].filter(([name]) => name !== 'cacheable'));
  for (const name of set.keys()) call.ignore(name);
  for (const name of set.keys())
    if (!new Usage().addValue(set.get(name)).names.has(name)) call.frame.play.results.delete(name);
  call.assign({ set, defines: [...set.keys()].some(isTemplated) ? null : definitionsOf([set]), reach: 'own' });
}

export const VARIABLES: Readonly<Record<string, Converter>> = { include_vars: includeVars, set_fact: setFact };

/** A path that starts with `role_path` or `playbook_dir` is known without any host. */
export function withKnownFolder(path: string, { frame: { unit, play } }: Call): string {
  return path.replace(/^\{\{\s*(role_path|playbook_dir)\s*\}\}/, (_, which) =>
    which === 'role_path' ? unit.folder : play.top,
  );
}
