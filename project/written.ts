import { InputError, type Problem, type Source } from '../core/diagnostics.ts';
import { suggest } from '../core/schema/index.ts';
import type { Variable } from './inventory/model.ts';
import { isDict, isValueList, type Scalar, type Value } from './values.ts';
import type { YamlDocument, YamlPath } from './yaml/index.ts';

type Origin = Pick<YamlDocument, 'sourceOf' | 'rawText'>;

/** A value together with the place where a user wrote it. */
export class Written {
  /** Kept, because every host's goal asks for it. */
  private keySource: Source | undefined;

  private constructor(
    readonly value: Value,
    private readonly origin: Origin,
    /** Lines that hold a literal secret. */
    private readonly concealed: Set<number>,
    private readonly path: YamlPath,
  ) {}

  static in(document: YamlDocument): Written {
    return new Written(document.value, document, new Set(), []);
  }

  static of(variable: Variable): Written {
    const sourceOf: Origin['sourceOf'] = (path, part) => variable.sourceOf?.(path, part) ?? variable.source;
    return Written.in({ value: variable.value, sourceOf, rawText: () => undefined });
  }

  source(part: 'key' | 'value' = 'value'): Source {
    if (part === 'key') this.keySource ??= this.origin.sourceOf(this.path, part);
    const source = (part === 'key' && this.keySource) || this.origin.sourceOf(this.path, part);
    return this.concealed.has(source.line) ? { file: source.file, line: source.line } : source;
  }

  /** The source of one line of this text, where the file holds its lines as they are, as in a `|` block. */
  sourceOfLine(line = 1): Source {
    const first = this.source();
    const wanted = typeof this.value === 'string' && line > 1 ? this.value.split('\n')[line - 1]?.trim() : undefined;
    const text = wanted && this.rawText()?.split(/\r\n?|\n/)[line - 1];
    if (!text || text.trim() !== wanted) return first;
    return { file: first.file, line: first.line + line - 1, ...(first.text !== undefined && { text }) };
  }

  /** From now on no source quotes the line that holds this value. */
  conceal(): void {
    this.concealed.add(this.source('key').line).add(this.source().line);
  }

  /** A scalar as it was typed. */
  rawText(): string | undefined {
    return this.origin.rawText(this.path);
  }

  /** The same place, with what its text rendered to. */
  holding(value: Value): Written {
    return new Written(value, this.origin, this.concealed, this.path);
  }

  /** This value's key, as a value that is written in the key's place. */
  key(): Written {
    const sourceOf: Origin['sourceOf'] = (path) => this.origin.sourceOf(path, 'key');
    const rawText = (): string | undefined => {
      const { text, column = 1 } = sourceOf(this.path);
      return text?.slice(column - 1).match(/^[\w+~-]+(?=\s*:)/)?.[0];
    };
    return new Written(this.path.at(-1) ?? null, { sourceOf, rawText }, this.concealed, this.path);
  }

  get(key: Scalar): Written | undefined {
    const { value } = this;
    const child = isDict(value) ? value.get(key) : isValueList(value) ? value[Number(key)] : undefined;
    return child === undefined ? undefined : this.child(key, child);
  }

  /** The value at `path`, or the nearest to it. */
  below(path: YamlPath): Written {
    return path.reduce<Written>((parent, key) => parent.get(key) ?? parent.child(key, parent.value), this);
  }

  /** A map's entries; an empty value has none. `expected` completes the error for anything else. */
  entries(name: string, expected = 'a map'): [string, Written][] {
    if (this.value === null) return [];
    if (!isDict(this.value)) throw this.error('invalid_value', `${name} must be ${expected}.`);
    return Array.from(this.value, ([key, value]) => [String(key), this.child(key, value)]);
  }

  /** A list's items. Anything else is a list of one. */
  items(): Written[] {
    return isValueList(this.value) ? this.value.map((value, index) => this.child(index, value)) : [this];
  }

  /** The scalars in it, to any depth. */
  leaves(): Written[] {
    const { value } = this;
    const parts = isDict(value) ? this.entries('').map(([, part]) => part) : isValueList(value) && this.items();
    return parts ? parts.flatMap((part) => part.leaves()) : [this];
  }

  /** How to write this scalar so that it stays the text that was typed. */
  quoted(): string {
    const key = this.path.at(-1);
    return `${typeof key === 'string' ? `${key}: ` : ''}"${this.rawText()}"`;
  }

  problem(kind: string, message: string, hint?: string, part: 'key' | 'value' = 'value'): Problem {
    return { kind, message, sources: [this.source(part)], ...(hint && { hint }) };
  }

  error(kind: string, message: string, hint?: string, part: 'key' | 'value' = 'value'): InputError {
    return new InputError(this.problem(kind, message, hint, part));
  }

  unknownKey(key: string, known: readonly string[], within: string): Problem {
    return this.problem('unknown_key', `Unknown key "${key}" in ${within}.`, suggest(key, known, 'keys'), 'key');
  }

  private child(key: Scalar, value: Value): Written {
    return new Written(value, this.origin, this.concealed, [...this.path, key]);
  }
}
