import { basename, dirname, join, relative } from 'node:path';
import { shownPath } from '../project/paths.ts';
import type { Value } from '../project/values.ts';
import { Written } from '../project/written.ts';
import { Unconvertible } from './call.ts';
import { convertTask, outcomeFor } from './convert.ts';
import { includedFiles } from './includes.ts';
import { INHERITED, inside } from './inherit.ts';
import { isTemplated, literalFlag, literalText, slug } from './jinja.ts';
import { withLoop } from './loops.ts';
import { type Guards, UNGUARDED, type Unit } from './model.ts';
import { definitionsOf, firstFoundIn } from './modules/variables.ts';
import { type Frame, isLeftOut } from './play.ts';
import { listIn, mainFiles, readList, readVariables, readYaml, variablesIn } from './source/files.ts';
import { findRole } from './source/roles.ts';
import { FREE_FORM, parseTask, type Task } from './source/task.ts';

const ROLE_KEYWORDS = [
  ...INHERITED,
  'role',
  'name',
  'when',
  'tags',
  'vars',
  'environment',
  'become_method',
  'src',
  'version',
  'scm',
];
const DEEPEST = 50;
const MOST_TASKS = 20_000;

export function walkTasks(tasks: readonly Written[], frame: Frame): void {
  for (const written of tasks) walkTask(parseTask(written), frame);
}

export function walkTask(task: Task, outer: Frame): void {
  const { written, module } = task;
  if (outer.play.outcomes.length > MOST_TASKS) {
    throw written.error(
      'limit',
      `A play comes to more than ${MOST_TASKS.toLocaleString('en')} tasks.`,
      'Import its roles one by one.',
    );
  }
  const isDynamic = module === 'include_tasks' || module === 'include_role';
  const isInclude = /^(include|(include|import)_(tasks|role))$/.test(module);
  const frame = inside(written, outer, isDynamic);
  // A file that is chosen by first_found is no loop.
  const isChoice =
    (isInclude || module === 'include_vars') && written.get('with_first_found') && firstFoundIn(task, frame.guards);
  const guards = isChoice ? frame.guards : withLoop(frame.guards, written);
  // What lies within a block or an import inherits the tag, and may have "always" too.
  if (isLeftOut(frame) && (isDynamic || !(isInclude || module === 'block'))) {
    convertTask(task, frame, frame.guards, (call) => {
      call.note('It is left out, as its tag is "never".');
      call.unneeded();
    });
  } else if (!guards)
    refuse(task, frame, 'Ordain has nothing for its loop.', 'Write its goal by hand, with "for_each".');
  else if (module === 'block') walkBlock(task, frame);
  else if (!isInclude) convertTask(task, frame, guards);
  else {
    const applied = task.args.has('apply')
      ? inside(written.holding(task.args.get('apply') ?? null), { ...frame, guards })
      : { ...frame, guards };
    (module.endsWith('_role') ? includeRole : includeTasks)(task, applied);
  }
}

function refuse(task: Task, frame: Frame, reason: string, advice: string): void {
  convertTask(task, frame, frame.guards, () => {
    throw new Unconvertible(reason, advice);
  });
}

function walkBlock({ written }: Task, frame: Frame): void {
  walkTasks(listIn(written.get('block'), 'tasks'), frame);
  for (const each of listIn(written.get('rescue'), 'tasks')) {
    refuse(
      parseTask(each),
      frame,
      'It is in a "rescue", and a run that fails rolls back.',
      'See whether the rollback is enough.',
    );
  }
  walkTasks(listIn(written.get('always'), 'tasks'), frame);
}

function includeTasks(task: Task, frame: Frame): void {
  const given = [...task.args].filter(([name]) => ![FREE_FORM, 'file', 'apply'].includes(name));
  const guards: Guards = { ...frame.guards, locals: new Map([...frame.guards.locals, ...given]) };
  let files: ReturnType<typeof includedFiles> = [];
  convertTask(task, { ...frame, keywords: new Map() }, guards, (call) => {
    files = includedFiles(call, frame.files.length > DEEPEST);
  });
  const at = frame.play.nextPosition();
  for (const { path, test } of files) {
    const when = test ? [...guards.when, { text: test, at }] : guards.when;
    walkTasks(readList(path, 'tasks'), { ...frame, guards: { ...guards, when }, files: [...frame.files, path] });
  }
}

function includeRole(task: Task, frame: Frame): void {
  const { written, args } = task;
  const name = args.get('name') ?? args.get('role') ?? args.get(FREE_FORM);
  // In a loop they differ from turn to turn, so they stay with the goals.
  const given = frame.guards.loops.length > 0 ? new Map<string, Value>() : variablesIn(written.get('vars'));
  const locals = new Map([...frame.guards.locals].filter(([key]) => !given.has(key)));
  const inner = { ...frame, guards: { ...frame.guards, locals } };
  if (useRole(task, name, given, inner)) outcomeFor(task, frame);
}

/** An entry of a play's `roles`, or of a role's `dependencies`. */
export function walkRoleEntry(entry: Written, outer: Frame): void {
  const written = typeof entry.value === 'string' ? entry.holding(new Map([['role', entry.value]])) : entry;
  const name = written.get('role')?.value ?? written.get('name')?.value;
  const params = written.entries('A role', 'a name or a map').filter(([key]) => !ROLE_KEYWORDS.includes(key));
  const args = new Map([
    ...variablesIn(written.get('vars')),
    ...params.map(([key, { value }]) => [key, value] as const),
  ]);
  const frame = inside(written, outer);
  const task: Task = { written, name: `role ${String(name)}`, module: 'role', args: new Map() };
  const yielding = new Set([...frame.yielding].filter((name) => !params.some(([key]) => key === name)));
  useRole(task, name, args, { ...frame, yielding, guards: { ...frame.guards, locals: outer.guards.locals } });
}

/** False if it is marked instead. */
function useRole(task: Task, name: Value | undefined, args: ReadonlyMap<string, Value>, outer: Frame): boolean {
  const { play, unit: parent } = outer;
  const folder =
    typeof name === 'string' && !isTemplated(name)
      ? findRole(name, play.top, parent.isPlay ? undefined : parent.folder)
      : undefined;
  const from = (part: string): string[] =>
    mainFiles(join(folder ?? '', part), literalText(task.args.get(`${part}_from`)));
  const isChosen = ['tasks', 'vars', 'defaults', 'handlers'].some((part) => isTemplated(task.args.get(`${part}_from`)));
  if (isTemplated(name) || isChosen)
    refuse(
      task,
      outer,
      'A variable chooses the role, or its files.',
      'Import each such role, and list it under "roles".',
    );
  else if (!folder)
    refuse(task, outer, `The role "${String(name)}" is not found.`, 'Install it beside the others, and import again.');
  else if (outer.files.length > DEEPEST || from('tasks').some((path) => outer.files.includes(path))) {
    refuse(task, outer, 'The role includes itself.', 'Write what repeats with "for_each".');
  } else {
    const isPrivate = task.module === 'include_role' && !literalFlag(task.args.get('public'));
    walkRole(folder, from, args, outer, task.module === 'role' ? 'listed' : isPrivate ? 'private' : 'public');
    return true;
  }
  return false;
}

export function walkRole(
  folder: string,
  from: (part: string) => string[],
  args: ReadonlyMap<string, Value>,
  outer: Frame,
  use: 'listed' | 'public' | 'private',
): void {
  const runsOnce = use === 'listed';
  const { play, unit: parent } = outer;
  const uses = play.units.filter((each) => !each.isPlay && each.folder === folder);
  const same = uses.find((each) => each.isWhole && each.args.size + args.size === 0);
  if (same && runsOnce) {
    parent.includes.push(same);
    return;
  }
  const name = basename(folder)
    .replace(/^ansible-(role-)?(?=.)/, '')
    .replace(/[^\w.-]/g, '_')
    .replace(/^[.-]/, '_');
  const prefix = uses.length === 0 ? name : `${name}-${uses.length + 1}`;
  const own = {
    name,
    prefix,
    folder,
    isPlay: false,
    isWhole: runsOnce && outer.guards.when.length === 0 && !isLeftOut(outer),
    parent,
    args,
    yielding: new Set([...args.keys()].filter((each) => outer.yielding.has(each))),
    isPrivate: use === 'private' || parent.isPrivate,
    position: play.nextPosition(),
  };
  const unit: Unit = { ...own, defaults: new Map(), includes: [], strays: new Map() };
  play.units.push(unit);
  parent.includes.push(unit);
  const frame: Frame = { ...outer, unit, files: [...outer.files, ...from('tasks').slice(0, 1)] };
  loadVariables(frame, from);
  const [meta] = mainFiles(join(folder, 'meta'));
  for (const each of listIn(meta ? readYaml(meta)?.get('dependencies') : undefined, 'roles'))
    walkRoleEntry(each, frame);
  if (uses.length === 0)
    for (const path of from('handlers')) addHandlers(readList(path, 'handlers'), { ...frame, files: [path] });
  for (const path of from('tasks').slice(0, 1)) walkTasks(readList(path, 'tasks'), frame);
}

function loadVariables(frame: Frame, from: (part: string) => string[]): void {
  const { play, unit } = frame;
  for (const path of from('defaults')) {
    const variables = readVariables(path);
    for (const [name, value] of variables ?? []) unit.defaults.set(name, value);
    if (variables) continue;
    const name = `defaults-${slug(basename(path))}.yml`;
    unit.strays.set(join('vars', name), path);
    const task: Task = {
      written: Written.of({ value: new Map(), source: { file: shownPath(path), line: 1 } }),
      name: 'defaults',
      module: 'defaults',
      args: new Map(),
    };
    refuse(
      task,
      frame,
      'The defaults are a vault, which a role file cannot hold.',
      `Move vars/${name} to group_vars/all/.`,
    );
  }
  for (const path of from('vars')) {
    const variables = readVariables(path);
    const defines = variables ? definitionsOf([variables]) : null;
    const file = { names: [relative(join(unit.folder, 'vars'), path)] };
    if (variables?.size !== 0)
      play.assignments.push({ unit, position: 0, guards: UNGUARDED, file, defines, reach: 'own' });
  }
}

export function addHandlers(handlers: readonly Written[], outer: Frame): void {
  const keywords = new Map([...outer.keywords].filter(([key]) => key !== 'notify'));
  const frame = { ...outer, keywords, tags: [], guards: UNGUARDED };
  for (const task of handlers.map(parseTask)) {
    const file = /^(import_tasks|include)$/.test(task.module)
      ? (task.args.get(FREE_FORM) ?? task.args.get('file'))
      : undefined;
    const [path] = typeof file === 'string' ? mainFiles(dirname(frame.files.at(-1) ?? ''), file) : [];
    if (task.module === 'block') addHandlers(listIn(task.written.get('block'), 'handlers'), frame);
    else if (path && !frame.files.includes(path))
      addHandlers(readList(path, 'handlers'), { ...frame, files: [...frame.files, path] });
    else frame.play.handlers.push({ task, frame });
  }
}
