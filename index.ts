import type { Project } from './api.ts';
import type { Imported, ImportOptions } from './importer/index.ts';
import type { ProjectOptions } from './project/load.ts';
import type { WorkerOptions } from './runtime/temporal/options.ts';

export * from './authoring.ts';
export { groupBy } from './core/collections.ts';
export { digestOf } from './core/contents.ts';
export { clausesOf, flowText } from './core/contract-text.ts';
export { GoalError, type SystemDefinition } from './core/definition.ts';
export { InputError, type Lack, type Problem, type Source } from './core/diagnostics.ts';
export { flow } from './core/flow.ts';
export type { Json } from './core/json.ts';
export { provesNothing } from './core/plan.ts';
export { defineRole, type RoleDefinition, type RoleState } from './core/role.ts';
export { type Amount, parseAmount } from './core/rollout.ts';
export { parseDuration, quote } from './core/script.ts';
export { MASK, Secrets } from './core/secrets.ts';
export { Unknown } from './core/state.ts';
export { defineSystem } from './core/typing/define.ts';
export type { CapturedRole, CaptureOptions } from './project/capture/index.ts';
export * from './project/lazy.ts';
export type { Lesson } from './project/teach/lesson.ts';
export type { BundleSummary, PullReport } from './pull/index.ts';
export type { CommandResult, HostHandle } from './runtime/calls/index.ts';
export { ArgumentText } from './runtime/calls/text.ts';
export type {
  ActionDescription,
  Catalogue,
  ImplementationDescription,
  SystemDescription,
  ValueDescription,
} from './runtime/commands/catalogue.ts';
export type { Transaction } from './runtime/commands/history.ts';
export type { RenderedGoal } from './runtime/commands/render.ts';
export type { Snapshot } from './runtime/commands/snapshot.ts';
export type { Ownership, RoleStatus } from './runtime/commands/status.ts';
export type { GoalSupport, Support } from './runtime/commands/support.ts';
export type { GoalAnswer } from './runtime/commands/why.ts';
export { exitCode } from './runtime/exit-code.ts';
export {
  type DeferredReport,
  type DelegatedReport,
  type FieldChange,
  type HostReport,
  type HostStatus,
  type Phase,
  type Progress,
  REPORT_FORMAT,
  type ReleaseReport,
  type Report,
  type ReportWith,
  type RolloutReport,
  type RunOptions,
  type StepReport,
} from './runtime/report.ts';
export type { ActionVerdict, Finding, Verification, VerifyOptions } from './runtime/verify/index.ts';
export type * from './systems/generated/types.ts';
export type { Imported, ImportOptions, Project, ProjectOptions };

/** Keys, bundles and pulls: see docs/pull.md. */
export function pullMode(): Promise<typeof import('./pull/index.ts')> {
  return import('./pull/index.ts');
}

/** Serves one site for rollouts that run through Temporal, until `options.signal` aborts. */
export async function runWorker(project: ProjectOptions, options: WorkerOptions): Promise<void> {
  return (await import('./temporal.ts')).serveSite(project, options);
}

/** Reads a project or a role file, and its inventory. It contacts no host. */
export async function openProject(options: ProjectOptions = {}): Promise<Project> {
  return (await import('./api.ts')).Project.open(options);
}

/** Writes a project from an Ansible playbook or role. It runs nothing, and overwrites nothing. */
export async function importAnsible(options: ImportOptions): Promise<Imported> {
  return (await import('./importer/index.ts')).importAnsible(options);
}

/** Opens a project for `work`, which is to visit its hosts. The first `logins` of them are logged in to meanwhile. */
export async function usingProject<T>(
  options: ProjectOptions,
  logins: number,
  work: (project: Project) => Promise<T>,
): Promise<T> {
  const { openWorkspace, targetsAhead } = await import('./project/ahead.ts');
  const { dropEarlyLogins, logInEarly } = await import('./runtime/shell/early.ts');
  const workspace = openWorkspace(options);
  try {
    logInEarly(await targetsAhead(workspace, options, logins));
    return await work(await (await import('./api.ts')).Project.open(options, workspace));
  } finally {
    await dropEarlyLogins();
  }
}
export type { TemporalOptions, WorkerOptions } from './runtime/temporal/options.ts';
