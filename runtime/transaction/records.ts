import type { SystemDefinition } from '../../core/definition.ts';
import type { Problem } from '../../core/diagnostics.ts';
import type { Invocation, Step } from '../../core/plan.ts';
import type { Address, Fields, Resource } from '../../core/state.ts';
import type { Choices, System } from '../../core/system.ts';
import { type Made, systemsOf } from '../implementations.ts';
import type { Entry, RoleRecord } from '../ledger/model.ts';
import { fieldsFrom, unitValue } from '../ledger/units.ts';
import type { Interest } from '../observe/state.ts';
import type { StepReport } from '../report.ts';
import type { Stamp } from '../stamp.ts';
import type { Errand } from './errands.ts';

export const RECORD_FORMAT = 1;

/** A resource as it was, with what it must be observed with to compare. */
export interface Found extends Interest {
  readonly resource: Resource;
}

export interface CallRecord {
  readonly id: number;
  readonly action: string;
  readonly steps: readonly number[];
  /** The names of its undo scripts; none where it is irreversible. */
  readonly undos: readonly string[];
  /** Its whole effect can be observed, so observing can vouch for an undo that complains. */
  readonly observable: boolean;
  readonly disturbs: readonly string[];
  /** What it writes, just before it does, and which fields. */
  readonly touches: readonly (Found & { readonly writes: readonly string[] })[];
}

/** What the journal holds of a wave, so that any controller can verify a rollback. */
export interface WaveRecord {
  readonly calls: readonly CallRecord[];
  /** With the first wave: every resource that has a goal. */
  readonly found?: readonly Found[];
  /** The undos that only a controller can run, by name. */
  readonly errands?: { readonly [name: string]: Errand };
}

/** One resource that one step has written. */
export interface Write extends Address {
  readonly transaction: string;
  readonly step: Step;
  readonly invocation: Invocation;
  readonly fields: readonly string[];
  readonly inputs: Fields;
  readonly before: Resource;
  readonly after: Resource;
  /** The folder, within the journal, in which its `save` left the old contents. */
  readonly saved?: string;
  /** The same folder, also where the steps of a batch share it. */
  readonly salvage?: string;
  /** What its action wants the goal that restores it to be told. */
  readonly remembered?: Fields;
}

export interface Change extends Entry {
  readonly after: Resource;
  /** Where the step that removed it, or else the first that wrote it, saved it, within the transaction's folder. */
  readonly salvage?: string;
}

/** A transaction, as the journal and then the history hold it. */
export interface TransactionRecord {
  readonly format: number;
  readonly id: string;
  readonly why: string;
  readonly owner: string;
  readonly stamp: Stamp;
  readonly steps: readonly StepReport[];
  /** The users' systems that verifying or undoing it needs. */
  readonly systems?: readonly SystemDefinition[];
  /** Through which its steps ran. */
  readonly implementations?: Choices;
  readonly problems?: readonly Problem[];
  /** What it changed, as the entries of a ledger that knew nothing else; each with the resource as it was left. */
  readonly changes?: readonly Change[];
  /** Where the contents that it replaced lie, by digest, within its folder. */
  readonly contents?: { readonly [digest: string]: string };
  readonly entries?: readonly { readonly address: string; readonly before?: Entry; readonly after?: Entry }[];
  readonly roles?: readonly { readonly before?: RoleRecord; readonly after?: RoleRecord }[];
}

/** What a transaction left a resource as, in the units that it wrote. */
export function changeAsClause({ system, key, inputs, written, after }: Change): Interest {
  const fields = after.exists ? fieldsFrom(written.map((unit) => [unit, unitValue(after, unit)])) : {};
  return { system, key, inputs, fields: { ...fields, exists: after.exists } };
}

/** A system with the input `salvage` can be told where the history has what an earlier step saved. */
export function takesSalvage(system: System | undefined): boolean {
  return system?.fields.get('salvage')?.input === true;
}

/** From the state folder, a path within a committed transaction's folder. */
export function historyPath(name: string, path: string): string {
  return `history/${name}/${path}`;
}

export function madeBy({ implementations = {}, changes = [], entries = [] }: TransactionRecord): Made {
  const claimed = entries.flatMap(({ before, after }) => before ?? after ?? []);
  return { systems: [...Object.keys(implementations), ...systemsOf([...changes, ...claimed])], implementations };
}

const NUMBER_WIDTH = 6;

/** The next transaction's name: its number on this host, and a random part that no other attempt shares. */
export function nextName(last: string, random: string): string {
  return `${String((Number.parseInt(last, 10) || 0) + 1).padStart(NUMBER_WIDTH, '0')}-${random}`;
}

/** The id that people see. */
export function idOf(name: string): string {
  return String(Number.parseInt(name, 10));
}
