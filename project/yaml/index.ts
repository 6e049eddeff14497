import { EVENT_ID, SCALAR_STYLE } from 'js-yaml';
import { entry } from '../../core/collections.ts';
import { InputError, type Problem, type Source } from '../../core/diagnostics.ts';
import { type Scalar, Secret, type Value } from '../values.ts';
import { Builder, type Entry, type Fault, type NodeEvent } from './build.ts';
import { scan } from './scan.ts';

export type YamlPath = readonly Scalar[];

export interface YamlDocument {
  /** `null` for an empty file. */
  readonly value: Value;
  /** Where the value at `path`, or its key, is written; for a path that is missing, its nearest ancestor. */
  sourceOf(path: YamlPath, part?: 'key' | 'value'): Source;
  /** A scalar as it was typed, without its quotes: `0750`, `1.10`. */
  rawText(path: YamlPath): string | undefined;
}

export interface Decrypter {
  decrypt(ciphertext: string, source: Source): string;
}

export interface YamlOptions {
  /** `core` is YAML 1.2, without duplicate keys. `ansible` is JSON, or else YAML 1.1 as PyYAML reads it. */
  readonly dialect: 'core' | 'ansible';
  readonly vault?: Decrypter | undefined;
  /** The text came out of a vault, so no source or message may quote it. */
  readonly secret?: boolean;
}

const MOST_PROBLEMS = 50;

export function parseYaml(written: string, file: string, options: YamlOptions): YamlDocument {
  const { text, events, at } = scan(written, file, options.secret ?? false);
  const locate = (event: NodeEvent): Source => at(offsetOf(event));
  const builder = new Builder(text, events, {
    syntax: options.dialect === 'ansible' && isJson(text) ? 'json' : options.dialect,
    secret: (ciphertext, event) => inlineSecret(ciphertext, () => locate(event), options.vault),
  });
  const root = builder.document();
  if (builder.faults.length > 0) {
    throw new InputError(builder.faults.slice(0, MOST_PROBLEMS).map((fault) => problemOf(fault, locate, options)));
  }
  return documentOf(root, builder.entries, text, at);
}

function documentOf(
  root: Entry | undefined,
  entries: ReadonlyMap<Value, readonly Entry[]>,
  text: string,
  at: (offset: number) => Source,
): YamlDocument {
  const indexes = new Map<Value, Map<string, Entry>>();
  const find = (path: YamlPath): { found: Entry | undefined; exact: boolean } => {
    let found = root;
    for (const key of path) {
      const parent = found?.value ?? null;
      const index = entry(indexes, parent, () => new Map(entries.get(parent)?.map((item) => [String(item.key), item])));
      const child = index.get(String(key));
      if (!child) return { found, exact: false };
      found = child;
    }
    return { found, exact: true };
  };
  return {
    value: root?.value ?? null,
    sourceOf(path, part = 'value') {
      const { found, exact } = find(path);
      if (!found) return at(0);
      const offset = exact && part === 'value' ? offsetOf(found.valueEvent) : -1;
      return at(offset < 0 ? offsetOf(found.keyEvent) : offset);
    },
    rawText(path) {
      const { found, exact } = find(path);
      const event = exact ? found?.valueEvent : undefined;
      return event?.type === EVENT_ID.SCALAR ? text.slice(event.valueStart, event.valueEnd) : undefined;
    },
  };
}

/** Negative for a value that is left empty. */
function offsetOf(event: NodeEvent): number {
  if (event.type === EVENT_ID.ALIAS) return event.anchorStart - 1;
  if (event.tagStart >= 0) return event.tagStart;
  if (event.type !== EVENT_ID.SCALAR) return event.start;
  const quoted = event.style === SCALAR_STYLE.SINGLE_QUOTED || event.style === SCALAR_STYLE.DOUBLE_QUOTED;
  return event.valueStart - (quoted ? 1 : 0);
}

export function isJson(text: string): boolean {
  if (!/^\s*[[{]/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function inlineSecret(ciphertext: string, locate: () => Source, vault: Decrypter | undefined): Secret {
  return new Secret(() => {
    if (vault) return vault.decrypt(ciphertext, locate());
    throw new InputError({ kind: 'vault', message: 'A !vault value cannot be used here.', sources: [locate()] });
  }, ciphertext);
}

function problemOf(fault: Fault, locate: (event: NodeEvent) => Source, options: YamlOptions): Problem {
  const { kind, message, hint } = fault;
  const sources = fault.events.map(locate);
  if (!options.secret || kind === 'limit') return { kind, message, sources, ...(hint && { hint }) };
  return { kind, message: 'The decrypted text is not valid YAML.', sources, hint: 'See it with "ordain vault view".' };
}
