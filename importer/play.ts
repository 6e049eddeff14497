import type { Source } from '../core/diagnostics.ts';
import type { Value } from '../project/values.ts';
import type { Call } from './call.ts';
import type { Assignment, Goal, Guards, Outcome, Result, Unit } from './model.ts';
import type { Task } from './source/task.ts';

/** What a task takes over from the play, the roles, the includes and the blocks around it. */
export interface Frame {
  readonly play: Play;
  readonly unit: Unit;
  readonly guards: Guards;
  /** Keywords such as `become_user`. */
  readonly keywords: ReadonlyMap<string, Value>;
  readonly tags: readonly string[];
  /** The `vars` of blocks, tasks and static roles, which `set_fact` and `include_vars` outrank. */
  readonly yielding: ReadonlySet<string>;
  readonly environment: ReadonlyMap<string, Value>;
  /** The files of tasks that are being read, the innermost last. */
  readonly files: readonly string[];
  /** In a handler, the goals that notify it. */
  readonly triggers?: readonly Goal[];
}

export function isLeftOut({ tags }: Frame): boolean {
  return tags.includes('never') && !tags.includes('always');
}

/** All that one play comes to, in the order in which Ansible would run it. */
export class Play {
  readonly units: Unit[] = [];
  readonly goals: Goal[] = [];
  readonly assignments: Assignment[] = [];
  readonly outcomes: Outcome[] = [];
  readonly calls: Call[] = [];
  /** The positions at which the handlers run, besides the end. */
  readonly flushes: number[] = [];
  readonly results = new Map<string, Result>();
  readonly handlers: { readonly task: Task; readonly frame: Frame }[] = [];
  /** By the name that they notify. */
  readonly notifiers = new Map<string, { readonly goals: readonly Goal[]; unheard(): void }[]>();
  /** Variables that its hosts need in order to be reached as the play reaches them. */
  readonly connection = new Map<string, Value>();
  /** Those of the files that it loads which lie outside every role, by their new place in the project. */
  readonly files = new Map<string, string | ReadonlyMap<string, Value>>();
  private positions = 0;

  constructor(
    readonly name: string,
    readonly hosts: string,
    /** The playbook's folder. */
    readonly top: string,
    readonly source: Source,
  ) {}

  nextPosition(): number {
    return ++this.positions;
  }

  /** The values that a variable is known to take so far. The inventory may give it others. */
  valuesOf(name: string): Value[] {
    return [
      ...this.units
        .flatMap(({ defaults, args }) => [defaults, args].filter((each) => each.has(name)))
        .map((each) => each.get(name) ?? null),
      ...this.assignments.flatMap(({ defines }) => defines?.get(name) ?? []),
    ];
  }
}
