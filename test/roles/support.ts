import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { bindSystems } from '../../core/compile/index.ts';
import { defineSystem, GoalError } from '../../core/definition.ts';
import { InputError, type Problem } from '../../core/diagnostics.ts';
import type { Declaration, Goal } from '../../core/goal.ts';
import type { Outlook, Site } from '../../core/site.ts';
import { ABSENT, formatAddress, type Resource } from '../../core/state.ts';
import { loadProject, type ProjectOptions } from '../../project/load.ts';

export type Files = Record<string, string | Uint8Array>;
export type World = Record<string, Resource>;

const observe = 'echo {}';
const text = { type: 'string' };
const texts = { type: 'array', items: text };

/** Small systems that use every keyword which roles act on. */
export const SYSTEMS = [
  defineSystem({ system: 'host', facts: true, observe, state: { properties: { os: { ...text, readOnly: true } } } }),
  defineSystem({
    system: 'doc',
    enumerable: false,
    observe,
    state: {
      properties: {
        content: { ...text, 'x-content': true },
        template: { ...text, 'x-input': true, 'x-template': 'content' },
        source: { ...text, 'x-input': true, 'x-source': 'content' },
        mode: text,
        owner: text,
        size: { type: 'integer', readOnly: true },
      },
    },
    normalize({ key, fields }) {
      if (!key.startsWith('/')) throw new GoalError('A path must be absolute.');
      if (fields.mode === 'rwx') throw new GoalError('That is not a mode.', { field: 'mode', hint: 'Use octal.' });
      const mode = typeof fields.mode === 'string' ? { mode: fields.mode.padStart(4, '0') } : undefined;
      return { key: key.replace(/(.)\/+$/, '$1'), fields: { ...fields, ...mode } };
    },
  }),
  defineSystem({
    system: 'entry',
    observe,
    state: { required: ['text'], properties: { text: { ...text, 'x-input': true }, note: text } },
    normalize: ({ fields }) => ({ key: Buffer.from(String(fields.text)).toString('hex'), fields }),
  }),
  defineSystem({
    system: 'account',
    observe,
    state: {
      properties: {
        uid: { type: 'integer' },
        version: text,
        teams: { ...texts, 'x-set': true },
        password: { ...text, 'x-secret': true },
      },
    },
  }),
  defineSystem({ system: 'unit' }),
  defineSystem({
    system: 'suffixed',
    implements: 'unit',
    platform: '.os == "debian"',
    observe,
    normalize: ({ key, fields }) => ({ key: key.replace(/(\.unit)?$/, '.unit'), fields }),
  }),
  defineSystem({
    system: 'job',
    observe,
    state: {
      properties: {
        run: { type: ['string', 'array'], 'x-input': true, 'x-script': true },
        env: { type: 'object', 'x-input': true },
        watch: { ...texts, 'x-watch': true },
      },
    },
  }),
];

/** A temporary folder that goes when the test ends. */
export function folderWith(files: Files): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'ordain-roles-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function load(files: Files, options: ProjectOptions = {}): ReturnType<typeof loadProject> {
  return loadProject({ cwd: folderWith(files), ...options }, SYSTEMS);
}

/** `body` is a role file without its name, which takes line 1. */
export function loadRole(body: string, files: Files = {}, options: ProjectOptions = {}): Promise<Site> {
  return load({ 'role.yaml': `name: test${body}`, ...files }, { roleFile: 'role.yaml', ...options });
}

/** Without a world nothing is observed; in one, what is left out is absent. */
export function outlookOn(site: Site, world?: World): Outlook {
  const keys = (system: string): string[] =>
    Object.keys(world ?? {}).flatMap((address) =>
      address.startsWith(`${system}:`) ? address.slice(system.length + 1) : [],
    );
  return {
    systems: bindSystems(site.systems, world?.['host:self'] ?? {}),
    factsOf: () => undefined,
    view: {
      get: (system, key) => world && (world[`${system}:${key}`] ?? ABSENT),
      keys: (system) => world && keys(system),
    },
  };
}

export function declare(site: Site, host = 'localhost', world: World = {}): Declaration {
  return site.declare(host, outlookOn(site, { 'host:self': { exists: true, os: 'debian' }, ...world }));
}

export function goalsOf(site: Site, host?: string, world?: World): Record<string, Goal> {
  return Object.fromEntries(declare(site, host, world).goals.map((goal) => [formatAddress(goal), goal]));
}

export function contentOf(site: Site, digest: unknown): string | undefined {
  const content = site.contents.get(String(digest));
  return content && 'bytes' in content ? Buffer.from(content.bytes).toString() : undefined;
}

export async function problemsOf(work: Promise<unknown> | (() => unknown)): Promise<readonly Problem[]> {
  try {
    await (typeof work === 'function' ? work() : work);
  } catch (error) {
    if (error instanceof InputError) return error.problems;
    throw error;
  }
  throw new Error('Nothing was refused.');
}

/** Each problem as `file:line message hint`. */
export async function refusals(work: Promise<unknown> | (() => unknown)): Promise<string[]> {
  return (await problemsOf(work)).map(({ sources: [source], message, hint }) =>
    [source && `${basename(source.file)}:${source.line}`, message, hint].filter(Boolean).join(' '),
  );
}
