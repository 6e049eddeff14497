import { basename } from 'node:path';
import type { Source } from '../core/diagnostics.ts';
import type { Dict, Value } from '../project/values.ts';

export type Fields = Readonly<Record<string, Value | undefined>>;

/** A condition. That of a dynamic include is judged once, `at` the include's position. */
export interface Test {
  readonly text: string;
  readonly at?: number;
}

/** What `when`, `for_each` and `let` will say. */
export interface Guards {
  readonly when: readonly Test[];
  readonly loops: readonly (readonly [name: string, list: Value])[];
  readonly locals: ReadonlyMap<string, Value>;
}

export const UNGUARDED: Guards = { when: [], loops: [], locals: new Map() };

export interface Remark {
  readonly reason: string;
  readonly advice: string;
}

/** What became of one task of the source. */
export interface Outcome {
  readonly role: string;
  readonly name: string;
  readonly module: string;
  readonly source: Source;
  /** `unneeded` is what Ordain does by itself, or what only reports. */
  status: 'converted' | 'unneeded' | 'unsettled';
  readonly unsettled: Remark[];
  /** Values of its variables that Ordain cannot follow. A host that has them is refused. */
  readonly limits: string[];
  readonly notes: string[];
}

export function mentionOf({ name, source }: Outcome): string {
  return `the task "${name}" (${basename(source.file)}:${source.line})`;
}

/** One use of a role, or a play's own tasks. It becomes a role. */
export interface Unit {
  readonly name: string;
  /** Sets its names apart from those of other uses of the same role in the play. */
  readonly prefix: string;
  /** The role's folder; for a play, the playbook's. */
  readonly folder: string;
  readonly isPlay: boolean;
  /** It is all of the role, on every host of the play, so the role need not run again. */
  readonly isWhole: boolean;
  readonly parent: Unit | undefined;
  readonly defaults: Map<string, Value>;
  readonly args: ReadonlyMap<string, Value>;
  /** Those of `args` that `set_fact` and `include_vars` outrank. */
  readonly yielding: ReadonlySet<string>;
  /** Its defaults and `vars/main.yml` are hidden from the rest of the play, as with `include_role`. */
  readonly isPrivate: boolean;
  readonly position: number;
  readonly includes: Unit[];
  /** Files to bring along that lie outside its usual folders, by their new place in it. */
  readonly strays: Map<string, string>;
}

/** Something that a task left at its position in the play. */
interface Placed {
  readonly unit: Unit;
  readonly position: number;
  guards: Guards;
}

export interface Goal extends Placed {
  readonly system: string;
  key: string;
  readonly fields: Record<string, Value | undefined>;
  readonly outcome: Outcome;
  readonly watch: readonly Goal[];
  readonly requires: Goal[];
  readonly isHandler: boolean;
  /** It only prepares for its task's own goals, so nothing waits for it or watches it. */
  readonly isAside?: boolean;
  /** On a marker, the task as it was written. */
  readonly original?: Value | undefined;
}

/** An entry of `vars`. */
export interface Assignment extends Placed {
  readonly set?: ReadonlyMap<string, Value>;
  readonly file?: { readonly names: readonly string[]; readonly into?: string; readonly optional?: boolean };
  /** What it may define, with each of the values. Null where the names cannot be known, as of a vault. */
  readonly defines: ReadonlyMap<string, readonly Value[]> | null;
  /** Who needs it: its own role always, or only whoever reads it. */
  readonly reach: 'own' | 'readers' | 'descendants';
}

/** How a later task can use a task's `register`. */
export type Result =
  | { readonly kind: 'change'; readonly goals: readonly Goal[] }
  | { readonly kind: 'stat'; readonly position: number; readonly path: Value }
  | {
      readonly kind: 'output';
      readonly position: number;
      /** If it can be a command's check. */
      readonly script?: Script;
      /** An earlier task that changes what it looks at. */
      readonly after: Outcome | undefined;
    }
  | { readonly kind: 'unknown' };

export interface Script {
  readonly text: string;
  readonly env: Dict;
}
