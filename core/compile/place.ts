import type { Problem, Source } from '../diagnostics.ts';
import { type Path, type SchemaIssue, suggest } from '../schema/index.ts';

export type Locate = (path: Path, part: 'key' | 'value') => Source;

/** A part of one system's definition, against which faults are recorded. */
export class Place {
  constructor(
    private readonly problems: Problem[],
    private readonly system: string | undefined,
    private readonly locate: Locate | undefined,
    private readonly path: Path = [],
    private readonly part: 'key' | 'value' = 'value',
  ) {}

  at(...parts: Path): Place {
    return new Place(this.problems, this.system, this.locate, [...this.path, ...parts]);
  }

  /** The key that leads here, rather than its value. */
  get key(): Place {
    return new Place(this.problems, this.system, this.locate, this.path, 'key');
  }

  get source(): Source | undefined {
    return this.locate?.(this.path, this.part);
  }

  fault(kind: string, message: string, hint?: string, other?: Place): void {
    const sources = [this.source, other?.source].filter((source) => source !== undefined);
    this.problems.push({ kind, message: `${this.owner}: ${message}`, sources, ...(hint ? { hint } : {}) });
  }

  /** `what` is a noun such as "field"; `of` ends the sentence. */
  unknown(what: string, name: string, known: Iterable<string>, of = ''): void {
    const place = this.path.at(-1) === name ? this.key : this;
    place.fault(`unknown_${what}`, `Unknown ${what} "${name}"${of}.`, suggest(name, known, `${what}s`));
  }

  issues(issues: readonly SchemaIssue[]): void {
    for (const { path, unknownKey, message, hint } of issues) {
      if (unknownKey === undefined) this.at(...path).fault('invalid_value', message, hint);
      else this.at(...path).key.fault('unknown_key', message, hint);
    }
  }

  private get owner(): string {
    const [section, action, part] = this.path;
    if (this.system === undefined) return 'In a system';
    return section === 'actions' && part !== undefined ? `In ${this.system}.${action}` : `In system ${this.system}`;
  }
}
