import type { Problem } from '../core/diagnostics.ts';
import type { Goal } from '../core/goal.ts';
import type { Plan, Step, Task, Verdict } from '../core/plan.ts';
import { formatAddress, Unknown } from '../core/state.ts';
import { planCall } from '../planner/call.ts';
import { mergeGoals, plan } from '../planner/index.ts';
import { concealCounterparts } from './counterparts.ts';
import type { Aim, Host, Intent, Progress, Restoration } from './intent.ts';
import { asPrelude } from './prelude.ts';
import { Reboots } from './reboot/reboots.ts';
import type { HostReport } from './report.ts';
import { Session } from './shell/session.ts';
import { successionOrders } from './succession.ts';
import { findWatches, type Watch, WatchRecords, watching, withoutWatches } from './watches.ts';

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

function withConflicts(verdict: Answer, conflicts: readonly Problem[]): Answer {
  if (conflicts.length === 0) return verdict;
  return { status: 'impossible', problems: [...conflicts, ...(verdict.status === 'planned' ? [] : verdict.problems)] };
}

/** Plans a host stage after stage, and remembers what each one settled. */
export class Stages {
  readonly records: WatchRecords;
  readonly reboots: Reboots;
  private readonly needed = new Set<string>();
  /** Restorations that an earlier stage carried out. A later step may undo them: a package takes its files along. */
  private readonly restored = new Set<string>();
  /** Restorations that cannot hold together with the declared goals, but may before them. */
  private readonly early = new Set<string>();
  private readonly failures = new Map<string, string[]>();
  /** Restorations for which an earlier stage carried out a lesser attempt. */
  private readonly madeDo = new Set<string>();
  private readonly progress: Progress = { needed: this.needed, restored: this.restored, found: new Map() };

  constructor(
    private readonly host: Host,
    private readonly intent: Intent,
  ) {
    this.records = new WatchRecords(host.ledger, host.state);
    this.reboots = new Reboots(host);
  }

  /** With `goals`, those stand in for what rendering would give now. */
  async next(goals?: readonly Goal[]): Promise<Stage> {
    const earlier = new Map(this.failures);
    this.failures.clear();
    for (;;) {
      const aim = await this.intent.aim(this.host, this.progress);
      this.leaveKept(aim.restorations, earlier);
      const stage = await this.planInTurn(goals ? { ...aim, goals } : aim);
      if (!(stage.verdict.status === 'planned' ? this.spareWhatIsNeeded(stage) : this.relax(stage))) return stage;
    }
  }

  /** Call once the stage's steps have run and been observed. */
  finish(stage: Stage): void {
    const { steps, deferred } = planOf(stage);
    const later = new Set(deferred.map(({ goal }) => formatAddress(goal)));
    for (const { address } of stage.aim.restorations)
      if (!later.has(address)) (this.failures.has(address) ? this.madeDo : this.restored).add(address);
    const written = new Set(
      steps.flatMap((step) => step.post.flatMap((c) => Object.keys(c.fields).map((f) => `${f} ${formatAddress(c)}`))),
    );
    for (const watch of stage.watches) {
      const address = formatAddress(watch.goal);
      if (written.has(`${watch.field} ${address}`)) this.records.catchUp(watch);
      else if (this.reboots.canReboot(watch.goal))
        this.records.fallBehind(watch, stage.staleBecause.get(address) ?? []);
    }
  }

  /** What could not be taken back, and why. */
  kept(aim: Aim): HostReport['kept'] {
    const failed = [...this.failures].map(([what, [why = '']]) => ({
      what,
      why: why.replace(/^.*? cannot be met: /, ''),
    }));
    return [...aim.kept, ...failed];
  }

  private async planInTurn(aim: Aim): Promise<Stage> {
    const isFirst = ({ address, first }: Restoration): boolean => first === true || this.early.has(address);
    const firsts = aim.restorations.filter(isFirst);
    if (this.early.size > 0) await this.setAside(aim);
    if (this.restoringGoals(firsts).length === 0) return this.planAim(aim);
    const others = aim.restorations.filter((restoration) => !isFirst(restoration));
    if (aim.goals.length + this.restoringGoals(others).length === 0) return this.planAim(aim);
    const rest = { ...(await this.planAim({ ...aim, restorations: others })), aim };
    // What needs a thing that is yet to come back cannot be judged before it has.
    const returning = this.restoringGoals(firsts).some((goal) => this.host.state.resource(goal)?.exists === false);
    if (rest.verdict.status !== 'planned' && (!returning || aim.conflicts?.length)) return rest;
    const first = await this.planAim({ ...aim, goals: [], bystanders: [], restorations: firsts });
    if (planOf(first).steps.length > 0) return asPrelude(first, planOf(first), rest, planOf(rest));
    if (first.verdict.status !== 'planned') return this.planAim(aim);
    for (const { address } of firsts) this.restored.add(address);
    return this.planInTurn(aim);
  }

  /** An observer would go on defending what goes back early against the removal that follows it. */
  private async setAside({ restorations, goals }: Aim): Promise<void> {
    const { state } = this.host;
    const early = restorations.filter(({ address }) => this.early.has(address)).flatMap(({ attempts }) => attempts);
    state.takeInterest(early.map((goal) => ({ ...goal, fields: {} })));
    await state.refresh(goals.filter(({ fields }) => fields.exists === false));
  }

  private async planAim(aim: Aim): Promise<Stage> {
    const { state, options } = this.host;
    const declared = [...aim.goals, ...this.restoringGoals(aim.restorations)];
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
    return { aim, task: answer.task, verdict, goals, watches, staleBecause: watched.reasons };
  }

  private async solve(task: Task, { call }: Aim): Promise<Pick<Stage, 'task' | 'verdict'>> {
    for (;;) {
      const verdict = call ? planCall(task, call) : plan(task);
      if (verdict.status !== 'unobserved') return { task, verdict };
      if (!(await this.host.state.observe(verdict.needs)))
        throw new Error('the planner asked again for what has been observed');
    }
  }

  private restoringGoals(restorations: readonly Restoration[]): Goal[] {
    const goals = restorations.flatMap(({ address, attempts }) =>
      this.restored.has(address) ? [] : (attempts[this.failures.get(address)?.length ?? 0] ?? []),
    );
    const present = new Set(goals.map(formatAddress));
    return goals.map((goal) => ({
      ...goal,
      requires: goal.requires.filter((required) => present.has(formatAddress(required))),
    }));
  }

  /** Moves the restorations that have no plan on to their next attempt. */
  private relax({ aim, verdict }: Stage): boolean {
    if (!('problems' in verdict)) return false;
    if (verdict.status === 'undecided' && !verdict.problems.some(({ kind }) => kind === 'unknown_state')) return false;
    const blamed = new Map<string, Problem>();
    for (const problem of verdict.problems) for (const address of problem.goals ?? []) blamed.set(address, problem);
    const failing = this.restoringGoals(aim.restorations).filter((goal) => blamed.has(formatAddress(goal)));
    if (this.bringForward(aim, blamed)) return true;
    // One that only waits for another that fails may be fine without it.
    const atFault = failing.filter((goal) => !goal.requires.some((required) => blamed.has(formatAddress(required))));
    for (const address of new Set((atFault.length > 0 ? atFault : failing).map(formatAddress))) {
      this.failures.set(address, [...(this.failures.get(address) ?? []), blamed.get(address)?.message ?? '']);
    }
    this.keepWhatTheKeptUse(aim.restorations);
    return failing.length > 0;
  }

  /** A file in a folder that is now declared absent goes back first, so that the folder is saved as it once was. */
  private bringForward(aim: Aim, blamed: ReadonlyMap<string, Problem>): boolean {
    const blocked = aim.goals.filter((goal) => goal.fields.exists === false && blamed.has(formatAddress(goal)));
    const inTheWay = this.restoringGoals(aim.restorations)
      .filter(({ system, fields }) => fields.exists === true && blocked.some((goal) => goal.system === system))
      .map(formatAddress)
      .filter((address) => !this.early.has(address));
    for (const address of inTheWay) this.early.add(address);
    return inTheWay.length > 0;
  }

  /** A database that is kept stays so once its server has been stopped: that is not started again to ask once more. */
  private leaveKept(restorations: readonly Restoration[], earlier: ReadonlyMap<string, string[]>): void {
    for (const { address, attempts } of earlier.size > 0 ? restorations : []) {
      const [goal] = attempts;
      const [reasons, seen] = [earlier.get(address), goal && this.host.state.get(goal.system, goal.key)];
      if (!reasons || !(seen instanceof Unknown) || seen.cause !== 'needs') continue;
      this.failures.set(address, this.madeDo.has(address) ? attempts.map((_, at) => reasons[at] ?? '') : reasons);
    }
  }

  /** A service that cannot be stopped keeps its unit file and its user. */
  private keepWhatTheKeptUse(restorations: readonly Restoration[]): void {
    const removals = new Map(
      restorations.filter(({ attempts }) => attempts[0]?.fields.exists === false).map((r) => [r.address, r]),
    );
    for (const { address, attempts } of restorations) {
      if ((this.failures.get(address)?.length ?? 0) < attempts.length) continue;
      for (const [used, how] of Object.entries(this.host.ledger.entries.get(address)?.relies ?? {})) {
        const removal = how === 'seen' ? removals.get(used) : undefined;
        if (removal)
          this.failures.set(
            used,
            removal.attempts.map(() => `${address} stays, and uses it`),
          );
      }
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
