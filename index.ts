// The public API. Whatever is exported here is kept for good.
import type { Project } from './api/project.ts';
import type { Imported, ImportOptions } from './importer/index.ts';
import type { ProjectOptions } from './project/load.ts';
import type { WorkerOptions } from './runtime/temporal/options.ts';

export { type ValidateOptions, type Validation, validateProject } from './api/authoring.ts';
export * from './api/front-end.ts';
export { digestOf } from './core/contents.ts';
export { GoalError, type SystemDefinition } from './core/definition.ts';
export { InputError, type Lack, type Problem, type Source } from './core/diagnostics.ts';
export type { Json } from './core/json.ts';
export { defineRole, type RoleDefinition, type RoleState } from './core/role.ts';
export type { Amount } from './core/rollout.ts';
export { quote } from './core/script.ts';
export { Unknown } from './core/state.ts';
export { defineSystem } from './core/typing/define.ts';
export type { CapturedRole, CaptureOptions } from './project/capture/index.ts';
export type { CommandResult, HostHandle } from './runtime/calls/index.ts';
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
export type {
  DeferredReport,
  DelegatedReport,
  FieldChange,
  HostReport,
  HostStatus,
  Phase,
  Progress,
  ReleaseReport,
  Report,
  ReportWith,
  RolloutReport,
  RunOptions,
  StepReport,
} from './runtime/report.ts';
export type { TemporalOptions, WorkerOptions } from './runtime/temporal/options.ts';
export type { ActionVerdict, Finding, Verification, VerifyOptions } from './runtime/verify/index.ts';
export type * from './systems/generated/types.ts';
export type { Imported, ImportOptions, Project, ProjectOptions };

/** Serves one site for rollouts that run through Temporal, until `options.signal` aborts. */
export async function runWorker(project: ProjectOptions, options: WorkerOptions): Promise<void> {
  return (await import('./api/temporal.ts')).serveSite(project, options);
}

/** Reads a project or a role file, and its inventory. It contacts no host. */
export async function openProject(options: ProjectOptions = {}): Promise<Project> {
  return (await import('./api/project.ts')).Project.open(options);
}

/** Writes a project from an Ansible playbook or role. It runs nothing, and overwrites nothing. */
export async function importAnsible(options: ImportOptions): Promise<Imported> {
  return (await import('./importer/index.ts')).importAnsible(options);
}
