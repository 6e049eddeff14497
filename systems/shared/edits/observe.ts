import { groupBy } from '../../../core/collections.ts';
import type { Observed, ObserveRequest, Observer } from '../../../core/definition.ts';
import { messageOf } from '../../../core/diagnostics.ts';
import { type Fields, Unknown } from '../../../core/state.ts';
import { newBoundary } from '../../file/records.ts';
import { reading } from '../../file/scripts.ts';
import type { Document } from './document.ts';
import { applyEdits, isMet, type Part } from './editor.ts';
import { aimOf, type Detail, type Kind, type Sighting, type Snapshot, sourceOf } from './kind.ts';
import { memoryIn } from './memory.ts';
import observeText from './observe.sh';
import { withTimeLimit } from './pattern.ts';
import { mayMatchSlowly } from './placement.ts';
import { LIMIT, type Reading, readingsIn, snapshotOf } from './snapshot.ts';

type Described = [string, Observed | Unknown][];
type Complete = (part: Part, found: Fields | undefined) => Sighting;

/** Fetches each text once, and finds its parts on the controller. */
export function observerOf(kind: Kind): Observer {
  return {
    script(request) {
      const live = kind.live?.look(request);
      const after = live ? `shift "$taken"\nrecord live '' ''\n${live.text}\n` : '';
      return {
        text: reading(`${observeText}\n${kind.sources?.observing ?? ''}\nshow_all "$@"\n${after}record end`),
        args: [
          ...[...partsBySource(kind, request).keys()].flatMap((source) => source ?? []),
          '--',
          ...(live?.args ?? []),
        ],
        env: { boundary: newBoundary(), limit: String(LIMIT + 1) },
        concurrent: !kind.live && !kind.sources,
      };
    },

    *parse(output, request) {
      const readings = readingsIn(output);
      const complete: Complete =
        kind.live?.describe(readings.get('')?.get('live') ?? '', request) ?? ((_, fields) => ({ fields }));
      for (const [source, parts] of partsBySource(kind, request)) {
        try {
          if (source === undefined && !kind.live)
            throw new Error('neither a goal nor its key says which file it is in');
          const work = (): Described =>
            describe(kind, source, readings.get(source ?? '') ?? new Map(), parts, complete);
          yield* parts.some(({ inputs }) => mayMatchSlowly(inputs)) ? withTimeLimit(work) : work();
        } catch (error) {
          for (const { key } of parts) yield [key, new Unknown(messageOf(error))];
        }
      }
    },
  };
}

function partsBySource(kind: Kind, request: ObserveRequest): Map<string | undefined, Part[]> {
  const parts = request.keys.map((key) => ({
    key,
    inputs: request.inputs(key),
    aim: aimOf(kind, request.wanted(key)),
  }));
  return groupBy(parts, (part) => sourceOf(kind, part));
}

function describe(
  kind: Kind,
  source: string | undefined,
  reading: Reading,
  parts: readonly Part[],
  complete: Complete,
): Described {
  const snapshot = source === undefined ? undefined : snapshotOf(source, reading);
  const trial = new Trial(kind, snapshot, parts);
  if (snapshot) trial.run(reading.get('closed'));
  return parts.map((part) => {
    const sighting = trial.attempt(part, () => complete(part, trial.found.get(part)));
    if (!sighting) return [part.key, new Unknown(trial.obstacles.get(part) ?? '')];
    const $detail: Detail = { snapshot, live: sighting.live };
    return [part.key, { ...sighting.fields, exists: sighting.fields !== undefined, $detail }];
  });
}

/** Tries the edits here, so that one that cannot be made, or goals that would undo each other, are refused before any. */
class Trial {
  readonly found = new Map<Part, Fields | undefined>();
  readonly obstacles = new Map<Part, string>();
  private readonly document: Document | undefined;

  constructor(
    private readonly kind: Kind,
    snapshot: Snapshot | undefined,
    private readonly parts: readonly Part[],
  ) {
    this.document = snapshot?.document;
  }

  run(closed: string | undefined): void {
    const { editor } = this.kind;
    const lines = this.document?.lines ?? [];
    for (const part of this.parts) this.attempt(part, () => this.found.set(part, editor.read(lines, part)));
    const unmet = this.standing(this.parts).filter((part) => !isMet(this.found.get(part), part.aim));
    for (const part of unmet) {
      const objection =
        closed === undefined ? editor.objection?.(lines, part) : `this user may not change ${closed}; run with -b`;
      if (objection !== undefined) this.obstacles.set(part, objection);
    }
    if (this.standing(unmet).length > 0) this.tryTogether(this.standing(unmet));
  }

  /** Undefined if there is an obstacle to the part, or `work` finds one. */
  attempt<T>(part: Part, work: () => T): T | undefined {
    try {
      return this.obstacles.has(part) ? undefined : work();
    } catch (error) {
      this.obstacles.set(part, messageOf(error));
      return undefined;
    }
  }

  private tryTogether(unmet: readonly Part[]): void {
    const together = this.after(unmet);
    if (!together)
      for (const part of unmet) this.attempt(part, () => applyEdits(this.kind.editor, this.document, [part]));
    const edits = this.standing(unmet);
    const result = together ?? this.after(edits);
    for (const goal of this.standing(result ? this.parts : edits).filter((part) => this.fails(part, result))) {
      const own = edits.includes(goal) ? [goal] : [];
      if (own.length > 0 && this.fails(goal, this.after(own))) {
        this.obstacles.set(goal, 'it cannot be written so that it reads back as declared');
        continue;
      }
      const rival = edits.find((edit) => edit !== goal && this.fails(goal, this.after([...own, edit])));
      const [refused, other] = rival && !(own.length > 0 && memoryIn(goal.inputs)) ? [rival, goal] : [goal, rival];
      const name = other ? `${this.kind.system}:${other.key}` : `another ${this.kind.system} of the file`;
      this.obstacles.set(refused, `it and ${name} would undo each other; ${this.kind.remedy ?? 'drop one of them'}`);
    }
  }

  private standing(parts: readonly Part[]): Part[] {
    return parts.filter((part) => !this.obstacles.has(part));
  }

  private after(edits: readonly Part[]): Document['lines'] | undefined {
    try {
      return applyEdits(this.kind.editor, this.document, edits)?.lines ?? [];
    } catch {
      return undefined;
    }
  }

  private fails(part: Part, lines: Document['lines'] | undefined): boolean {
    try {
      return !lines || !isMet(this.kind.editor.read(lines, part), part.aim);
    } catch {
      return true;
    }
  }
}
