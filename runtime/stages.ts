import type { Problem } from '../core/diagnostics.ts';
import type { Goal } from '../core/goal.ts';
import type { Plan, Step, Task, Verdict } from '../core/plan.ts';
import { formatAddress } from '../core/state.ts';
import { planCall } from '../planner/call.ts';
import { mergeGoals, plan } from '../planner/index.ts';
import { concealCounterparts } from './counterparts.ts';
import type { Aim, Host, Intent, Progress } from './intent.ts';
import { asPrelude } from './prelude.ts';
import { Reboots } from './reboot/reboots.ts';
import type { HostReport } from './report.ts';
import { Restoring } from './restoring.ts';
import { Session } from './shell/session.ts';
import { successionOrders } from './succession.ts';
import { canActAgain, findWatches, type Watch, WatchRecords, watching, withoutWatches } from './watches.ts';

export type Answer = Exclude<Verdict, { status: 'unobserved' }>;

/** One planning of a host: all of a run, or the part that can be decided before some step has run. */
export interface Stage {
  readonly aim: Aim;
  readonly task: Task;
  readonly verdict: Answer;
  /** One for each resource, without watches. */
  readonly goals: readonly Goal[];
  readonly watches: readonly Watch[];
  readonly staleBecause: ReadonlyMap<string, readonly string[]>;
  /** For each watcher, what it watches that must itself wait for it. */
  readonly late: ReadonlyMap<Watch, readonly string[]>;
}

export function planOf({ verdict }: Stage): Plan {
  return verdict.status === 'planned' ? verdict.plan : { steps: [], deferred: [], forecast: [], warnings: [] };
}

/** The addresses that rendering read and that a step changes. A `when` on one may switch on a goal that is off now. */
export function rereadAfter(stage: Stage): string[] {
  const { read } = stage.aim;
  const written = read?.size ? planOf(stage).steps.flatMap((step) => step.post) : [];
  return [
    ...new Set(
      written.filter((clause) => read?.has(clause.system) || read?.has(formatAddress(clause))).map(formatAddress),
    ),
  ];
}

/** The watchers that a step leaves behind, as it comes after them, each with what it changes. */
export function overtaken(stage: Stage): [Watch, string[]][] {
  if (stage.late.size === 0) return [];
  const written = new Set(planOf(stage).steps.flatMap((step) => step.post.map(formatAddress)));
  return [...stage.late]
    .map(([watch, addresses]): [Watch, string[]] => [watch, addresses.filter((address) => written.has(address))])
    .filter(([, addresses]) => addresses.length > 0);
}

/** Whether the host must be planned again once the stage has run. */
export function isUndecided(stage: Stage): boolean {
  return planOf(stage).deferred.length > 0 || rereadAfter(stage).length > 0 || overtaken(stage).length > 0;
}

function withConflicts(verdict: Answer, conflicts: readonly Problem[]): Answer {
  if (conflicts.length === 0) return verdict;
  return { status: 'impossible', problems: [...conflicts, ...(verdict.status === 'planned' ? [] : verdict.problems)] };
}

/** Plans a host stage after stage, and remembers what each one settled. */
export class Stages {
  readonly records: WatchRecords;
  readonly reboots: Reboots;
  private readonly needed = new Set<string>();
  private readonly restoring: Restoring;
  private readonly progress: Progress;

  constructor(
    private readonly host: Host,
    private readonly intent: Intent,
  ) {
    this.records = new WatchRecords(host.ledger, host.state);
    this.reboots = new Reboots(host);
    this.restoring = new Restoring(host);
    this.progress = { needed: this.needed, restored: this.restoring.restored, found: new Map() };
  }

  /** With `goals`, those stand in for what rendering would give now. */
  async next(goals?: readonly Goal[]): Promise<Stage> {
    this.restoring.beginStage();
    for (;;) {
      const aim = await this.intent.aim(this.host, this.progress);
      this.restoring.leaveKept(aim.restorations);
      const stage = await this.planInTurn(goals ? { ...aim, goals } : aim);
      const { verdict } = stage;
      const again =
        verdict.status === 'planned' ? this.spareWhatIsNeeded(stage) : this.restoring.relax(stage.aim, verdict);
      if (!again) return stage;
    }
  }

  /** Call once the stage's steps have run and been observed. */
  finish(stage: Stage): void {
    const { steps, deferred } = planOf(stage);
    const later = new Set(deferred.map(({ goal }) => formatAddress(goal)));
    for (const { address } of stage.aim.restorations) if (!later.has(address)) this.restoring.carriedOut(address);
    const written = new Set(
      steps.flatMap((step) => step.post.flatMap((c) => Object.keys(c.fields).map((f) => `${f} ${formatAddress(c)}`))),
    );
    for (const watch of stage.watches) {
      const address = formatAddress(watch.goal);
      if (written.has(`${watch.field} ${address}`)) this.records.catchUp(watch);
      else if (this.reboots.canReboot(watch.goal))
        this.records.fallBehind(watch, stage.staleBecause.get(address) ?? []);
    }
    for (const [watch, addresses] of overtaken(stage)) {
      const wholes = stage.goals
        .filter((goal) => addresses.includes(formatAddress(goal)))
        .flatMap((goal) => this.host.state.wholeOf(goal) ?? []);
      this.records.fallBehind(watch, [...addresses, ...wholes.map(formatAddress)]);
    }
  }

  /**
   * A watcher that another step started may have come before what it watches, and its own step then did nothing.
   * Call after `finish`. True if one must now act again.
   */
  makeUpFor(stage: Stage, forestalled: ReadonlySet<string>): boolean {
    const causesOf = ({ goal }: Watch): readonly string[] => stage.staleBecause.get(formatAddress(goal)) ?? [];
    const behind = stage.watches.filter(
      (watch) =>
        forestalled.has(formatAddress(watch.goal)) && causesOf(watch).length > 0 && canActAgain(watch, this.host.state),
    );
    for (const watch of behind) this.records.fallBehind(watch, causesOf(watch));
    return behind.length > 0;
  }

  kept(aim: Aim): HostReport['kept'] {
    return this.restoring.kept(aim);
  }

  private async planInTurn(aim: Aim): Promise<Stage> {
    const { restoring } = this;
    const firsts = aim.restorations.filter((restoration) => restoring.goesFirst(restoration));
    await restoring.setAside(aim);
    if (restoring.goalsOf(firsts).length === 0) return this.planAim(aim);
    const others = aim.restorations.filter((restoration) => !restoring.goesFirst(restoration));
    if (aim.goals.length + restoring.goalsOf(others).length === 0) return this.planAim(aim);
    const rest = { ...(await this.planAim({ ...aim, restorations: others })), aim };
    // What needs a thing that is yet to come back cannot be judged before it has.
    const returning = restoring.goalsOf(firsts).some((goal) => this.host.state.resource(goal)?.exists === false);
    if (rest.verdict.status !== 'planned' && (!returning || aim.conflicts?.length)) return rest;
    const first = await this.planAim({ ...aim, goals: [], bystanders: [], restorations: firsts });
    if (planOf(first).steps.length > 0) return asPrelude(first, planOf(first), rest, planOf(rest));
    if (first.verdict.status !== 'planned') return this.planAim(aim);
    for (const { address } of firsts) restoring.restored.add(address);
    return this.planInTurn(aim);
  }

  private async planAim(aim: Aim): Promise<Stage> {
    const { state, options } = this.host;
    const declared = [...aim.goals, ...this.restoring.goalsOf(aim.restorations)];
    const plain = declared.map((goal) => withoutWatches(goal, state.systems));
    const { goals } = mergeGoals(plain, state.systems);
    state.takeInterest(goals);
    const watches = this.reboots.withEarlierWatches(findWatches(declared, aim.bystanders, state));
    const addressed = new Set(goals.map(formatAddress));
    const idle = watches
      .map((watch) => withoutWatches(watch.goal, state.systems))
      .filter((goal) => !addressed.has(formatAddress(goal)));
    state.takeInterest(idle);
    const wholes = goals.flatMap((goal) => state.wholeOf(goal) ?? []);
    await state.observe([...goals, ...wholes, ...idle, ...watches.flatMap((watch) => watch.watched)]);
    concealCounterparts(goals, this.host);
    const watched = watching(watches, goals, this.records, state);
    const task = await this.reboots.arrange({
      systems: state.systems,
      view: watched.view,
      goals: [...plain, ...watched.goals],
      invariants: aim.invariants,
      budget: options.budget,
      pulse: Session.pulse,
    });
    const conflicts = [...(aim.conflicts ?? []), ...this.reboots.conflicts(task.goals)];
    let answer: Pick<Stage, 'task' | 'verdict'> | undefined;
    for (const order of successionOrders(task.goals, this.host.ledger, aim.ledger, state.systems)) {
      answer = await this.solve({ ...task, goals: order }, aim);
      if (answer.verdict.status === 'planned') break;
    }
    if (answer?.verdict.status !== 'planned') answer = await this.solve(task, aim);
    const verdict = withConflicts(answer.verdict, conflicts);
    return { aim, task: answer.task, verdict, goals, watches, staleBecause: watched.reasons, late: watched.late };
  }

  private async solve(task: Task, { call }: Aim): Promise<Pick<Stage, 'task' | 'verdict'>> {
    for (;;) {
      const verdict = call ? planCall(task, call) : plan(task);
      if (verdict.status !== 'unobserved') return { task, verdict };
      if (!(await this.host.state.observe(verdict.needs)))
        throw new Error('the planner asked again for what has been observed');
    }
  }

  /** A folder or a user that is being released stays, if a step for a declared goal turns out to need it. */
  private spareWhatIsNeeded(stage: Stage): boolean {
    const { aim } = stage;
    if (aim.restorations.length === 0 || aim.goals.length === 0) return false;
    const declared = new Set(aim.goals.map(formatAddress));
    const { steps, forecast } = planOf(stage);
    const before = this.needed.size;
    for (const step of [...steps, ...forecast]) {
      if (!declared.has(formatAddress(step.subject)) && !step.serves.some((goal) => declared.has(formatAddress(goal))))
        continue;
      for (const address of reliedOnBy(step)) if (aim.releasing.get(address) === 'all') this.needed.add(address);
    }
    return this.needed.size > before;
  }
}

/** The other resources that a step needs to exist. */
export function reliedOnBy({ pre, subject }: Pick<Step, 'pre' | 'subject'>): string[] {
  return pre
    .filter((clause) => clause.fields.exists !== false)
    .map(formatAddress)
    .filter((address) => address !== formatAddress(subject));
}
