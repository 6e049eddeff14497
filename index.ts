import type { Project } from './api.ts';
import type { InitResult } from './project/init.ts';
import type { ProjectOptions } from './project/load.ts';

export { groupBy } from './core/collections.ts';
export { digestOf } from './core/contents.ts';
export { defineSystem, GoalError, type SystemDefinition } from './core/definition.ts';
export { InputError, type Problem, type Source } from './core/diagnostics.ts';
export type { Json } from './core/json.ts';
export { provesNothing } from './core/plan.ts';
export { quote } from './core/script.ts';
export { MASK, Secrets } from './core/secrets.ts';
export { Unknown } from './core/state.ts';
export * from './project/lazy.ts';
export type { Transaction } from './runtime/commands/history.ts';
export type { RenderedGoal } from './runtime/commands/render.ts';
export type { Snapshot } from './runtime/commands/snapshot.ts';
export type { Ownership, RoleStatus } from './runtime/commands/status.ts';
export type { GoalAnswer } from './runtime/commands/why.ts';
export { exitCode } from './runtime/exit-code.ts';
export {
  type DeferredReport,
  type FieldChange,
  type HostReport,
  type HostStatus,
  type Phase,
  type Progress,
  REPORT_FORMAT,
  type ReleaseReport,
  type Report,
  type ReportWith,
  type RunOptions,
  type StepReport,
} from './runtime/report.ts';
export type { InitResult, Project, ProjectOptions };

/** Reads a project or a role file, and its inventory. It contacts no host. */
export async function openProject(options: ProjectOptions = {}): Promise<Project> {
  return (await import('./api.ts')).Project.open(options);
}

/** Starts a project in a folder, and overwrites nothing. */
export async function initProject(directory: string): Promise<InitResult> {
  return (await import('./project/init.ts')).initProject(directory);
}
