import { operatorsOf } from '../../../core/conditions.ts';
import type { Call, ObserveRequest } from '../../../core/definition.ts';
import type { Script } from '../../../core/script.ts';
import type { Fields } from '../../../core/state.ts';
import type { Document } from './document.ts';
import type { Editor, Part } from './editor.ts';

/** All that is particular to a system whose resources are parts of texts. */
export interface Kind {
  readonly system: string;
  readonly editor: Editor;
  /** The fields that the text holds. */
  readonly fields: readonly string[];
  /** The one of them that is null for a resource that exists without being in the text. */
  readonly vital?: string;
  /** The aim of a goal that asks only that the part exists, where that says enough. */
  readonly bare?: Fields;
  /** What to do about two goals that would undo each other. */
  readonly remedy?: string;
  /** Which text holds the part, if any does. Without this, the file in the input `path`. */
  sourceOf?(part: Part): string | undefined;
  /** Shell for sources that are not paths: it defines `show_source`, and may define the three `*_source` of edit.sh. */
  readonly sources?: { readonly observing: string; readonly changing?: string };
  /** Further inputs for the goal that restores it. */
  remember?(call: Call, siblings: readonly Fields[]): Fields;
  readonly live?: Live;
}

/** The side of a resource that is in the running system. Its shell runs after that for the texts. */
export interface Live {
  look(request: ObserveRequest): Pick<Script, 'text' | 'args'>;
  /** The resource, from what its text gives it. It throws to refuse. */
  describe(printed: string, request: ObserveRequest): (part: Part, found: Fields | undefined) => Sighting;
  /** Shell that defines `change_live` and `undo_live`, and the arguments for both. */
  readonly changing: string;
  argumentsFor(
    calls: readonly Call[],
    how: { readonly removing: boolean; readonly undoing: boolean },
  ): readonly string[];
}

export interface Sighting {
  readonly fields: Fields | undefined;
  /** For the bodies. */
  readonly live?: unknown;
}

/** One text as it was observed. */
export interface Snapshot {
  readonly path: string;
  /** Undefined if there is none. */
  readonly document: Document | undefined;
  readonly digest: string;
  /** The "uid:gid" of a private file, should it have to be made. */
  readonly owner?: string | undefined;
  /** Its folder is missing too, and is as private. */
  readonly lacksFolder?: boolean;
}

/** The `$detail` of a part. */
export interface Detail {
  readonly snapshot?: Snapshot | undefined;
  readonly live?: unknown;
}

export function detailIn(call: Call): Detail {
  return (call.detail ?? {}) as Detail;
}

/** The share of a goal that is about the text. */
export function aimOf({ fields, vital, bare }: Kind, wanted: Fields | undefined): Part['aim'] {
  if (!wanted) return undefined;
  if (wanted.exists === false || (vital !== undefined && wanted[vital] === null)) return null;
  const named = Object.entries(wanted).filter(([name]) => fields.includes(name));
  if (named.some(([, value]) => operatorsOf(value))) return undefined;
  return named.length > 0 ? Object.fromEntries(named) : bare;
}

export function sourceOf(kind: Kind, part: Part): string | undefined {
  if (kind.sourceOf) return kind.sourceOf(part);
  return typeof part.inputs.path === 'string' ? part.inputs.path : undefined;
}
