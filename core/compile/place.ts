import type { Problem, Source } from '../diagnostics.ts';
import { type Path, type SchemaIssue, suggest } from '../schema/index.ts';

export type Locate = (path: Path, part: 'key' | 'value') => Source | undefined;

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

  /** Its keys below the system or the action: `observe.parse`, `let.parent`. */
  get name(): string {
    return this.path.slice(this.path[0] === 'actions' ? 2 : 0).join('.');
  }

  /** The same definition, of which the parts that `isOthers` were written in another file. */
  sharedWith(other: Place, isOthers: (path: Path) => boolean): Place {
    return new Place(this.problems, this.system, (path, part) => (isOthers(path) ? other : this).locate?.(path, part));
  }

  problem(kind: string, message: string, hint?: string, other?: Place): Problem {
    const sources = [this.source, other?.source].filter((source) => source !== undefined);
    return { kind, message: `${this.owner}: ${message}`, sources, ...(hint ? { hint } : {}) };
  }

  fault(kind: string, message: string, hint?: string, other?: Place): void {
    this.problems.push(this.problem(kind, message, hint, other));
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
