import type { Problem, Source } from '../diagnostics.ts';
import { type Path, type SchemaIssue, suggest } from '../schema/index.ts';

export type Locate = (path: Path) => Source;

/** A part of one system's definition, against which faults are recorded. */
export class Place {
  constructor(
    private readonly problems: Problem[],
    private readonly system: string | undefined,
    private readonly locate: Locate | undefined,
    private readonly path: Path = [],
  ) {}

  at(...parts: Path): Place {
    return new Place(this.problems, this.system, this.locate, [...this.path, ...parts]);
  }

  get source(): Source | undefined {
    return this.locate?.(this.path);
  }

  fault(kind: string, message: string, hint?: string, other?: Place): void {
    const sources = [this.source, other?.source].filter((source) => source !== undefined);
    this.problems.push({ kind, message: `${this.owner}: ${message}`, sources, ...(hint ? { hint } : {}) });
  }

  /** `what` is a noun such as "field"; `of` ends the sentence. */
  unknown(what: string, name: string, known: Iterable<string>, of = ''): void {
    this.fault(`unknown_${what}`, `Unknown ${what} "${name}"${of}.`, suggest(name, known, `${what}s`));
  }

  issues(issues: readonly SchemaIssue[]): void {
    for (const { path, unknownKey, message, hint } of issues) {
      this.at(...path).fault(unknownKey === undefined ? 'invalid_value' : 'unknown_key', message, hint);
    }
  }

  private get owner(): string {
    const [section, action, part] = this.path;
    if (this.system === undefined) return 'In a system';
    return section === 'actions' && part !== undefined ? `In ${this.system}.${action}` : `In system ${this.system}`;
  }
}
