import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ORDAIN, Scratch } from '../support/cli.ts';

const { exitCode, openProject } = await import(join(ORDAIN, '../index.js'));

// The model knows nothing of claims: a host is its original files with the remaining roles laid over them.

const FILES = ['old.txt', 'new.txt', 'made/a.txt', 'made/deep/b.txt', 'kept/c.txt'];
const LINES = ['alpha = 1', 'beta = 2', 'gamma = 3'];
const ORIGINAL = {
  kept: { mode: '0750' },
  'old.txt': { mode: '0600', content: 'original\n' },
  'kept/c.txt': { mode: '0644', content: 'also original' },
  tree: { mode: '0750' },
  'tree/data': { mode: '0640', content: 'theirs\n' },
  'tree/more': { mode: '0600', content: 'more\n' },
  'whole.conf': { mode: '0644', content: 'size = 1\nrest\n' },
  'settings.conf': { mode: '0644', content: 'first\nport = 22\nbeta = 2\nlast\n' },
};

const fileGoal = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record(
      { content: fc.constantFrom('one\n', 'two\n'), mode: fc.constantFrom('0640', '0755') },
      { requiredKeys: ['content'] },
    ),
  },
  fc.constant('absent'),
);
/** For each form: its goals, and what they make of the original. */
const SOLO = {
  tree: {
    gone: [{ file: { tree: { exists: false } } }, { tree: null, 'tree/data': null, 'tree/more': null }],
    shut: [{ file: { tree: { type: 'directory', mode: '0700' } } }, { tree: { mode: '0700' } }],
    edited: [{ file: { 'tree/data': { content: 'ours' } } }, { 'tree/data': { mode: '0640', content: 'ours' } }],
  },
  whole: {
    gone: [{ file: { 'whole.conf': { exists: false } } }, { 'whole.conf': null }],
    content: [
      { file: { 'whole.conf': { content: 'size = 3\n' } } },
      { 'whole.conf': { mode: '0644', content: 'size = 3\n' } },
    ],
    line: [
      { line: { 'whole.conf': { line: 'size = 3', match: '^size' } } },
      { 'whole.conf': { mode: '0644', content: 'size = 3\nrest\n' } },
    ],
  },
};
const soloForm = (name) => fc.constantFrom(...Object.values(SOLO[name]));
const goals = fc.record(
  {
    files: fc.dictionary(fc.constantFrom(...FILES), fileGoal, { maxKeys: 3 }),
    lines: fc.subarray(LINES),
    port: fc.constantFrom(80, 443),
    folderMode: fc.constantFrom('0700', '0711'),
    // These exclude each other, so only the first role has them, and its edits lead from one to another.
    solo: fc.subarray(['tree', 'whole'], { minLength: 1 }).chain((names) => fc.tuple(...names.map(soloForm))),
  },
  { requiredKeys: ['files', 'lines', 'solo'] },
);
const slot = fc.constantFrom(0, 0, 1, 2);
const operation = fc.oneof(
  { weight: 4, arbitrary: fc.record({ kind: fc.constant('declare'), slot, goals }) },
  fc.record({ kind: fc.constantFrom('rename', 'prune', 'revoke', 'unassign'), slot }),
);

function roleFile(name, { files, lines, port, folderMode, solo }, priority, root) {
  const at = (path) => join(root, path);
  const file = Object.entries(files).map(([path, goal]) => [
    at(path),
    { ...(goal === 'absent' ? { exists: false } : goal), priority },
  ]);
  if (folderMode) file.push([at('made'), { type: 'directory', mode: folderMode, priority }]);
  const line = lines.map((text) => [`${name} ${text}`, { path: at('settings.conf'), line: text }]);
  if (port) line.push(['port', { path: at('settings.conf'), line: `port = ${port}`, match: '^port', priority }]);
  for (const [state] of priority === 0 ? solo : []) {
    for (const [path, goal] of Object.entries(state.file ?? {})) file.push([at(path), goal]);
    for (const [path, goal] of Object.entries(state.line ?? {})) line.push([path, { ...goal, path: at(path) }]);
  }
  return { name, state: { file: Object.fromEntries(file), line: Object.fromEntries(line) } };
}

/** `held` is by slot, which is also the priority. */
function expected(held) {
  const host = structuredClone(ORIGINAL);
  const roles = held.filter(Boolean).map((role) => role.goals);
  for (const path of FILES) {
    const wishes = roles.flatMap(({ files }) => files[path] ?? []);
    if (wishes.at(-1) === 'absent') delete host[path];
    else if (wishes.length > 0)
      host[path] = Object.assign({ mode: '0644' }, host[path], ...wishes.filter((wish) => wish !== 'absent'));
  }
  const folderMode = roles.findLast((role) => role.folderMode)?.folderMode;
  if (host['made/deep/b.txt']) host['made/deep'] = { mode: '0755' };
  if (host['made/deep'] || host['made/a.txt'] || folderMode) host.made = { mode: folderMode ?? '0755' };
  const port = roles.findLast((role) => role.port)?.port ?? 22;
  const added = [...new Set(roles.flatMap((role) => role.lines))].filter((line) => line !== 'beta = 2').sort();
  host['settings.conf'].content = ['first', `port = ${port}`, 'beta = 2', 'last', ...added, ''].join('\n');
  Object.assign(host, ...(held[0]?.goals.solo ?? []).map(([, result]) => result));
  return Object.fromEntries(Object.entries(host).filter(([, entry]) => entry !== null));
}

function observed(root) {
  const entries = readdirSync(root, { recursive: true }).map((path) => {
    const stat = lstatSync(join(root, path));
    const mode = (stat.mode & 0o7777).toString(8).padStart(4, '0');
    if (!stat.isFile()) return [path, { mode }];
    const lines = readFileSync(join(root, path), 'utf8').split('\n');
    // Added lines stand in the order in which they came.
    const sorted =
      path === 'settings.conf' ? [...lines.slice(0, 4), ...lines.slice(4, -1).sort(), lines.at(-1)] : lines;
    return [path, { mode, content: sorted.join('\n') }];
  });
  return Object.fromEntries(entries);
}

async function play(operations) {
  const folder = new Scratch();
  const root = folder.path('host');
  const assigned = [];
  let held = [];
  let names = 0;
  const open = (withoutRoles) => {
    rmSync(folder.path('roles'), { recursive: true, force: true });
    const roles = assigned.flatMap((role, priority) =>
      role ? [[`roles/${role.name}/role.yaml`, roleFile(role.name, role.goals, priority, root)]] : [],
    );
    const ordain_roles = Object.fromEntries(assigned.flatMap((role) => (role ? [[role.name, {}]] : [])));
    const localhost = { ansible_connection: 'local', ordain_state_dir: folder.stateDir, ordain_roles };
    folder.write({
      ...Object.fromEntries(roles),
      'ordain.yaml': { name: 'model', inventory: 'hosts.yml' },
      'hosts.yml': { all: { hosts: { localhost } } },
    });
    return openProject({ cwd: folder.dir, withoutRoles });
  };
  const settled = (report) => {
    expect(exitCode(report), JSON.stringify(report.hosts.localhost.problems)).toBe(0);
    expect(observed(root)).toEqual(expected(held));
    return report.hosts.localhost;
  };
  const apply = async (prune) => {
    held = [0, 1, 2].map((index) => assigned[index] ?? (prune ? undefined : held[index]));
    return settled(await (await open(false)).apply({ prune }));
  };
  const revoke = async (index) => {
    const role = held[index];
    [assigned[index], held[index]] = [undefined, undefined];
    if (role) settled(await (await open(true)).revoke(role.name));
  };
  try {
    for (const [path, { mode, content }] of [['', { mode: '0755' }], ...Object.entries(ORIGINAL)]) {
      if (content === undefined) mkdirSync(join(root, path));
      else writeFileSync(join(root, path), content);
      chmodSync(join(root, path), Number.parseInt(mode, 8));
    }
    for (const { kind, slot: index, goals: declared } of operations) {
      if (kind === 'revoke') await revoke(index);
      else if (kind === 'declare') {
        assigned[index] = { name: held[index]?.name ?? `role${names++}`, goals: declared };
        await apply(true);
      } else if (kind === 'rename' && assigned[index]) {
        assigned[index] = { ...assigned[index], name: `role${names++}` };
        expect((await apply(false)).steps).toEqual([]);
      } else {
        assigned[index] = undefined;
        await apply(kind === 'prune');
      }
    }
    for (const index of [1, 2, 0]) await revoke(index);
    expect(observed(root)).toEqual(ORIGINAL);
  } finally {
    folder.remove();
  }
}

test('a host is always its original state plus the roles that remain', { timeout: 1_800_000 }, () =>
  fc.assert(fc.asyncProperty(fc.array(operation, { minLength: 4, maxLength: 8 }), play), {
    seed: Number(process.env.ORDAIN_SEED ?? 1),
    numRuns: Number(process.env.ORDAIN_RUNS ?? 15),
    endOnFailure: true,
  }),
);
