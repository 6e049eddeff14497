import { basename, dirname, join, resolve } from 'node:path';
import { groupBy } from '../core/collections.ts';
import { formatSource, InputError } from '../core/diagnostics.ts';
import { PROJECT_FILE } from '../project/config.ts';
import { readAnsibleConfig } from '../project/inventory/index.ts';
import { shownPath, statOf } from '../project/paths.ts';
import type { Value } from '../project/values.ts';
import { literalFlag, slug } from './jinja.ts';
import type { Outcome, Remark } from './model.ts';
import { Assignments } from './output/assignments.ts';
import { copyInventories, namesIn, VARS_FOLDERS } from './output/inventory.ts';
import { Roles } from './output/roles.ts';
import { Tree } from './output/tree.ts';
import { yamlText } from './output/yaml.ts';
import { type Reading, readPlaybook, readRoleFolder } from './playbook.ts';
import { reviewUsers } from './review.ts';
import { isFile } from './source/files.ts';
import { isRole } from './source/roles.ts';

export interface ImportOptions {
  /** A playbook, or a role's folder. */
  readonly source: string;
  readonly inventory?: readonly string[] | undefined;
  readonly out: string;
}

/** One task of the source, however often it is included. */
export interface ImportedTask extends Pick<Outcome, 'role' | 'name' | 'module' | 'status' | 'limits' | 'notes'> {
  readonly file: string;
  readonly line: number;
  readonly unsettled: readonly Remark[];
}

export interface Imported {
  readonly counts: Readonly<Record<'tasks' | Outcome['status'], number>>;
  readonly tasks: readonly ImportedTask[];
  readonly roles: readonly string[];
  /** Relative to the new project. */
  readonly written: readonly string[];
  readonly notes: readonly string[];
}

/** Writes a project from an Ansible playbook or role. It runs nothing, opens no vault, and overwrites nothing. */
export function importAnsible({ source, inventory = [], out }: ImportOptions): Imported {
  const path = resolve(source);
  const isPlaybook = isFile(path);
  const top = isPlaybook ? dirname(path) : path;
  const { plays, notes } = read(path, isPlaybook);
  const tree = new Tree();
  const config = readAnsibleConfig(top);
  // A role leaves "become" to the play that uses it.
  reviewUsers(plays, !isPlaybook || literalFlag(config.connection.get('ansible_become')?.value) === true);
  const sources =
    inventory.length > 0 ? inventory : config.inventory.filter((each) => isPlaybook && each.startsWith(top));
  for (const folder of new Set(isPlaybook ? [top, ...plays.map((play) => play.top)] : [])) {
    for (const part of [...VARS_FOLDERS, 'templates', 'files']) tree.addCopy(part, join(folder, part));
  }
  if (isPlaybook && isFile(join(top, 'ansible.cfg'))) {
    tree.addCopy('ansible.cfg', join(top, 'ansible.cfg'));
    notes.push(
      'ansible.cfg is copied, and the files that it names are not: see to a relative vault_password_file or private_key_file.',
    );
  }
  const copied = copyInventories(sources, top, tree);
  const [roles, assignments] = [new Roles(tree), new Assignments(namesIn(sources, top, config))];
  for (const play of plays) assignments.add(play, roles.add(play));
  assignments.write(tree);
  const settings = new Map<string, Value>([['name', slug(basename(resolve(out))) || 'project']]);
  if (copied.length > 0) settings.set('inventory', copied.length === 1 ? (copied[0] ?? '') : copied);
  else
    notes.push(`No inventory is given, so the only host is this machine. Name yours in ${PROJECT_FILE}, or with -i.`);
  if (plays.length > 1) notes.push('A host gets the roles of all its plays in one run, and no play waits for another.');
  tree.addText(PROJECT_FILE, yamlText(settings));
  const tasks = tasksOf(plays.flatMap(({ outcomes }) => outcomes));
  const count = (status: Outcome['status']): number => tasks.filter((task) => task.status === status).length;
  const counts = {
    tasks: tasks.length,
    converted: count('converted'),
    unneeded: count('unneeded'),
    unsettled: count('unsettled'),
  };
  return {
    counts,
    tasks,
    roles: roles.names,
    written: tree.write(resolve(out)),
    notes: [...notes, ...assignments.notes],
  };
}

function read(path: string, isPlaybook: boolean): Reading {
  const reading = isPlaybook ? readPlaybook(path) : isRole(path) ? readRoleFolder(path) : undefined;
  if (reading && reading.plays.length > 0) return reading;
  const message = `${shownPath(path)} ${reading ? 'holds no play' : statOf(path) ? 'is neither a playbook nor a role' : 'does not exist'}.`;
  throw new InputError({
    kind: 'usage',
    message,
    sources: [],
    hint: 'Name a playbook, such as site.yml, or the folder of a role, which has tasks/.',
  });
}

/** A task that is used several times counts once, by the worst that became of it. */
function tasksOf(outcomes: readonly Outcome[]): ImportedTask[] {
  return [...groupBy(outcomes, ({ source, name }) => `${formatSource(source)} ${name}`).values()].flatMap((uses) => {
    const worst = ['unsettled', 'converted', 'unneeded']
      .map((status) => uses.find((use) => use.status === status))
      .find(Boolean);
    if (!worst) return [];
    const { source, notes, ...rest } = worst;
    return [{ ...rest, file: source.file, line: source.line, notes: [...new Set(notes)] }];
  });
}
