import type { Task } from './model.ts';

/** How many hosts help each invariant, and how many have yet to give each tag. */
export class Board {
  constructor(
    readonly needs: readonly number[],
    readonly helping: number[],
    private readonly owed = new Map<string, number>(),
  ) {}

  copy(): Board {
    return new Board(this.needs, [...this.helping], new Map(this.owed));
  }

  owe({ gives }: Task, times = 1): void {
    for (const tag of gives) this.owed.set(tag, (this.owed.get(tag) ?? 0) + times);
  }

  awaitedBy({ waits }: Task): string | undefined {
    return waits.find((tag) => this.owed.get(tag));
  }

  /** The invariant that cannot spare the host now. One that is known not to help it can always be spared. */
  endangeredBy({ standings }: Task): number | undefined {
    const index = standings.findIndex((standing, at) => {
      const spare = (this.helping[at] ?? 0) - (this.needs[at] ?? 0);
      return standing?.before ? !standing.during && spare < 1 : standing?.unsure && spare < 0;
    });
    return index < 0 ? undefined : index;
  }

  admits(task: Task): boolean {
    return this.awaitedBy(task) === undefined && this.endangeredBy(task) === undefined;
  }

  start(task: Task): void {
    this.shift(task, 'before', 'during', 1);
  }

  finish(task: Task): void {
    this.shift(task, 'during', 'after', 1);
    this.owe(task, -1);
  }

  /** Starts and finishes it. With -1, takes that back. */
  pass(task: Task, times = 1): void {
    this.shift(task, 'before', 'after', times);
    this.owe(task, -times);
  }

  private shift({ standings }: Task, from: 'before' | 'during', to: 'during' | 'after', times: number): void {
    for (const [at, standing] of standings.entries()) {
      if (standing)
        this.helping[at] = (this.helping[at] ?? 0) + times * (Number(standing[to]) - Number(standing[from]));
    }
  }
}

/** It helps some invariant now, and no longer once it has changed. */
export function withdraws({ standings }: Task): boolean {
  return standings.some((standing) => standing?.before && !standing.after);
}

export function mends({ standings }: Task): boolean {
  return standings.some((standing) => standing && !standing.before && standing.after);
}
