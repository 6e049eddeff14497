import { groupBy } from '../../core/collections.ts';
import { type Board, withdraws } from './board.ts';
import type { Task } from './model.ts';

// Hosts that change together are never safer than the same hosts in turn, so it is enough to search sequences. A host
// that withdraws from no invariant can only make room for others, so it goes as soon as it may. That leaves a choice
// only among the hosts that withdraw, and of those that are alike it does not matter which goes.

const MOST_DEAD_ENDS = 20_000;

export interface Order {
  /** All the tasks or, where they have no order, as many as can go before the rest are stuck. */
  readonly tasks: readonly Task[];
  readonly verdict: 'found' | 'impossible' | 'undecided';
}

interface Kind {
  readonly tasks: readonly Task[];
  readonly withdraws: boolean;
  gone: number;
}

/** A sequence in which the board admits each task. */
export function findOrder(tasks: readonly Task[], start: Board): Order {
  const board = start.copy();
  const likeness = ({ gives, waits, standings }: Task): string =>
    `${standings.map((each) => each && `${+each.before}${+each.during}${+each.after}${each.unsure ?? ''}`)} ${gives} ${waits}`;
  const kinds = [...groupBy(tasks, likeness).values()].map(
    (alike): Kind => ({ tasks: alike, withdraws: alike.some(withdraws), gone: 0 }),
  );
  const path: { kind: Kind; task: Task }[] = [];
  const take = (kind: Kind): boolean => {
    const task = kind.tasks[kind.gone];
    if (!task || !board.admits(task)) return false;
    board.pass(task);
    kind.gone++;
    path.push({ kind, task });
    return true;
  };
  const backTo = (length: number): void => {
    for (const { kind, task } of path.splice(length)) {
      board.pass(task, -1);
      kind.gone--;
    }
  };
  const [choices, harmless] = [kinds.filter((kind) => kind.withdraws), kinds.filter((kind) => !kind.withdraws)];
  const takeHarmless = (): void => {
    for (let length = -1; length < path.length; ) {
      length = path.length;
      for (const kind of harmless) while (take(kind));
    }
  };
  const position = (): string => choices.map(({ gone }) => gone).join();

  takeHarmless();
  const deadEnds = new Set<string>();
  const forks = [{ length: path.length, next: 0 }];
  let partial: Task[] | undefined;
  for (let fork = forks.at(-1); fork; fork = forks.at(-1)) {
    if (path.length === tasks.length) return { tasks: path.map(({ task }) => task), verdict: 'found' };
    backTo(fork.length);
    const kind = choices[fork.next++];
    if (!kind) {
      partial ??= path.map(({ task }) => task);
      if (deadEnds.size === 0 && endsShort(tasks, start)) break;
      if (deadEnds.add(position()).size > MOST_DEAD_ENDS) return { tasks: partial, verdict: 'undecided' };
      forks.pop();
    } else if (take(kind) && !deadEnds.has(position())) {
      takeHarmless();
      forks.push({ length: path.length, next: 0 });
    }
  }
  return { tasks: partial ?? [], verdict: 'impossible' };
}

/** Whatever the order, the last host to withdraw from some invariant would leave it too few. */
function endsShort(tasks: readonly Task[], start: Board): boolean {
  const end = start.copy();
  for (const task of tasks) end.pass(task);
  return end.needs.some(
    (need, at) =>
      (end.helping[at] ?? 0) < need && tasks.some(({ standings }) => standings[at]?.before && !standings[at].after),
  );
}
