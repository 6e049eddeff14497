import { InputError, type Problem, type Source } from '../core/diagnostics.ts';
import { maskProblem, type Secrets } from '../core/secrets.ts';
import { type Need, Unobserved } from '../core/state.ts';

/** Lets work go on past a failure, so that every problem and every need is reported at once. */
export class Findings {
  readonly problems: Problem[] = [];
  readonly unobserved: Unobserved[] = [];

  /** What `work` returns, or undefined if it failed. */
  attempt<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.record(error);
      return undefined;
    }
  }

  record(error: unknown): void {
    if (error instanceof InputError) this.add(error.problems);
    else if (error instanceof Unobserved) this.unobserved.push(error);
    else throw error;
  }

  add(problems: readonly Problem[]): void {
    for (const problem of problems) this.problems.push(problem);
  }

  include(other: Findings): void {
    this.add(other.problems);
    for (const error of other.unobserved) this.unobserved.push(error);
  }

  get count(): number {
    return this.problems.length + this.unobserved.length;
  }

  /** Throws the problems, if there are any. */
  refuse(): void {
    if (this.problems.length > 0) throw new InputError(this.problems);
  }

  /** All that was missed, as one error. */
  needs(): Unobserved {
    return new Unobserved(distinctNeeds(this.unobserved.flatMap((error) => error.needs)), [
      ...new Set(this.unobserved.flatMap((error) => error.factsOf)),
    ]);
  }
}

/** What `work` gives, where its failure is no fault. */
export function quietly<T>(work: () => T): T | undefined {
  return new Findings().attempt(work);
}

export function distinctNeeds(needs: readonly Need[]): Need[] {
  const named = needs.map(({ system, key }): [string, Need] =>
    key === undefined ? [system, { system }] : [`${system}:${key}`, { system, key }],
  );
  return [...new Map(named).values()];
}

export function identityOf({ kind, message, sources: [source] }: Problem): string {
  return [kind, message, source?.file, source?.line, source?.column].join('\0');
}

/** Each problem once, file by file in the order of the lines, with no secret in it. */
export function reportOf(problems: readonly Problem[], secrets: Secrets): InputError {
  const distinct = [...new Map(problems.map((problem) => [identityOf(problem), problem])).values()];
  const files = [...new Set(distinct.map(({ sources }) => sources[0]?.file))];
  const rank = new Map(files.map((file, index) => [file, index]));
  const order = ({ sources: [a] }: Problem, { sources: [b] }: Problem): number =>
    (rank.get(a?.file) ?? 0) - (rank.get(b?.file) ?? 0) || (a?.line ?? 0) - (b?.line ?? 0);
  return new InputError(
    distinct
      .sort(order)
      .map(({ kind, message, sources, details, hint }) =>
        maskProblem(
          { kind, message, sources: sources.map((each) => withoutSecrets(each, secrets)), details, hint },
          secrets,
        ),
      ),
  );
}

export function withoutSecrets(source: Source, secrets: Secrets): Source {
  return secrets.has(source.text) ? { file: source.file, line: source.line } : source;
}
