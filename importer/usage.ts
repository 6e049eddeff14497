import { join } from 'node:path';
import { entry } from '../core/collections.ts';
import { InputError } from '../core/diagnostics.ts';
import { searchPath } from '../project/scope/files.ts';
import { isTemplated, patternOf, Usage } from './jinja.ts';
import type { Assignment, Goal, Unit } from './model.ts';
import type { Play } from './play.ts';
import { filesIn, firstExisting, isFile, readOpenText } from './source/files.ts';

const templates = new WeakMap<Unit, Map<string, Usage>>();

/** What a goal or an assignment reads by itself, without the conditions that were judged before it. */
export function usageOf(placed: Goal | Assignment): Usage {
  const { when, loops, locals } = placed.guards;
  const usage = new Usage().addValue([...locals.values()]);
  for (const { text } of when) usage.addExpression(text);
  for (const [, list] of loops) usage.addExpression(list);
  if ('system' in placed) usage.addValue([placed.key, ...Object.values(placed.fields).map((value) => value ?? null)]);
  else usage.addValue([...(placed.set ?? []), placed.file?.names ?? []]);
  const name = 'system' in placed ? placed.fields.template : undefined;
  const own = typeof name === 'string' ? templatesFor(name, placed.unit) : [];
  const reached = [usage, ...own].some((each) => each.readsTemplates) ? templatesFor('{{ any }}', placed.unit) : own;
  for (const each of [...own, ...reached]) for (const read of each.names) usage.names.add(read);
  for (const each of isTemplated(name) ? [] : own)
    for (const fault of each.faults) usage.faults.add(`${fault} in ${name}`);
  return usage;
}

/** With all that the values of its variables read in turn. */
export function deepened(usage: Usage, play: Play): Usage {
  for (const name of usage.names) usage.addValue(play.valuesOf(name));
  return usage;
}

/** Of all the templates that a name may come to. */
function templatesFor(name: string, unit: Unit): Usage[] {
  const fitting = (folder: string): string[] =>
    filesIn(folder).flatMap((each) => (patternOf(name).test(each) ? [join(folder, each)] : []));
  const paths = isTemplated(name)
    ? homesOf(unit).flatMap((home) => fitting(join(home, 'templates')))
    : [unit.strays.get(join('templates', name)) ?? firstExisting(name, searchPath(homesOf(unit), 'templates')) ?? ''];
  const known = templates.get(unit) ?? new Map<string, Usage>();
  templates.set(unit, known);
  return paths.filter(isFile).map((path) => entry(known, path, () => new Usage().addFile(textOf(path))));
}

/** A unit's folder, then those of the roles and the play around it. */
export function homesOf(unit: Unit | undefined): string[] {
  return unit ? [unit.folder, ...homesOf(unit.parent)] : [];
}

/** A folder of templates may hold pictures too. */
function textOf(path: string): string {
  try {
    return readOpenText(path) ?? '';
  } catch (error) {
    if (error instanceof InputError) return '';
    throw error;
  }
}
