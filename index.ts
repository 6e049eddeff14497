// The public API. Whatever is exported here is kept for good, and docs/library.md lists it.
export {
  completions,
  type Imported,
  type ImportOptions,
  importAnsible,
  initProject,
  type Scaffold,
  scaffold,
  type ValidateOptions,
  type Validation,
  validateProject,
  writeSchemas,
} from './api/authoring.ts';
export { problemsOf } from './api/masking.ts';
export {
  type InventoryOptions,
  type OpenOptions,
  openInventory,
  openProject,
  openVault,
  runWorker,
  type VaultOptions,
} from './api/opening.ts';
export type { Project } from './api/project.ts';
export {
  addHostKey,
  type BundleOptions,
  type BundleSummary,
  enrolHost,
  initKeys,
  type PullOptions,
  type PullReport,
  pull,
  writeBundles,
} from './api/pull.ts';
export { digestOf } from './core/contents.ts';
export { GoalError, type SystemDefinition } from './core/definition.ts';
export { InputError, type Lack, type Problem, type Source } from './core/diagnostics.ts';
export type { Json } from './core/json.ts';
export { defineRole, type RoleDefinition, type RoleState } from './core/role.ts';
export { quote } from './core/script.ts';
export { Unknown } from './core/state.ts';
export { defineSystem } from './core/typing/define.ts';
export type { CapturedRole, CaptureOptions } from './project/capture/index.ts';
export type { InventoryView } from './project/inventory/view.ts';
export type { VariableOrigin } from './project/inventory/why.ts';
export type { ProjectOptions } from './project/load.ts';
export type { Lesson } from './project/teach/lesson.ts';
export type { VaultFiles } from './project/vault/files.ts';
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
