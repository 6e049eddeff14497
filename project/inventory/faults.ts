import { InputError, type Problem, type Source } from '../../core/diagnostics.ts';

const MOST_PROBLEMS = 50;

/** Something wrong in a piece of text, found by code that does not know where the text is written. */
export class Fault extends Error {
  constructor(
    message: string,
    readonly hint?: string,
    readonly kind = 'syntax',
  ) {
    super(message);
  }

  at(source: Source): Problem {
    return { kind: this.kind, message: this.message, sources: [source], ...(this.hint && { hint: this.hint }) };
  }
}

export function pastLimit(what: string, limit: number, unit: string): Fault {
  return new Fault(`${what} the limit of ${limit.toLocaleString('en')} ${unit}.`, undefined, 'limit');
}

/** Gathers problems, so that a user sees them all at once. It gives up at a limit, or when there are too many. */
export class Problems {
  private found: Map<string, Problem> | undefined;

  add(problem: Problem): void {
    this.found ??= new Map();
    this.found.set(JSON.stringify([problem.message, problem.sources]), problem);
    if (problem.kind === 'limit' || this.found.size >= MOST_PROBLEMS) this.raise();
  }

  /** Runs `work`, and keeps what it finds wrong; a `Fault` is placed at `locate()`. */
  attempt<T>(work: () => T, locate?: () => Source): T | undefined {
    try {
      return work();
    } catch (error) {
      if (error instanceof Fault && locate) this.add(error.at(locate()));
      else if (error instanceof InputError) for (const problem of error.problems) this.add(problem);
      else throw error;
      return undefined;
    }
  }

  raise(): void {
    if (this.found) throw new InputError([...this.found.values()]);
  }
}
