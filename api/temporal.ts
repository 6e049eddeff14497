import { rmSync, writeFileSync } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { digestOf } from '../core/contents.ts';
import { InputError } from '../core/diagnostics.ts';
import { makePrivateFolder } from '../core/private-folder.ts';
import type { Secrets } from '../core/secrets.ts';
import { version } from '../package.json';
import { findProject, PROJECT_FILE, type ProjectConfig } from '../project/config.ts';
import { inventoryDigest, projectDigests, roleFileDigest } from '../project/edition.ts';
import { expandPath } from '../project/inventory/config.ts';
import type { Host } from '../project/inventory/model.ts';
import { type LoadedProject, loadProject, type ProjectOptions } from '../project/load.ts';
import { statOf } from '../project/paths.ts';
import { readBytes } from '../project/text.ts';
import { isDict } from '../project/values.ts';
import { ansibleConfigFor, locateRoleFile, vaultFor } from '../project/workspace.ts';
import type { Intent } from '../runtime/intent.ts';
import type { ApplyOptions } from '../runtime/intents/apply.ts';
import type { Report, RunOptions } from '../runtime/report.ts';
import type { Replica } from '../runtime/temporal/activities.ts';
import type { Edition } from '../runtime/temporal/key.ts';
import type { TemporalOptions, WorkerOptions } from '../runtime/temporal/options.ts';
import { bridges, builtInSystems } from '../systems/index.ts';

// Joins the rooms for a rollout through Temporal: how the starter describes its project, and how a worker opens it.

type Login = Pick<ProjectOptions, 'connection' | 'user' | 'become' | 'becomeUser' | 'becomePassword' | 'loginTimeout'>;

/** Its paths start from the project's folder. */
interface Request {
  readonly roleFile: string | undefined;
  readonly inventory: readonly string[];
  readonly limit: string | Enclosed | undefined;
  readonly extraVars: readonly (string | Enclosed)[];
  readonly login: Login;
  /** Of what the command line chose, beside the project itself. */
  readonly digests: { readonly [what: string]: string };
}

/** The content of an `@FILE`, which the worker may not have. */
interface Enclosed {
  readonly base64: string;
}

export async function applyThroughTemporal(
  site: LoadedProject,
  opening: ProjectOptions,
  intent: Intent,
  options: RunOptions & ApplyOptions & { readonly temporal: TemporalOptions },
): Promise<Report> {
  const { startRollout } = await import('../runtime/temporal/starter.ts');
  const project = projectOf(opening);
  const edition = editionOf(project, site.vault.passwords());
  const request = requestOf(site, opening, project);
  const siteOf = (host: string): string | undefined => siteNameOf(site.inventory.host(host));
  return startRollout({ site, home: project.root, intent, edition, request, siteOf }, options);
}

function siteNameOf(host: Host | undefined): string | undefined {
  const place = host?.magicVariables().get('site');
  if (!place || !isDict(place.value)) return undefined;
  const name = place.value.get('name');
  if (typeof name === 'string' && !/\{[{%]/.test(name)) return name;
  const message = "The site's name is a template or a secret, and cannot name a task queue.";
  throw new InputError({ kind: 'place', message, sources: [place.source], hint: 'Write it as plain text.' });
}

/** The worker's own flags for logging in outrank the starter's, and its own `-e` yields to the starter's. */
export async function serveSite(opening: ProjectOptions, known: Secrets, options: WorkerOptions): Promise<void> {
  const { serve } = await import('../runtime/temporal/worker.ts');
  const cwd = resolve(opening.cwd ?? '.');
  const project = projectOf(opening);
  const passwords = vaultFor(opening, ansibleConfigFor(cwd, project), known).passwords();
  const replica: Replica<Request> = {
    edition: () => editionOf(projectOf(opening), passwords),
    async open(request, secrets) {
      const { site, options } = await openAsked(request, { ...opening, secrets }, project.root);
      const own = digestsOf(site, options, projectOf(opening));
      const differs = Object.keys(own).filter((what) => own[what] !== request.digests[what]);
      if (differs.length > 0) return { differs };
      return { site, isDelegating: site.hosts.some((host) => site.delegationsOf(host).length > 0) };
    },
  };
  await serve(replica, project.root, options);
}

function projectOf({ cwd = '.' }: ProjectOptions): ProjectConfig {
  const project = findProject(resolve(cwd));
  if (project) return project;
  throw new InputError({
    kind: 'no_project',
    message: `Through Temporal, the command and its workers each need a checkout of one project, and there is no ${PROJECT_FILE} here.`,
    sources: [],
    hint: 'Start a project with "ordain init".',
  });
}

function editionOf(project: ProjectConfig, passwords: readonly Buffer[]): Edition {
  return {
    project: project.name,
    parts: { "Ordain's version": digestOf(version), ...projectDigests(project) },
    passwords,
  };
}

function requestOf(site: LoadedProject, opening: ProjectOptions, project: ProjectConfig): Request {
  const { cwd = '.', roleFile, inventory = [], limit, extraVars = [] } = opening;
  const { connection, user, become, becomeUser, becomePassword, loginTimeout } = opening;
  const pathOf = (given: string): string => resolve(cwd, expandPath(given));
  const portable = (given: string): string => {
    if (!statOf(pathOf(given))) return given;
    const path = relative(project.root, pathOf(given)) || '.';
    return path.startsWith('..') ? pathOf(given) : path;
  };
  const enclosed = (bytes: Buffer): Enclosed => ({ base64: bytes.toString('base64') });
  return {
    roleFile: roleFile && portable(roleFile),
    inventory: inventory.map(portable),
    limit: limit?.includes('@') ? enclosed(Buffer.from(site.hosts.join('\n'))) : limit,
    extraVars: extraVars.map((each) => (each.startsWith('@') ? enclosed(readBytes(pathOf(each.slice(1)))) : each)),
    login: { connection, user, become, becomeUser, becomePassword, loginTimeout },
    digests: digestsOf(site, opening, project),
  };
}

async function openAsked(
  request: Request,
  own: ProjectOptions,
  root: string,
): Promise<{ site: LoadedProject; options: ProjectOptions }> {
  const folder = makePrivateFolder();
  const argumentOf = (given: string | Enclosed, index: number | 'limit'): string => {
    if (typeof given === 'string') return given;
    writeFileSync(join(folder, String(index)), Buffer.from(given.base64, 'base64'), { mode: 0o600 });
    return `@${join(folder, String(index))}`;
  };
  const inCheckout = (given: string): string =>
    isAbsolute(given) || !statOf(join(root, given)) ? given : join(root, given);
  try {
    const options: ProjectOptions = {
      ...request.login,
      ...Object.fromEntries(Object.entries(own).filter(([, value]) => value !== undefined)),
      roleFile: request.roleFile && inCheckout(request.roleFile),
      inventory: own.inventory?.length ? own.inventory : request.inventory.map(inCheckout),
      limit: request.limit && argumentOf(request.limit, 'limit'),
      extraVars: [...(own.extraVars ?? []), ...request.extraVars.map(argumentOf)],
    };
    return { site: await loadProject(options, builtInSystems, bridges), options };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function digestsOf(site: LoadedProject, opening: ProjectOptions, project: ProjectConfig): Request['digests'] {
  const cwd = resolve(opening.cwd ?? '.');
  const { roleFile, inventory = [] } = opening;
  const sources =
    [inventory, project.inventory].find(({ length }) => length > 0) ?? ansibleConfigFor(cwd, project).inventory;
  return {
    'the inventory': inventoryDigest(sources.map((source) => resolve(cwd, expandPath(source)))),
    'the chosen hosts': digestOf(site.hosts.toSorted().join('\n')),
    'the role file': roleFile === undefined ? '' : roleFileDigest(locateRoleFile(roleFile, cwd, project)),
  };
}
