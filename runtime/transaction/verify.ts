import { entry } from '../../core/collections.ts';
import type { Problem } from '../../core/diagnostics.ts';
import { equal } from '../../core/json.ts';
import { formatAddress, type Resource, Unknown } from '../../core/state.ts';
import type { System } from '../../core/system.ts';
import { lastLines } from '../failure.ts';
import type { HostState } from '../observe/state.ts';
import type { Remarks } from './output.ts';
import type { CallRecord, Found, WaveRecord } from './records.ts';

/** What the host says of a rollback that has run. */
interface Account {
  readonly waves: readonly WaveRecord[];
  readonly marks: ReadonlySet<string>;
  /** What each undo printed. */
  readonly said: ReadonlyMap<string, string>;
}

export interface Verification {
  /** Each names something that is not as it was found. */
  readonly damage: readonly Problem[];
  /** An undo failed, so trying again may help. */
  readonly retryable: boolean;
  readonly restored: readonly string[];
  /** For each step that started, whether it was undone. */
  readonly undone: ReadonlyMap<number, boolean>;
}

interface Expectation {
  /** As first seen. */
  readonly found: Found;
  /** It was first seen after a step had disturbed its system, so it may have come with that step. */
  readonly late: boolean;
  readonly writes: Set<string>;
  readonly calls: CallRecord[];
  /** Just before the first step wrote it. */
  beforeWrite?: Resource;
}

/** Observes the host after a rollback, and holds it against what was found before the run. */
export async function verifyRollback(state: HostState, account: Account, remarks: Remarks): Promise<Verification> {
  const started = account.waves.flatMap((wave) => wave.calls).filter((call) => account.marks.has(`started.${call.id}`));
  const disturbed = new Set(started.flatMap((call) => call.disturbs));
  const expectations = expectationsOf(account.waves[0]?.found ?? [], started);
  const founds = [...expectations.values()].map(({ found }) => found);
  state.forgetAll();
  state.takeInterest(founds);
  if (started.length > 0) await state.refresh(founds);

  const damage: Problem[] = [];
  const restored: string[] = [];
  const doubted = new Set<CallRecord>();
  const seenAtFirst = new Set(account.waves[0]?.found?.map(formatAddress));
  const isUndone = ({ undos }: CallRecord): boolean =>
    undos.length > 0 && undos.every((name) => account.marks.has(`undone.${name}`));
  for (const [address, expectation] of started.length > 0 ? expectations : []) {
    const { found, calls, beforeWrite, late } = expectation;
    const now = state.get(found.system, found.key);
    const system = state.systems.get(found.system);
    if (!system) {
      remarks.notes.push(`${address} was not verified: its system is not defined here.`);
      for (const call of calls) doubted.add(call);
      continue;
    }
    if (now instanceof Unknown && calls.length === 0) continue;
    // What it needs came with this run, and has gone again: there is only the word of its undos to go by.
    if (now instanceof Unknown && now.cause === 'needs' && !seenAtFirst.has(address) && calls.every(isUndone)) {
      remarks.notes.push(`${address} was undone, and not verified: ${now.reason}.`);
      continue;
    }
    const differences =
      now instanceof Unknown || !now
        ? [`it is unknown: ${now?.reason}`]
        : compare(expectation, found.resource, now, system);
    const disturbance = disturbed.has(found.system) && now && !(now instanceof Unknown) ? now : undefined;
    // A script's calls are not known beforehand, so a service is first seen when its unit file is there already.
    const mayHaveCome =
      seenAtFirst.size === 0 && calls[0] !== started[0] && calls.every((call) => isLeftInPlace(address, call));
    const isGone = state.resource(found)?.exists === false;
    if (differences.length === 0 || (isGone && (mayHaveCome || (late && disturbance)))) {
      if (calls.some((call) => call.undos.length > 0)) restored.push(address);
    } else if (
      disturbance &&
      !found.resource.exists &&
      (!beforeWrite || compare(expectation, beforeWrite, disturbance, system).length === 0)
    ) {
      const by = started.find((call) => call.disturbs.includes(found.system))?.action;
      remarks.kept.push({ what: address, why: `it came with ${by}, whose undo left it behind` });
    } else {
      for (const call of calls) doubted.add(call);
      damage.push(notRestored(address, differences, calls));
    }
  }

  const undone = new Map<number, boolean>();
  let retryable = false;
  for (const call of started) {
    const output = call.undos.map((name) => remarks.take(account.said.get(name) ?? '')).join('');
    const complained = call.undos.some((name) => !account.marks.has(`undone.${name}`));
    const failed = complained && (doubted.has(call) || !call.observable);
    const what = `${call.action} on ${call.touches.slice(0, 5).map(formatAddress).join(', ')}`;
    if (failed)
      damage.push({
        kind: 'undo_failed',
        message: `The undo of ${what} failed.`,
        details: lastLines(output),
        sources: [],
      });
    else if (complained) remarks.notes.push(`The undo of ${what} failed, but the host shows nothing left to undo.`);
    else if (call.undos.length === 0 && !doubted.has(call)) {
      remarks.notes.push(`${what} has no undo. It started, and changed nothing that can be observed.`);
    }
    retryable ||= failed;
    for (const step of call.steps) undone.set(step, (undone.get(step) ?? true) && !failed && !doubted.has(call));
  }
  return { damage, retryable, restored, undone };
}

function isLeftInPlace(address: string, { touches }: CallRecord): boolean {
  return touches.every((touch) => formatAddress(touch) !== address || touch.fields.exists === true);
}

function expectationsOf(initial: readonly Found[], started: readonly CallRecord[]): Map<string, Expectation> {
  const expect = (found: Found, late: boolean): Expectation => ({ found, late, writes: new Set(), calls: [] });
  const expectations = new Map(initial.map((found) => [formatAddress(found), expect(found, false)]));
  const disturbed = new Set<string>();
  for (const call of started) {
    for (const touch of call.touches) {
      const expectation = entry(expectations, formatAddress(touch), () => expect(touch, disturbed.has(touch.system)));
      expectation.beforeWrite ??= touch.resource;
      expectation.calls.push(call);
      for (const field of touch.writes) expectation.writes.add(field);
    }
    for (const system of call.disturbs) disturbed.add(system);
  }
  return expectations;
}

/** Contents that nothing declares or writes are left out: a log whose mode was set goes on growing. */
function compare({ found, writes }: Expectation, then: Resource, now: Resource, system: System): string[] {
  if (then.exists !== now.exists) return [now.exists ? 'it exists, and did not before' : 'it is gone'];
  const concerns = (name: string): boolean => writes.has(name) || name in found.fields || found.fields.exists === false;
  // A kernel or an address may be another after a crash, and no step answers for that.
  return [...system.fields.values()]
    .filter((field) => !(system.definition.facts && field.readOnly))
    .filter((field) => !field.volatile && !field.watch && (!field.content || concerns(field.name)))
    .filter(({ name, set }) => !(set ? equal(sorted(then[name]), sorted(now[name])) : equal(then[name], now[name])))
    .map(({ name, content }) =>
      content
        ? `${name} differs`
        : `${name} is ${JSON.stringify(now[name] ?? null)}, and was ${JSON.stringify(then[name] ?? null)}`,
    );
}

function sorted(value: Resource[string] | undefined): string[] {
  return Array.isArray(value) ? value.map((element) => JSON.stringify(element)).sort() : [];
}

function notRestored(address: string, differences: readonly string[], calls: readonly CallRecord[]): Problem {
  const irreversible = calls.find((call) => call.undos.length === 0);
  const cause = irreversible
    ? `: ${irreversible.action} has no undo`
    : calls.length === 0
      ? ', though no step names it'
      : '';
  return {
    kind: 'not_restored',
    message: `${address} is not as it was found${cause}.`,
    details: differences,
    sources: [],
  };
}
