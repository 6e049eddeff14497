import { expect } from 'vitest';
import { filterEntries } from '../../../core/collections.ts';
import type { Declared, SystemDefinition } from '../../../core/definition.ts';
import type { Fields } from '../../../core/state.ts';
import { type Document, readDocument, writeDocument } from '../../../systems/shared/edits/document.ts';
import { applyEdits, isMet, memorize, type Part } from '../../../systems/shared/edits/editor.ts';
import { aimOf, type Kind } from '../../../systems/shared/edits/kind.ts';
import type { Memory } from '../../../systems/shared/edits/memory.ts';

export const bytesOf = (document?: Document): string | undefined =>
  document && writeDocument(document).toString('latin1');

/** A goal as a role writes it, with its system's editor. */
export interface Wish {
  readonly kind: Kind;
  readonly goal: Declared;
}

export function wishing(
  kind: Kind,
  { normalize = (goal) => goal }: SystemDefinition,
): (key: string, fields: Fields) => Wish {
  return (key, fields) => ({ kind, goal: normalize({ key, fields: { exists: true, ...fields } }) });
}

/** One text under claims that come and go, with no host: what the ledger and the editors do between them. */
export class Claims {
  private readonly held = new Map<string, { kind: Kind; restoring: Part; memory: Memory }>();

  /** `bytes` has one character for each byte. */
  constructor(public bytes: string | undefined) {}

  private get document(): Document | undefined {
    return this.bytes === undefined ? undefined : readDocument(this.bytes);
  }

  /** Claims the part, or releases it if it is claimed. */
  toggle(wish: Wish): void {
    if (this.held.has(wish.goal.key)) this.release(wish.goal.key);
    else this.claim(wish);
  }

  claim({ kind, goal }: Wish): void {
    const inputs = filterEntries(goal.fields, (name) => !kind.fields.includes(name));
    const part = { key: goal.key, inputs, aim: aimOf(kind, goal.fields) };
    const found = this.read(kind, part);
    if (isMet(found, part.aim)) return;
    const earlier = [...this.held.values()].map(({ memory }) => memory);
    const memory = memorize(kind.editor, this.document, part, earlier);
    const restoring = { key: part.key, inputs: { ...inputs, memory }, aim: found ?? null };
    this.held.set(part.key, this.held.get(part.key) ?? { kind, restoring, memory });
    this.edit(kind, part);
  }

  releaseAll(): void {
    for (const key of [...this.held.keys()]) this.release(key);
  }

  private release(key: string): void {
    const claim = this.held.get(key);
    this.held.delete(key);
    if (claim) this.edit(claim.kind, claim.restoring);
  }

  private edit(kind: Kind, part: Part): void {
    const others = [...this.held.values()].filter(({ restoring }) => restoring.key !== part.key);
    const readOthers = (): unknown[] => others.map((other) => this.read(other.kind, other.restoring));
    const before = readOthers();
    this.bytes = bytesOf(applyEdits(kind.editor, this.document, [part]));
    expect(isMet(this.read(kind, part), part.aim), `${part.key} in:\n${this.bytes}`).toBe(true);
    expect(readOthers(), `the others, after ${part.key} in:\n${this.bytes}`).toEqual(before);
  }

  private read({ editor }: Kind, part: Part): Fields | undefined {
    return editor.read(this.document?.lines ?? [], part);
  }
}
