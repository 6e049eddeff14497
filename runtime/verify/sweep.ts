import { InputError } from '../../core/diagnostics.ts';
import type { Clause, Fields } from '../../core/state.ts';
import type { Action } from '../../core/system.ts';
import { type DirectCall, type Grounding, groundCall, shapeOf } from '../../planner/call.ts';
import { bindCall } from '../calls/arguments.ts';
import { claimless } from '../calls/intents.ts';
import type { Aim } from '../intent.ts';
import type { Declarer } from '../intents/declare.ts';
import { planOf, Stages } from '../stages.ts';
import { Savepoint } from '../transaction/savepoint.ts';
import { type Bench, clauseOf, WEIGHTS } from './bench.ts';
import { candidates, type Pool } from './values.ts';

const MOST_DRIVES = 2;
const MOST_TRIALS = 8;
const [MAKES, CHANGES, REMOVES] = [0, 1, 2];

interface Options {
  readonly ready?: Fields;
  /** Arguments with which it would change nothing. */
  readonly idle?: Fields;
  readonly preconditions: readonly (readonly Clause[])[];
}

/** Calls actions on one resource directly, with arguments from the schemas, once their preconditions are met. */
export class Sweep {
  constructor(
    private readonly bench: Bench,
    private readonly declarer: Declarer,
    private readonly key: string,
    private readonly pool: Pool,
  ) {}

  /**
   * Goes through the system's actions, and leaves each done but those that remove. With `crosswise`, every action that
   * can run is tried after each: a careless body or undo shows only once the other fields have values to lose.
   */
  async buildUp(crosswise: boolean): Promise<void> {
    const { rules, tally } = this.bench;
    const actions = [...rules.system.actions.values()].toSorted((a, b) => this.rankOf(a) - this.rankOf(b));
    const isOpen = (action: Action): boolean =>
      rules.actions.includes(action) && !tally.hasFailed(action) && tally.trialsOf(action) < MOST_TRIALS;
    for (const action of actions) {
      if (!actions.some(isOpen)) return;
      const keep =
        this.rankOf(action) < REMOVES && !tally.isBroken(action) && !(rules.borrows && tally.hasFailed(action));
      if (!keep && !isOpen(action)) continue;
      const hasRun = await this.call(action, keep ? 'keep' : 'undo', tally.trialsOf(action) === 0);
      for (const other of crosswise && keep && hasRun ? actions : []) {
        if (isOpen(other) && this.rankOf(other) < REMOVES) await this.call(other, 'undo', false);
      }
    }
    await this.tryTheRest();
  }

  /** Tries each action that has not run yet, and leaves the host where it is. */
  async tryTheRest(): Promise<void> {
    const { rules, tally, transaction } = this.bench;
    for (const action of rules.actions) {
      if (tally.trialsOf(action) > 0) continue;
      const savepoint = new Savepoint(transaction);
      await this.call(action, 'undo', true, true);
      await savepoint.rollBack();
    }
  }

  /** Those that can make the resource come first, and those that remove it last. */
  private rankOf(action: Action): number {
    const { pre, post, subject } = shapeOf(action, this.bench.transaction.host.state.systems);
    const has = (mentions: typeof pre, exists: boolean): boolean =>
      mentions.some(({ key, field, term }) => key === subject?.key && field === 'exists' && term === exists);
    return has(post, false) ? REMOVES : has(pre, true) ? CHANGES : MAKES;
  }

  /** With `drives`, a precondition that does not hold is planned for. False if no arguments let it run. */
  private async call(action: Action, then: 'keep' | 'undo', drives: boolean, acceptsIdle = false): Promise<boolean> {
    const { bench } = this;
    const { host } = bench.transaction;
    let options = await this.optionsFor(action);
    for (const clauses of drives ? options.preconditions.slice(0, MOST_DRIVES) : []) {
      if (options.ready) break;
      const obstacle = await bench.reach(async () => clauses.map((clause) => bench.goalOn(clause, clause.fields)));
      if (obstacle) bench.tally.excuse(action, `its precondition is out of reach: ${obstacle}`, WEIGHTS.precondition);
      options = await this.optionsFor(action);
    }
    const args = options.ready ?? (acceptsIdle ? options.idle : undefined);
    if (!args) return false;
    const aim = async (): Promise<Aim> => ({ ...claimless(host), call: await bindCall(host, action, args) });
    const stage = await new Stages(host, { why: 'verify', aim }).next();
    const [step] = planOf(stage).steps;
    return step !== undefined && (await bench.take(stage, step, then === 'keep')) === undefined;
  }

  private async optionsFor(action: Action): Promise<Options> {
    const { tally, transaction } = this.bench;
    const preconditions = new Map<string, readonly Clause[]>();
    let idle: Fields | undefined;
    this.bench.refresh();
    for (const args of candidates(action, this.key, this.pool, transaction.host.state.systems)) {
      const grounding = await this.ground(action, args);
      if (!grounding) continue;
      if ('step' in grounding && grounding.changes) return { ready: args, preconditions: [] };
      if ('step' in grounding) idle ??= args;
      else if (grounding.lacking) preconditions.set(JSON.stringify(grounding.lacking), grounding.lacking);
      else tally.excuse(action, clauseOf(grounding.problems[0]?.message ?? ''), WEIGHTS.precondition);
    }
    return { idle, preconditions: [...preconditions.values()] };
  }

  private async ground(action: Action, args: Fields): Promise<Grounding | undefined> {
    const { host } = this.bench.transaction;
    let call: DirectCall;
    try {
      call = await bindCall(host, action, args);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const reason = `no arguments were found for it (${clauseOf(error.problems[0]?.message ?? '')}); give \`examples\``;
      this.bench.tally.excuse(action, reason, WEIGHTS.arguments);
      return undefined;
    }
    return this.declarer.observing(host.state, () =>
      groundCall({ systems: host.state.systems, view: host.state }, call),
    );
  }
}
