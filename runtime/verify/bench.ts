import { groupBy } from '../../core/collections.ts';
import type { Goal } from '../../core/goal.ts';
import { canonical } from '../../core/json.ts';
import type { Step, Verdict } from '../../core/plan.ts';
import { ABSENT, type Address, type Fields, formatAddress, type View } from '../../core/state.ts';
import type { Action, System } from '../../core/system.ts';
import { plan } from '../../planner/index.ts';
import { claimless } from '../calls/intents.ts';
import { isIrreversible } from '../describe.ts';
import type { OpenTransaction } from '../intent.ts';
import { isReboot } from '../reboot/reboots.ts';
import { planOf, type Stage, Stages } from '../stages.ts';
import { Savepoint } from '../transaction/savepoint.ts';
import { Lookout, writtenBy } from './lookout.ts';
import { type Difference, differenceText, type Picture } from './picture.ts';
import type { Tally } from './tally.ts';
import { attempt, Examiner } from './trial.ts';

interface Rules {
  readonly system: System;
  /** Those that are under test. */
  readonly actions: readonly Action[];
  /** Run steps that cannot be undone, too. */
  readonly irreversible: boolean;
  /** The resources are the host's own, and nobody has named them: none may be removed, even for a moment. */
  readonly borrows: boolean;
}

/** Why the host could not be brought somewhere, as a clause. */
export type Obstacle = string;

const MOST_STAGES = 10;
/** How much more each kind of excuse tells than that an action was never reached. */
export const WEIGHTS = { example: 0, arguments: 1, precondition: 2, step: 3 } as const;

/** Moves a host about for one example, examines the steps under test on the way, and puts the host back. */
export class Bench {
  readonly lookout: Lookout;
  readonly examiner: Examiner;
  private readonly start: Savepoint;
  /** The whole host, before the first step that may leave more than its undo takes away. */
  private undisturbed: Picture | undefined;

  constructor(
    readonly transaction: OpenTransaction,
    readonly rules: Rules,
    readonly tally: Tally,
    /** The calls that have been examined, each with the state that it met. */
    private readonly examined: Set<string>,
  ) {
    this.lookout = new Lookout(transaction.host.state, rules.system);
    this.examiner = new Examiner(transaction, rules.system, this.lookout, tally);
    this.start = new Savepoint(transaction);
  }

  /** Plans to the goals, and takes the steps one by one. */
  reach(goals: () => Promise<readonly Goal[]>): Promise<Obstacle | undefined> {
    return this.follow(goals, (stage, step) => this.take(stage, step, true));
  }

  /** Examines a step if it is under test, and with `keep` leaves it done. */
  async take(whole: Stage, step: Step, keep: boolean): Promise<Obstacle | undefined> {
    const { transaction, tally, rules } = this;
    const { action, args, subject } = step;
    await this.lookout.meet(step);
    const refusal = await this.refusalOf(step);
    if (refusal) {
      tally.excuse(action, refusal, WEIGHTS.step);
      return `that takes ${action.id}, and ${refusal}`;
    }
    const stage = alone(whole, step);
    const isUnderTest = rules.actions.some(({ id }) => id === action.id);
    const occasion = canonical([action.id, args, transaction.host.state.resource(subject) ?? null]);
    let stands = false;
    if (isUnderTest && !tally.hasFailed(action) && !this.examined.has(occasion)) {
      this.examined.add(occasion);
      stands = await this.examiner.examine(stage, step);
    }
    if (tally.isBroken(action)) return `that takes ${action.id}, which has failed`;
    if (stands || !keep) return undefined;
    // After a faulty undo it may stand as it is.
    if (tally.hasFailed(action) && step.post.every((clause) => transaction.host.state.unmet(clause)?.length === 0))
      return undefined;
    if (!isUnderTest && action.disturbs.length > 0) this.undisturbed ??= await this.lookout.look(true);
    const failure = await attempt(transaction, stage);
    if (failure && isUnderTest && !tally.hasFailed(action)) this.examiner.reportFailure(step, failure);
    return (
      failure && [`${action.id} on ${formatAddress(subject)} failed`, ...(failure.details ?? []).slice(-1)].join(': ')
    );
  }

  /** Undoes all that stands. What a faulty undo leaves is put back with the system's own actions, if it can be. */
  async tidy(): Promise<void> {
    const { transaction, lookout } = this;
    await this.start.rollBack();
    let left = await lookout.leftovers();
    for (let count = Number.POSITIVE_INFINITY; left.length > 0 && left.length < count; ) {
      count = left.length;
      for (const changes of [...groupBy(left, formatAddress).values()].reverse()) {
        const repair = new Savepoint(transaction);
        const goals = async (): Promise<Goal[]> => this.restoring(changes);
        await this.follow(goals, async (stage, step) => (await attempt(transaction, alone(stage, step)))?.message);
        await repair.release();
      }
      left = await lookout.leftovers();
    }
    for (const change of this.undisturbed?.differencesTo(await lookout.look(true)) ?? []) {
      if (change.field.name === 'exists' && change.to && !lookout.isAlwaysWatched(change))
        this.tally.notes.push(`${formatAddress(change)} came with the set-up, whose undo left it behind.`);
    }
    for (const [address, changes] of groupBy(left, formatAddress)) {
      const message = `${address} is not as it was found.`;
      this.tally.damage.push({ kind: 'not_restored', message, details: changes.map(differenceText), sources: [] });
    }
  }

  /** Only what is ours may be destroyed for it. */
  goalOn(address: Address, fields: Fields): Goal {
    const { system, key, inputs } = this.transaction.host.state.interestIn(address);
    const { source = { file: this.rules.system.name, line: 0 } } = this.rules.system;
    const goal = { system, key, inputs, requires: [], priority: 0, role: 'verify', source };
    return { ...goal, fields: { exists: true, ...fields }, restores: !this.lookout.isOurs(address) };
  }

  private async follow(
    goals: () => Promise<readonly Goal[]>,
    take: (stage: Stage, step: Step) => Promise<Obstacle | undefined>,
  ): Promise<Obstacle | undefined> {
    const { host } = this.transaction;
    const stages = new Stages(host, { why: 'verify', aim: async () => ({ ...claimless(host), goals: await goals() }) });
    for (let count = 0; count < MOST_STAGES; count++) {
      this.refresh();
      const stage = await stages.next();
      if (stage.verdict.status !== 'planned') return clauseOf(stage.verdict.problems[0]?.message ?? '');
      const { steps, deferred } = stage.verdict.plan;
      for (const step of steps) {
        const obstacle = await take(stage, step);
        if (obstacle) return obstacle;
      }
      stages.finish(stage);
      if (steps.length === 0 || deferred.length === 0) return undefined;
    }
    return `it takes more than ${MOST_STAGES} stages`;
  }

  refresh(): void {
    this.lookout.withdrawGoals();
    this.transaction.host.state.forgetAll();
  }

  private restoring(changes: readonly Difference[]): Goal[] {
    const { state, site } = this.transaction.host;
    const [address] = changes as [Difference];
    const found = this.lookout.asFound(address) ?? ABSENT;
    const wasRemoved = address.field.name === 'exists';
    const fields = wasRemoved
      ? (state.systems.get(address.system)?.fields.values() ?? [])
      : changes.map((c) => c.field);
    const wanted = [...fields].flatMap(({ name, readOnly, volatile, content, set }) => {
      const value = found[name] ?? null;
      const isAtHand = !content || value === null || site.contents.has(String(value));
      if (readOnly || volatile || !isAtHand || (wasRemoved && value === null)) return [];
      return [[name, set ? { $exact: value ?? [] } : value]];
    });
    return [this.goalOn(address, Object.fromEntries(wanted))];
  }

  private async refusalOf(step: Step): Promise<string | undefined> {
    const { lookout, rules, transaction } = this;
    if (isReboot(step)) return 'it reboots the host, which happens only after a commit';
    const written = writtenBy(step);
    const removed = written.find((clause) => clause.fields.exists === false && !lookout.isOurs(clause));
    if (rules.borrows && removed)
      return `it would remove the host's own ${formatAddress(removed)}; --key names a resource that may go`;
    if (rules.irreversible || !isIrreversible(step, transaction.host) || (await this.canClearAway(step)))
      return undefined;
    return 'it cannot be undone; --irreversible runs it all the same';
  }

  /** Whether all that a step writes is ours, and there is a plan to remove that afterwards. */
  private async canClearAway(step: Step): Promise<boolean> {
    const { state, options } = this.transaction.host;
    const written = writtenBy(step).filter((clause) => clause.system === step.subject.system);
    if (written.length === 0 || !written.every((clause) => this.lookout.isOurs(clause))) return false;
    const after = new Map(written.map((clause) => [formatAddress(clause), clause]));
    const view: View = {
      get(system, key) {
        const clause = after.get(formatAddress({ system, key }));
        if (!clause) return state.get(system, key);
        return clause.fields.exists === false ? ABSENT : { ...state.resource(clause), ...clause.fields, exists: true };
      },
      keys: (system) => state.keys(system),
    };
    const goals = [...after.values()].map((address) => this.goalOn(address, ABSENT));
    const task = { systems: state.systems, view, goals, invariants: [], budget: options.budget };
    let verdict: Verdict = plan(task);
    while (verdict.status === 'unobserved' && (await state.observe(verdict.needs))) verdict = plan(task);
    return verdict.status === 'planned';
  }
}

/** A stage of only that step, which need not meet the goals. */
function alone(stage: Stage, step: Step): Stage {
  const plan = { ...planOf(stage), steps: [{ ...step, id: 1, after: [] }], deferred: [], forecast: [] };
  return { ...stage, goals: [], verdict: { status: 'planned', plan } };
}

export function clauseOf(sentence: string): string {
  return sentence.replace(/\.$/, '');
}
