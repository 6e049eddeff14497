import { entry } from '../../core/collections.ts';
import type { Goal } from '../../core/goal.ts';
import { formatAddress, type Need } from '../../core/state.ts';
import type { Agenda } from '../goals/agenda.ts';
import { type GoalTarget, postOrder, type Target } from '../goals/targets.ts';
import type { Thing } from '../model/world.ts';
import type { Failure } from '../search/failure.ts';
import { Disturbances, wholeOfStep } from '../steps/disturbance.ts';
import { type Draft, isIrreversible } from '../steps/draft.ts';
import { excuseOf } from './excuses.ts';
import type { Trial, Wait } from './trial.ts';

/** Decides which goals of a trial wait until the host has been observed again. */
export class Deferral {
  readonly waits: Map<Goal, Wait>;
  /** The failures that waiting does not excuse. */
  readonly failures: Failure[] = [];
  private readonly agenda: Agenda;
  private readonly drafts: readonly Draft[];
  private readonly disturbances: Disturbances;
  /** What the trial's steps write and what its failures leave in doubt, by system and key. */
  private readonly changing = new Map<string, Map<string, Thing>>();
  /** The disturbing steps that run now and the steps before them, and the targets that those are for or require. */
  private readonly early = new Set<Draft | Target>();
  private readonly heldBack = new Set<Target>();

  constructor(
    trial: Trial,
    private readonly unrendered: readonly Goal[],
  ) {
    this.agenda = trial.agenda;
    this.drafts = trial.drafts();
    this.waits = new Map(trial.waits);
    this.disturbances = new Disturbances(this.agenda, this.drafts);
    if (unrendered.length > 0 || this.agenda.wanted.some(({ goal }) => goal?.reads?.length)) {
      this.noteChanges(trial);
      this.deferReaders();
    }
    this.spread();
    if (this.disturbances.steps.length > 0) this.deferDisturbed();
    for (const failure of trial.failures) {
      const wait = excuseOf(failure, this.disturbances, this.waits);
      if (!wait) this.failures.push(failure);
      else for (const target of failure.targets) this.defer(target, wait);
    }
    this.spread();
  }

  /** Whether the trial's own steps are those to take. */
  get isIdle(): boolean {
    return this.heldBack.size === 0;
  }

  /** What to plan now: the targets that do not wait, and the disturbing steps that only waiting goals need. */
  stage(): Target[] {
    const isKept = (target: Target): boolean =>
      target.kind === 'goal' ? !this.waits.has(target.goal) : this.early.has(target) || !this.heldBack.has(target);
    const helpers = this.disturbances.steps.filter((draft) => this.early.has(draft) && !draft.serves.some(isKept));
    return [...this.agenda.wanted.filter(isKept), ...helpers.flatMap(aidsFrom)];
  }

  private noteChanges({ waits, failures }: Trial): void {
    for (const { writes, move } of this.drafts) {
      for (const { slot } of writes) this.change(slot.thing, wholeOfStep(this.agenda, move, slot.thing));
    }
    for (const goal of waits.keys()) this.change(this.agenda.world.thing(goal));
    for (const { thing } of failures.flatMap((failure) => failure.targets)) this.change(thing);
  }

  private change(...things: (Thing | undefined)[]): void {
    for (const thing of things) if (thing) entry(this.changing, thing.system, () => new Map()).set(thing.key, thing);
  }

  private defer(target: Target, wait: Wait): boolean {
    if (!target.goal || this.early.has(target) || this.heldBack.has(target)) return false;
    this.heldBack.add(target);
    if (!this.waits.has(target.goal)) this.waits.set(target.goal, wait);
    return true;
  }

  /** A goal's own step does not count: it could never be decided. */
  private deferReaders(): void {
    for (const target of this.agenda.wanted) {
      const wait = target.kind === 'goal' ? this.staleness(target.goal) : undefined;
      if (wait) this.defer(target, wait);
    }
    for (const goal of this.unrendered) {
      const wait = this.staleness(goal) ?? this.disturbedRead(goal);
      if (wait) this.waits.set(goal, wait);
    }
  }

  private staleness(goal: Goal): Wait | undefined {
    const things = (goal.reads ?? []).flatMap(({ system, key }) => {
      const changing = this.changing.get(system);
      return key === undefined ? [...(changing?.values() ?? [])] : (changing?.get(key) ?? []);
    });
    const [first, ...others] = things.filter((thing) => thing.system !== goal.system || thing.key !== goal.key);
    return first && { reason: `it reads ${formatAddress(first)}, which changes`, things: [first, ...others] };
  }

  private disturbedRead(goal: Goal): Wait | undefined {
    for (const read of goal.reads ?? []) {
      const by = this.disturbances.find(read);
      if (by) return { reason: `it reads ${nameOf(read)}, which ${by.move.shape.action.id} may change` };
    }
    return undefined;
  }

  private deferDisturbed(): void {
    const { steps } = this.disturbances;
    const known = new Map<Draft, Set<Draft>>();
    const leadingTo = (draft: Draft): Set<Draft> =>
      entry(known, draft, () => new Set(postOrder([draft], (each) => each.supporters)));
    const isDisturbing = new Set(steps);
    const exposure = new Map<Draft, Draft>();
    for (const draft of this.drafts) {
      const used = isDisturbing.has(draft) ? draft.writes : [...draft.writes, ...draft.move.needs];
      const isRival = (other: Draft, thing: Thing): boolean =>
        !(isDisturbing.has(draft) && other.move.subject.system === thing.system) && !leadingTo(other).has(draft);
      let by = [...draft.supporters].map((supporter) => exposure.get(supporter)).find(Boolean);
      for (const thing of new Set(used.map(({ slot }) => slot.thing)))
        by ??= this.disturbances.find(thing, (other) => isRival(other, thing));
      if (by) exposure.set(draft, by);
    }
    const free = steps.filter((draft) => !draft.serves.every((target) => this.heldBack.has(target)));
    const clear = free.filter((draft) => !exposure.has(draft));
    const isFirst = (draft: Draft): boolean =>
      ![...leadingTo(draft)].some((each) => each !== draft && isDisturbing.has(each));
    this.markEarly(clear.length > 0 ? clear : free.filter(isFirst));

    for (const target of this.agenda.wanted) {
      const by = this.disturbances.find(target.thing);
      const wait = by ? waitFor(by, target.thing) : target.goal && this.disturbedRead(target.goal);
      if (wait) this.defer(target, wait);
    }
    for (const draft of this.drafts) {
      if (this.early.has(draft)) continue;
      const by = exposure.get(draft);
      const wait = by
        ? { reason: `it needs what ${by.move.shape.action.id} may change` }
        : isIrreversible(draft)
          ? LAST
          : undefined;
      if (wait) for (const target of draft.serves) this.defer(target, wait);
    }
  }

  private markEarly(first: readonly Draft[]): void {
    const drafts = postOrder(first, (draft) => draft.supporters);
    const own = drafts.flatMap(({ reasons }) =>
      reasons.flatMap((reason) => (reason.kind === 'target' ? [reason.target] : [])),
    );
    const targets = postOrder<Target>(own, (target) => (target.kind === 'goal' ? target.requires : []));
    for (const each of [...drafts, ...targets]) if (!('facts' in each && this.heldBack.has(each))) this.early.add(each);
  }

  /** What depends on a goal that waits, waits too. */
  private spread(): void {
    if (this.waits.size === 0) return;
    const byAddress = new Map(this.unrendered.map((goal) => [formatAddress(goal), goal]));
    const on = (goal: Goal | undefined, how: string): Wait | undefined => {
      const wait = goal && this.waits.get(goal);
      return wait && { ...wait, reason: `it ${how} ${formatAddress(goal)}, which is decided later` };
    };
    const required = ({ goal, requires }: GoalTarget): (Goal | undefined)[] => [
      ...requires.map((other) => other.goal),
      ...(byAddress.size > 0 ? goal.requires.map((address) => byAddress.get(formatAddress(address))) : []),
    ];
    for (let isGrowing = true; isGrowing; ) {
      const before = this.heldBack.size;
      for (const target of this.agenda.wanted) {
        if (target.kind !== 'goal' || this.heldBack.has(target)) continue;
        const wait = required(target)
          .map((goal) => on(goal, 'requires'))
          .find(Boolean);
        if (wait) this.defer(target, wait);
      }
      for (const draft of this.drafts) {
        const goals = [...draft.supporters]
          .flatMap(({ move }) => move.achieves)
          .filter((target) => this.heldBack.has(target));
        const wait = on(goals[0]?.goal, 'needs');
        if (wait) for (const target of draft.serves) this.defer(target, wait);
      }
      isGrowing = this.heldBack.size > before;
    }
  }
}

const LAST: Wait = { reason: 'it takes a step that cannot be undone, which goes last' };

function waitFor(by: Draft, thing: Thing): Wait {
  return { reason: `${by.move.shape.action.id} may change ${thing.system} resources` };
}

function nameOf({ system, key }: Need): string {
  return key === undefined ? system : formatAddress({ system, key });
}

function aidsFrom({ reasons, serves }: Draft): Target[] {
  const goal = serves.find((target) => target.goal)?.goal;
  return reasons.flatMap((reason) => {
    if (reason.kind !== 'need' || !goal) return [];
    const { fact } = reason;
    return [{ kind: 'aid', goal, thing: fact.slot.thing, facts: [fact], reason: `${formatAddress(goal)} needs it` }];
  });
}
