import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { groupBy } from '../core/collections.ts';
import { InputError, type Problem } from '../core/diagnostics.ts';
import { maskProblem, Secrets } from '../core/secrets.ts';
import { type Draft, draftOf, writing } from '../core/whole-file.ts';
import { type Packed, Packer } from '../project/bundle/pack.ts';
import { Findings, reportOf } from '../project/findings.ts';
import type { Host } from '../project/inventory/model.ts';
import { loadProject, type ProjectOptions, problemsOf } from '../project/load.ts';
import { shownPath } from '../project/paths.ts';
import { createScope } from '../project/scope/index.ts';
import { toJson } from '../project/values.ts';
import { openWorkspace, type Workspace } from '../project/workspace.ts';
import { seal } from '../runtime/pull/envelope.ts';
import { timeOf } from '../runtime/pull/freshness.ts';
import { fileNameFor } from '../runtime/pull/place.ts';
import { Checkout } from '../runtime/stamp.ts';
import { bridges, builtInSystems } from '../systems/index.ts';
import { deserialise, serialise } from './payload.ts';
import { type KeyOptions, ProjectKeys } from './project-keys.ts';
import { keyError } from './trust.ts';
import { withBundledProject } from './unpacked.ts';

const SUMMARY_FORMAT = 1;
const MOST_HOSTS_NAMED = 5;

export interface BundleOptions extends Omit<ProjectOptions, 'roleFile' | 'withoutRoles' | 'systemFiles'>, KeyOptions {
  /** The folder for the bundles. */
  readonly out: string;
  /** Only warn of rollouts, invariants across hosts and reboots, which hosts that pull do without. */
  readonly alone?: boolean | undefined;
}

export interface BundleSummary {
  readonly format: typeof SUMMARY_FORMAT;
  readonly made: string;
  readonly warnings: readonly Problem[];
  readonly hosts: { readonly [name: string]: HostSummary };
}

interface HostSummary extends Pick<Packed, 'roles' | 'files' | 'ofOthers'> {
  readonly path: string;
  readonly bytes: number;
}

/** Writes a bundle for each host, or none at all. No host is contacted. */
export async function writeBundles(options: BundleOptions): Promise<BundleSummary> {
  // Before anything is read: a push that begins later may hold what this does not.
  const serial = Date.now();
  const keys = new ProjectKeys(options);
  const signingKey = keys.signingKey();
  const workspace = openWorkspace(options);
  const project = await loadProject(options, builtInSystems, bridges, { workspace });
  const recipients = recipientsOf(project.hosts, keys);
  const packer = new Packer(
    project,
    workspace,
    bridges.map(({ key }) => key),
    options.user,
  );
  const stamp = { ...(await new Checkout(project.root).stamp()), asOf: serial, run: `bundle ${serial}` };
  const out = resolve(options.cwd ?? '.', options.out);
  const faults = new Map<string, readonly Problem[]>();
  const forgone = new Map<string, readonly Problem[]>();
  const merged = (found: typeof faults): Problem[] => problemsOf(project.hosts, (host) => found.get(host) ?? []);
  const rehearsed = new Set<string>();
  const summaries = new Map<string, HostSummary>();
  const drafts = new Map<string, Draft>();
  try {
    for (const [host, recipient] of recipients) {
      const findings = new Findings();
      const packed = findings.attempt(() => packer.pack(host));
      const stateDir = findings.attempt(() => stateDirOf(host, workspace));
      if (findings.unobserved.length > 0) throw new Error(`packing ${host} asked for its state`);
      const refused = options.alone ? [] : (packed?.forgone ?? []);
      const note = (problems: readonly Problem[]): unknown => problems.length > 0 && faults.set(host, problems);
      note([...findings.problems, ...(packed?.problems ?? []), ...refused]);
      if (!packed || faults.size > 0) continue;
      forgone.set(host, packed.forgone);
      const data = serialise({ ...packed, stamp, stateDir });
      if (rehearsed.size < rehearsed.add(packed.files.join('\0')).size) note(await rehearse(data));
      const sealed = await seal({ project: packed.manifest.project, host, serial }, data, recipient, signingKey);
      const path = join(out, fileNameFor(host, '.bundle'));
      writing(`into ${shownPath(out)}`, () => mkdirSync(out, { recursive: true }));
      drafts.set(
        path,
        writing(shownPath(path), () => draftOf(path, sealed, { mode: 0o644 })),
      );
      const { roles, files, ofOthers } = packed;
      summaries.set(host, {
        path: shownPath(path),
        bytes: sealed.length,
        roles,
        files: files.map((file) => project.secrets.mask(shownPath(file))),
        ofOthers,
      });
    }
    if (faults.size > 0) throw reportOf(merged(faults), project.secrets);
    for (const [path, draft] of drafts) writing(shownPath(path), draft.publish);
  } finally {
    for (const draft of drafts.values()) draft.discard();
  }
  const remarks = [...project.warnings, ...merged(forgone).map(({ hint: _, ...warning }) => warning)];
  const warnings = remarks.map((remark) => maskProblem(remark, project.secrets));
  return { format: SUMMARY_FORMAT, made: timeOf(serial), warnings, hosts: Object.fromEntries(summaries) };
}

function listed(hosts: readonly string[]): string {
  const more = hosts.length - MOST_HOSTS_NAMED;
  return hosts.slice(0, MOST_HOSTS_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

function recipientsOf(hosts: readonly string[], keys: ProjectKeys): Map<string, string> {
  const findings = new Findings();
  const known = hosts.map((host) => [host, findings.attempt(() => keys.recipientOf(host) ?? '')] as const);
  const byKey = groupBy(known, ([, recipient]) => recipient);
  for (const [recipient, same] of byKey) {
    const names = listed(same.map(([host]) => host));
    if (recipient === '')
      findings.record(
        keyError(
          `The project has no key for ${names}.`,
          'Run "ordain keys collect", or choose the hosts that pull with -l.',
        ),
      );
    else if (recipient && same.length > 1)
      findings.record(
        keyError(
          `${names} have the same key, so each could read the others' bundles.`,
          'If they come from one image, remove host.key and host.pub on each, apply, and collect with --replace.',
        ),
      );
  }
  findings.refuse();
  return new Map(known.map(([host, recipient = '']) => [host, recipient]));
}

function stateDirOf(name: string, { inventory, secrets, root, vault }: Workspace): string | undefined {
  const scope = createScope({ host: inventory.host(name) as Host, inventory, secrets, root, vault });
  const value = toJson(scope.variable('ordain_state_dir')?.value ?? null);
  return value ? String(value) : undefined;
}

/** Opens a bundle as its host will, so that what it lacks shows here. */
async function rehearse(data: Buffer): Promise<readonly Problem[]> {
  try {
    return await withBundledProject(deserialise(data), new Secrets(), async () => []);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const note = "This shows only in the bundle, which lacks what runs on the controller and what is other hosts'.";
    return error.problems.map((problem) => ({ ...problem, details: [...(problem.details ?? []), note] }));
  }
}
