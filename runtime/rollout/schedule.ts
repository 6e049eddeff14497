import type { HostStatus } from '../report.ts';
import { Board, mends, withdraws } from './board.ts';
import type { Attempt, Course, Moves, Passed, Reason, Rollout, Task } from './model.ts';
import { findOrder, type Order } from './order.ts';
import { turned } from './tiers.ts';

// Pure and deterministic, with no import from Node: a workflow's sandbox replays this very code.

const NO_MOVES: Moves = { start: [], skip: [], undo: [], leave: [] };
const AS_FOUND: readonly HostStatus[] = ['rolled_back', 'impossible', 'undecided', 'locked', 'skipped'];

/** Call it again after entering its moves in the course, and whenever a host ends. */
export function nextMoves(rollout: Rollout, course: Course): Moves {
  const forward = new Scene(rollout, course.runs);
  if (forward.waiting.length > 0) {
    const reason = haltOf(rollout, course);
    const skip = reason && forward.waiting.map(({ name }) => ({ host: name, reason }));
    return { ...NO_MOVES, ...(skip ? { skip } : forward.moves()) };
  }
  if (forward.running.length > 0 || !isToBeUndone(rollout, course)) return NO_MOVES;
  const { start, skip } = new Scene(reversalOf(forward), course.undos).moves();
  return { ...NO_MOVES, undo: start, leave: skip };
}

/** Why no further host starts, if none does. */
export function haltOf({ tasks, tolerances }: Rollout, { runs, interrupted }: Course): Reason | undefined {
  if (interrupted) return { kind: 'interrupted' };
  const failures = new Set(runs.filter(hasFailed).map(({ host }) => host));
  const failing = failures.size > 0 ? tasks.filter(({ name }) => failures.has(name)) : [];
  for (const [tolerance, { hosts }] of tolerances.entries()) {
    const failed = failing.filter((task) => task.tolerances.includes(tolerance)).map(({ name }) => name);
    if (failed.length > hosts) return { kind: 'halted', tolerance, failed };
  }
  return undefined;
}

/** An interruption that came too late to keep any host from changing undoes nothing. */
function isToBeUndone(rollout: Rollout, course: Course): boolean {
  if (!rollout.atomic || course.runs.every(hasSucceeded)) return false;
  return haltOf(rollout, course) !== undefined || course.runs.some(({ status }) => status === 'skipped');
}

function hasRun({ status }: Pick<Attempt, 'status'>): boolean {
  return status === 'changed' || status === 'unchanged';
}

function hasSucceeded(attempt: Pick<Attempt, 'status' | 'fell'>): boolean {
  return hasRun(attempt) && !attempt.fell;
}

function hasFailed(attempt: Attempt): boolean {
  return !hasSucceeded(attempt) && attempt.status !== 'running' && attempt.status !== 'skipped';
}

/** What would become of the hosts if every one of them succeeded. */
export interface Forecast {
  readonly verdict: Order['verdict'];
  /** For want of a host that they wait for. */
  readonly heldBack: readonly Passed[];
  /** Where there is no order: the hosts that remain when the others have gone. */
  readonly stuck: readonly Passed[];
  /** The hosts with steps that start together, were all to take equally long and forks no limit. */
  readonly turns: readonly (readonly string[])[];
  readonly canaries: readonly string[];
}

export function forecastOf(rollout: Rollout): Forecast {
  const heldBack = new Scene(rollout, []).heldBack();
  const runs: Attempt[] = heldBack.map(({ host }) => ({ host, status: 'skipped' }));
  const unbounded = { ...rollout, forks: rollout.tasks.length };
  const { verdict, stuck } = new Scene(unbounded, runs).outlook();
  const [turns, canaries]: [string[][], string[]] = [[], []];
  while (verdict === 'found') {
    const scene = new Scene(unbounded, runs);
    const starting = scene.starting();
    if (starting.length === 0) break;
    const changing = starting.filter(({ work }) => work === 'steps');
    if (changing.length > 0) turns.push(changing.map(({ name }) => name));
    for (const task of starting) {
      if (scene.isCanary(task)) canaries.push(task.name);
      runs.push({ host: task.name, status: task.work === 'steps' ? 'changed' : 'unchanged' });
    }
  }
  return { verdict, heldBack, stuck, turns, canaries };
}

/** A rollout at one moment. */
class Scene {
  /** The hosts that mend come first, then the canaries, and those that withdraw last. */
  readonly waiting: readonly Task[];
  readonly running: readonly Task[];
  readonly attempts: ReadonlyMap<string, Attempt>;
  private readonly board: Board;
  private readonly proved = new Set<string>();
  /** For each tag that will never be given in full, a host that does not give it. */
  private readonly broken = new Map<string, string>();

  constructor(
    readonly rollout: Rollout,
    attempts: readonly Attempt[],
  ) {
    const { tasks, needs } = rollout;
    this.attempts = new Map(attempts.map((attempt) => [attempt.host, attempt]));
    const helping = needs.map((_, at) => tasks.filter((task) => this.helps(task, at)).length);
    this.board = new Board(needs, helping);
    const [first, middle, last, running]: [Task[], Task[], Task[], Task[]] = [[], [], [], []];
    for (const task of tasks) {
      const attempt = this.attempts.get(task.name);
      if (attempt?.status === 'running') running.push(task);
      else if (attempt?.status === 'changed' && !attempt.fell) for (const trial of task.trials) this.proved.add(trial);
      else if (attempt ? !hasSucceeded(attempt) : task.work === 'unfit') this.breakTags(task, this.broken);
      else if (!attempt && task.work !== 'none') (mends(task) ? first : withdraws(task) ? last : middle).push(task);
    }
    const [canaries, others] = [
      middle.filter((task) => this.isCanary(task)),
      middle.filter((task) => !this.isCanary(task)),
    ];
    this.waiting = [...first, ...canaries, ...others, ...last];
    this.running = running;
    for (const task of [...this.waiting, ...running]) this.board.owe(task);
  }

  /** What was seen after a run counts before what was planned, and a host in an unknown state helps nothing. */
  helps({ name, standings }: Task, invariant: number): boolean {
    const [standing, attempt] = [standings[invariant], this.attempts.get(name)];
    if (!standing || !attempt) return standing?.before ?? false;
    if (attempt.status === 'running') return standing.during;
    const expected = hasRun(attempt) ? standing.after : AS_FOUND.includes(attempt.status) && standing.before;
    return attempt.helps?.[invariant] ?? expected;
  }

  moves(): Pick<Moves, 'start' | 'skip'> {
    const skip = this.heldBack();
    if (skip.length > 0) return { start: [], skip };
    const start = this.starting().map(({ name }) => name);
    return { start, skip: start.length + this.running.length > 0 ? [] : this.outlook().stuck };
  }

  heldBack(): Passed[] {
    const broken = new Map(this.broken);
    const held = new Map<string, Passed>();
    for (let size = broken.size > 0 ? -1 : 0; size < held.size; ) {
      size = held.size;
      for (const task of this.waiting) {
        const tag = held.has(task.name) ? undefined : task.waits.find((each) => broken.has(each));
        if (tag === undefined) continue;
        held.set(task.name, { host: task.name, reason: { kind: 'held_back', tag, by: broken.get(tag) ?? '' } });
        this.breakTags(task, broken);
      }
    }
    return [...held.values()];
  }

  starting(): Task[] {
    const board = this.board.copy();
    const active = [...this.running];
    // A withdrawal cannot be taken back, so it happens only at its place in an order that is known to work.
    const order = this.waiting.some(withdraws) ? findOrder(this.waiting, this.onceSettled()).tasks : [];
    const started = new Set<Task>();
    let next = 0;
    for (let size = -1; size < started.size; ) {
      size = started.size;
      for (const task of this.waiting) {
        if (active.length >= this.rollout.forks) break;
        if (started.has(task) || (withdraws(task) && order[next] !== task)) continue;
        if (!board.admits(task) || !this.hasRoom(task, active)) continue;
        board.start(task);
        active.push(task);
        started.add(task);
        while (started.has(order[next] as Task)) next++;
      }
    }
    return [...started];
  }

  outlook(): Pick<Forecast, 'verdict' | 'stuck'> {
    const board = this.onceSettled();
    const { tasks, verdict } = findOrder(this.waiting, board);
    for (const task of tasks) board.pass(task);
    const going = new Set(tasks);
    const rest = this.waiting.filter((task) => !going.has(task));
    const blocked = rest.some((task) => board.awaitedBy(task) === undefined);
    const reasonOf = (task: Task): Reason => {
      const [tag, invariant = 0] = [board.awaitedBy(task), board.endangeredBy(task)];
      if (tag === undefined) return { kind: 'invariant', invariant, helping: board.helping[invariant] ?? 0 };
      const by = rest.find(({ gives }) => gives.includes(tag))?.name ?? '';
      return { kind: blocked ? 'held_back' : 'circle', tag, by };
    };
    return { verdict, stuck: rest.map((task) => ({ host: task.name, reason: reasonOf(task) })) };
  }

  isCanary({ trials }: Task): boolean {
    return trials.some((trial) => !this.proved.has(trial));
  }

  /** A canary has each of its windows to itself. */
  private hasRoom(task: Task, active: readonly Task[]): boolean {
    return task.windows.every((window) => {
      const others = active.filter(({ windows }) => windows.includes(window));
      if (others.length >= (this.rollout.windows[window]?.hosts ?? 1)) return false;
      return others.length === 0 || ![task, ...others].some((each) => this.isCanary(each));
    });
  }

  /** The board once the running hosts have ended as planned. */
  private onceSettled(): Board {
    const board = this.board.copy();
    for (const task of this.running) board.finish(task);
    return board;
  }

  private breakTags({ name, gives }: Task, broken: Map<string, string>): void {
    for (const tag of gives) if (!broken.has(tag)) broken.set(tag, name);
  }
}

/** The undo of an ended rollout is a rollout too: under the same bounds, last host first, with each wait turned round. */
function reversalOf(scene: Scene): Rollout {
  const turn = new Map([...scene.attempts.keys()].map((host, index) => [host, index]));
  const tasks = scene.rollout.tasks.map((task): Task => {
    const attempt = scene.attempts.get(task.name);
    const isUndone = attempt !== undefined && hasRun(attempt) && attempt.committed;
    // It may be running the new version, and so needs what it was changed after.
    const isInDoubt = attempt?.status === 'unknown' || attempt?.status === 'damaged';
    const standings = task.standings.map((standing, at) => {
      const before = scene.helps(task, at);
      return standing && { before, during: before && standing.during, after: standing.before };
    });
    const work = isUndone ? task.work : isInDoubt ? 'unfit' : 'none';
    return { ...turned(task), work, standings, trials: [] };
  });
  return { ...scene.rollout, tasks: tasks.sort((a, b) => (turn.get(b.name) ?? 0) - (turn.get(a.name) ?? 0)) };
}
