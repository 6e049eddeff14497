import { basename, dirname, join, resolve } from 'node:path';
import { shownPath } from '../project/paths.ts';
import { isDict } from '../project/values.ts';
import { Written } from '../project/written.ts';
import { Unconvertible } from './call.ts';
import { convertTask } from './convert.ts';
import { convertHandlers } from './handlers.ts';
import { inside } from './inherit.ts';
import { shortName, slug } from './jinja.ts';
import { UNGUARDED, type Unit } from './model.ts';
import { definitionsOf, loadFiles } from './modules/variables.ts';
import { type Frame, Play } from './play.ts';
import { review } from './review.ts';
import { isFile, listIn, mainFiles, readList, variablesIn } from './source/files.ts';
import type { Task } from './source/task.ts';
import { addHandlers, walkRole, walkRoleEntry, walkTasks } from './walk.ts';

const SECTIONS = ['pre_tasks', 'roles', 'tasks', 'post_tasks'];
/** What a play's keyword becomes on the command line. */
const AS_FLAGS: Readonly<Record<string, string>> = {
  remote_user: 'Give its remote_user with -u, or as ansible_user.',
  user: 'Give its user with -u, or as ansible_user.',
  port: 'Give its port as ansible_port.',
  serial: 'Give its serial with --serial.',
  max_fail_percentage: 'Give its max_fail_percentage with --max-fail.',
  become_method: 'Ordain becomes another user with sudo only.',
};

export interface Reading {
  readonly plays: Play[];
  readonly notes: string[];
}

/** A role by itself is a play that gives it to every host. */
export function readRoleFolder(folder: string): Reading {
  const play = new Play('all', 'all', folder, { file: shownPath(folder), line: 1 });
  walkRole(folder, (part) => mainFiles(join(folder, part)), new Map(), frameOf(play, []), 'listed');
  convertHandlers(play);
  review(play, []);
  return { plays: [play], notes: [] };
}

/** `around` holds the `import_playbook` entries that led here. */
export function readPlaybook(
  path: string,
  reading: Reading = { plays: [], notes: [] },
  around: readonly Written[] = [],
): Reading {
  for (const written of readList(path, 'plays')) {
    const [, imported] =
      written.entries('A play').find(([key]) => /^(import_playbook|include)$/.test(shortName(key))) ?? [];
    if (!imported) {
      readPlay(written, path, reading, around);
      continue;
    }
    const other = resolve(dirname(path), String(imported.value).trim());
    const isOpen = [written, ...around].some((each) => each.source().file === shownPath(other));
    if (isOpen) throw imported.error('invalid_playbook', 'The playbooks import each other in a circle.');
    if (!isFile(other))
      throw imported.error(
        'missing_file',
        'This playbook is not found.',
        'Name it without variables, from the folder of this one.',
      );
    readPlaybook(other, reading, [...around, written]);
  }
  return reading;
}

function readPlay(written: Written, path: string, { plays, notes }: Reading, around: readonly Written[]): void {
  const hosts = written
    .get('hosts')
    ?.items()
    .map(({ value }) => String(value))
    .join(',');
  if (!hosts)
    throw written.error(
      'invalid_playbook',
      'A play must have "hosts".',
      'To import a list of tasks, name its playbook or its role.',
      'key',
    );
  const title = written.get('name')?.value;
  const stem =
    slug(typeof title === 'string' ? title : '') ||
    slug(`${basename(path).replace(/\.\w+$/, '')} ${hosts === 'all' ? '' : hosts}`) ||
    'play';
  const name = plays.some((other) => other.name === stem) ? `${stem}-${plays.length + 1}` : stem;
  const play = new Play(name, hosts, dirname(path), written.source('key'));
  const earlier = [...plays];
  plays.push(play);
  for (const [register] of earlier.flatMap(({ results }) => [...results]))
    play.results.set(register, { kind: 'unknown' });
  for (const [key, advice] of Object.entries(AS_FLAGS)) {
    const given = written.get(key);
    if (given && given.value !== 'sudo') notes.push(`${given.source().file}:${given.source().line}: ${advice}`);
  }
  if (written.get('connection')?.value === 'local') play.connection.set('ansible_connection', 'local');
  const entered = [...around, written].reduce((frame, each) => inside(each, frame), frameOf(play, [path]));
  // The user of a whole play is that of the connection.
  const keywords = new Map([...entered.keywords].filter(([key]) => key !== 'remote_user'));
  const frame = { ...entered, keywords, yielding: new Set<string>(), guards: { ...entered.guards, locals: new Map() } };
  loadVariables(
    written,
    new Map([...entered.guards.locals, ...around.flatMap((each) => [...variablesIn(each.get('vars'))])]),
    frame,
  );
  const prompts = written.get('vars_prompt');
  if (prompts) {
    convertTask(taskFor('vars_prompt', prompts), { ...frame, keywords: new Map() }, UNGUARDED, () => {
      throw new Unconvertible('Nothing asks for its variables.', 'Give them with -e @FILE, or in the inventory.');
    });
  }
  for (const section of SECTIONS) {
    const entries = listIn(written.get(section), section === 'roles' ? 'roles' : 'tasks');
    if (section === 'roles') for (const each of entries) walkRoleEntry(each, frame);
    else walkTasks(entries, frame);
    if (section !== 'roles') play.flushes.push(play.nextPosition());
  }
  addHandlers(listIn(written.get('handlers'), 'handlers'), frame);
  convertHandlers(play);
  review(play, earlier);
}

function loadVariables(written: Written, variables: Unit['args'], frame: Frame): void {
  const { play, unit } = frame;
  for (const [name, value] of variables) {
    if (/^ansible_(connection|user|port|become\w*|ssh_\w+)$/.test(name)) play.connection.set(name, value);
  }
  if (variables.size > 0) {
    const name = join('vars', `${play.name}.play.yml`);
    play.files.set(name, variables);
    play.assignments.push({
      unit,
      position: -1,
      guards: UNGUARDED,
      file: { names: [name] },
      defines: definitionsOf([variables]),
      reach: 'readers',
    });
  }
  for (const each of written.get('vars_files')?.items() ?? []) {
    if (each.value === null || isDict(each.value)) continue;
    const names = each.items().map(({ value }) => String(value));
    const task = { ...taskFor('vars_files', each), name: `vars_files ${names.join(', ')}` };
    const before = play.assignments.length;
    convertTask(task, { ...frame, keywords: new Map() }, UNGUARDED, (call) =>
      loadFiles(call, { names, optional: false }),
    );
    // A role's own vars outrank them, wherever the role stands.
    play.assignments.push(
      ...play.assignments.splice(before).map((loaded) => ({ ...loaded, position: -1, reach: 'readers' as const })),
    );
  }
}

/** A keyword of a play is counted, and marked, as a task. */
function taskFor(keyword: string, given: Written): Task {
  const written = Written.of({ value: new Map([[keyword, given.value]]), source: given.source() });
  return { written, name: keyword, module: keyword, args: new Map() };
}

function frameOf(play: Play, files: readonly string[]): Frame {
  const own = { name: play.name, prefix: play.name, folder: play.top, isPlay: true, isWhole: true, parent: undefined };
  const variables = { defaults: new Map(), args: new Map(), yielding: new Set<string>(), isPrivate: false };
  const unit: Unit = { ...own, ...variables, position: 0, includes: [], strays: new Map() };
  play.units.push(unit);
  const inherited = { keywords: new Map(), tags: [], yielding: new Set<string>(), environment: new Map() };
  return { play, unit, guards: UNGUARDED, ...inherited, files };
}
