import { mapValues } from '../../core/collections.ts';
import { viewInput } from '../../core/jq/view.ts';
import { isObject, type Json } from '../../core/json.ts';
import type { Invocation, Step } from '../../core/plan.ts';
import { isTrue, QueryError, type Read } from '../../core/query.ts';
import type { FleetInvariant } from '../../core/rollout.ts';
import { ABSENT, type Address, type Clause, formatAddress, Unknown, type View } from '../../core/state.ts';
import { isSetField } from '../../core/system.ts';
import { clausesOf } from '../../planner/ground/terms.ts';
import { setAfter } from '../describe.ts';
import type { Host } from '../intent.ts';
import { isReboot } from '../reboot/reboots.ts';
import { isUndecided, planOf, type Stage } from '../stages.ts';
import type { Standing } from './model.ts';

/** Past this many states on the way, the host is taken to stop helping. */
const MOST_STATES = 500;

/** A state that a step passes through. What is `passing` does not last to the next. */
interface Moment {
  readonly clauses: readonly Clause[];
  readonly passing: boolean;
}

interface Track {
  readonly step: Step;
  readonly moments: readonly Moment[];
  /** The tracks that end before it begins. */
  readonly after: readonly number[];
}

/** How a host counts for an invariant through its plan; without one, as it is now. May throw `Unobserved`. */
export function standingOf(invariant: FleetInvariant, host: Host, stage?: Stage): Standing {
  const judge = new Judge(invariant, host);
  const before = judge.helps([]);
  const unknown = judge.fault && { because: `cannot be judged, as ${judge.fault}` };
  if (!stage) return { before, during: before, after: before, ...unknown };
  const { steps, forecast } = planOf(stage);
  const after = judge.helps([...steps, ...forecast].flatMap(({ post }) => post));
  if (!before) return { before, during: false, after, ...unknown };
  const because = judge.lapseIn(steps) ?? judge.doubtOf(stage);
  return { before, during: after && because === undefined, after, ...(because && { because }) };
}

class Judge {
  /** Why the test could not be run, the first time that happened. */
  fault: string | undefined;
  private readonly reads: readonly Read[] | 'everything';

  constructor(
    private readonly invariant: FleetInvariant,
    private readonly host: Host,
  ) {
    this.reads = invariant.where.reads();
  }

  /** Once these clauses have been written. What is unknown helps neither bound. */
  helps(written: readonly Clause[]): boolean {
    const { where, bound } = this.invariant;
    try {
      const outputs = where.onState(viewInput(this.viewAfter(written), this.host.state.systems));
      return (isTrue(outputs) && !outputs.some(isEmpty)) === (bound === 'at_least');
    } catch (error) {
      if (!(error instanceof QueryError)) throw error;
      this.fault ??= error.message;
      return false;
    }
  }

  /** Tries every state that the steps can pass through, in every order in which they may overlap. */
  lapseIn(steps: readonly Step[]): string | undefined {
    const tracks = this.tracksOf(steps);
    const hasEnded = (positions: readonly number[], at: number): boolean =>
      positions[at] === tracks[at]?.moments.length;
    const start = tracks.map(() => 0);
    const reached = new Map([[start.join(), start]]);
    for (const positions of reached.values()) {
      for (const [at, { step, after }] of tracks.entries()) {
        if (hasEnded(positions, at) || !after.every((earlier) => hasEnded(positions, earlier))) continue;
        const next = positions.with(at, (positions[at] ?? 0) + 1);
        if (reached.has(next.join())) continue;
        if (!this.helps(tracks.flatMap(({ moments }, each) => writtenBy(moments.slice(0, next[each])))))
          return `its plan has ${nameOf(step)}`;
        if (reached.set(next.join(), next).size > MOST_STATES)
          return 'its plan has too many steps on what the test reads to try every order of them';
      }
    }
    return undefined;
  }

  /** What the plan may do to the test without its contracts saying so. */
  doubtOf(stage: Stage): string | undefined {
    const { steps, forecast } = planOf(stage);
    if ([...steps, ...forecast].some(isReboot)) return 'its plan has a reboot';
    const unclear = steps.find((step) => invocationsIn(step).some((each) => this.isUnclear(each)));
    if (unclear) return `its plan has ${nameOf(unclear)}, whose effect on the test cannot be foreseen`;
    const isOpen = steps.length > 0 && isUndecided(stage);
    return isOpen ? 'some of its steps are decided only during the run' : undefined;
  }

  private isUnclear({ action, post }: Invocation): boolean {
    const { state } = this.host;
    const readsVolatile = (clause: Clause): boolean =>
      [...(state.systems.get(clause.system)?.fields.values() ?? [])].some(
        ({ name, volatile }) => volatile && !(name in clause.fields) && this.isRead(clause, name),
      );
    const editsPart = (clause: Clause): boolean => {
      const whole = state.wholeOf(clause);
      return whole !== undefined && this.isRead(whole);
    };
    return (
      action.disturbs.some((system) => this.isRead({ system })) || post.some(readsVolatile) || post.some(editsPart)
    );
  }

  private isRead({ system, key }: Pick<Read, 'system' | 'key'>, field?: string): boolean {
    const meet = (a: string | undefined, b: string | undefined): boolean =>
      a === undefined || b === undefined || a === b;
    return (
      this.reads === 'everything' ||
      this.reads.some((read) => read.system === system && meet(read.key, key) && meet(read.field, field))
    );
  }

  private tracksOf(steps: readonly Step[]): Track[] {
    const tracks: Track[] = [];
    const endedBy = new Map<number, readonly number[]>();
    for (const step of steps) {
      const after = [...new Set(step.after.flatMap((id) => endedBy.get(id) ?? []))];
      const moments = momentsOf(step).filter(({ clauses }) => clauses.some((clause) => this.isRead(clause)));
      // A passing moment ends with its step, even where the step's result is none of the test's business.
      if (moments.at(-1)?.passing) moments.push({ clauses: [], passing: false });
      endedBy.set(step.id, moments.length > 0 ? [tracks.push({ step, moments, after }) - 1] : after);
    }
    return tracks;
  }

  private viewAfter(written: readonly Clause[]): View {
    const { state } = this.host;
    const get: View['get'] = (system, key) => {
      const address: Address = { system, key };
      const isSet = isSetField(state.systems.get(system));
      let resource = state.get(system, key);
      for (const { fields } of written.filter((clause) => formatAddress(clause) === formatAddress(address))) {
        if (resource === undefined) break;
        const old = resource instanceof Unknown ? ABSENT : resource;
        const set = mapValues(fields, (value, name) => (isSet(name) ? setAfter(old[name], value) : value));
        resource = fields.exists === false ? ABSENT : { ...old, ...set, exists: true };
      }
      return resource;
    };
    const keys: View['keys'] = (system) => {
      const listed = state.keys(system);
      if (!listed || listed instanceof Unknown) return listed;
      const all = new Set([...listed, ...written.flatMap((clause) => (clause.system === system ? clause.key : []))]);
      return [...all].filter((key) => get(system, key) !== ABSENT).sort();
    };
    return { get, keys };
  }
}

/** jq takes these as true, but a query that counts or lists means "none" by them. */
function isEmpty(output: Json): boolean {
  return (
    output === 0 || output === '' || ((Array.isArray(output) || isObject(output)) && Object.keys(output).length === 0)
  );
}

function momentsOf({ action, args, derived, post, parts = [] }: Invocation): Moment[] {
  const during = clausesOf(action.during, { ...args, ...derived });
  return [{ clauses: during, passing: true }, ...parts.flatMap(momentsOf), { clauses: post, passing: false }];
}

function writtenBy(moments: readonly Moment[]): Clause[] {
  return moments.flatMap(({ clauses, passing }, at) => (passing && at < moments.length - 1 ? [] : clauses));
}

function invocationsIn(invocation: Invocation): Invocation[] {
  return [invocation, ...(invocation.parts ?? []).flatMap(invocationsIn)];
}

function nameOf({ action, subject }: Step): string {
  return `${action.id} on ${formatAddress(subject)}`;
}
