import { entry } from '../../core/collections.ts';
import type { Policy } from '../inventory/merge.ts';
import type { Variable } from '../inventory/model.ts';
import { isTemplate } from '../jinja/syntax/index.ts';
import { Float, isDict, isValueList, type Scalar, Secret, Timestamp, toJson, Unsafe, type Value } from '../values.ts';
import type { StoredMap, StoredScalar, StoredValue, StoredVariable } from './model.ts';

/** Something to hand to templates, and afterwards as much of it as they have read. */
export interface Traced<V, S> {
  readonly value: V;
  stored(): S;
}

/** Hears what is read of a variable. A path is its name, and the keys that lead to the value. */
export interface Watcher {
  secret(path: readonly string[]): void;
  plain(path: readonly string[], value: Value): void;
}

/** Text under such a name is a secret, even if no vault holds it. A `key` is as often public, and nginx has `proxy_pass`. */
const PASSWORD_NAME =
  /(?:pass(?:word|wd|phrase)|secret|token|(?:api|private|secret)_?key|(?<![a-z]|proxy_|gi_)(?:pass|pwd?|psk))s?\d*$/i;
const DEAF: Watcher = { secret: () => {}, plain: () => {} };

interface Lookup<K, V> {
  get(key: K): V | undefined;
  keys(): Iterable<K>;
}

/** A map that notes what it is asked. */
export class TracedMap<K extends Scalar, From, V, S> extends Map<K, V> {
  private readonly asked = new Map<K, Traced<V, S> | null>();
  private listed: readonly K[] | undefined;

  constructor(
    private readonly source: Lookup<K, From>,
    private readonly trace: (value: From, key: K) => Traced<V, S>,
  ) {
    super();
  }

  override get(key: K): V | undefined {
    const traced = (): Traced<V, S> | null => {
      const value = this.source.get(key);
      return value === undefined ? null : this.trace(value, key);
    };
    return entry(this.asked, key, traced)?.value;
  }

  override has(key: K): boolean {
    return this.get(key) !== undefined;
  }

  override keys(): MapIterator<K> {
    this.listed ??= [...this.source.keys()];
    return this.listed.values();
  }

  override get size(): number {
    return [...this.keys()].length;
  }

  override entries(): MapIterator<[K, V]> {
    return [...this.keys()].map((key): [K, V] => [key, this.get(key) as V]).values();
  }

  override values(): MapIterator<V> {
    return [...this.entries()].map(([, value]) => value).values();
  }

  override [Symbol.iterator](): MapIterator<[K, V]> {
    return this.entries();
  }

  stored(): StoredMap<S> {
    const { asked, listed } = this;
    const order = new Set([...(listed ?? []), ...asked.keys()]);
    return {
      read: [...order].flatMap((key) => {
        const traced = asked.get(key);
        return traced ? [[storedScalar(key), traced.stored()] as const] : [];
      }),
      absent: listed ? [] : [...asked].flatMap(([key, traced]) => (traced ? [] : [storedScalar(key)])),
      ...(listed && { keys: listed.map(storedScalar) }),
    };
  }
}

function storedScalar(value: Scalar): StoredScalar {
  return typeof value === 'bigint' ? { integer: String(value) } : value;
}

/** A secret map or list becomes a plain one of secrets, so that reading one of them does not read the rest. */
function traceValue(
  value: Value,
  watch: Watcher,
  path: readonly string[],
  isSecret: boolean,
): Traced<Value, StoredValue> {
  if (value instanceof Secret && value.ciphertext === undefined) return traceValue(value.reveal(), watch, path, true);
  if (isDict(value)) {
    const map = new TracedMap(value, (item, key) => traceValue(item, watch, [...path, String(key)], isSecret));
    return { value: map, stored: () => ({ map: map.stored(), isSecret }) };
  }
  if (isValueList(value)) {
    const items = value.map((item) => traceValue(item, watch, path, isSecret));
    return { value: items.map((item) => item.value), stored: () => ({ list: items.map((item) => item.stored()) }) };
  }
  if (!(value instanceof Secret) && !isSecret && !isPassword(value, path)) {
    watch.plain(path, value);
    return { value, stored: () => storedLeaf(value) };
  }
  let read: StoredValue = { withheld: true };
  const reveal = (): Value => {
    watch.secret(path);
    if (value instanceof Secret) read = { inline: String(toJson(value)) };
    else read = isSecret ? { secret: storedLeaf(value) } : storedLeaf(value);
    return value instanceof Secret ? value.reveal() : value;
  };
  return { value: new Secret(reveal, value instanceof Secret ? value.ciphertext : undefined), stored: () => read };
}

function isPassword(value: Value, path: readonly string[]): boolean {
  const isText = value instanceof Unsafe || (typeof value === 'string' && value !== '' && !isTemplate(value));
  return isText && path.some((name) => PASSWORD_NAME.test(name));
}

function storedLeaf(value: Scalar | Float | Unsafe): StoredValue {
  if (value instanceof Float) return { float: Object.is(value.value, -0) ? '-0' : String(value.value) };
  if (value instanceof Timestamp) return { timestamp: value.iso };
  return value instanceof Unsafe ? { unsafe: value.text } : storedScalar(value);
}

/** The text of its line is left out: other variables may stand on it. */
export function traceVariable(
  variable: Variable,
  name: string,
  watch: Watcher,
  policy: () => Policy = () => 'replace',
): Traced<Variable, StoredVariable> {
  const { merging, source } = variable;
  const place = { file: source.file, line: source.line };
  const sourceOf = variable.sourceOf?.bind(variable);
  if (!merging) {
    const { value, stored } = traceValue(variable.value, watch, [name], false);
    return { value: { value, source, sourceOf }, stored: () => ({ ...place, value: stored() }) };
  }
  const parts = merging.parts.map((part) => traceVariable(part, name, watch));
  return {
    value: { value: null, source, merging: { parts: parts.map((part) => part.value), combine: merging.combine } },
    stored: () => ({
      ...place,
      parts: parts.map((part) => part.stored()),
      policy: policy() as Exclude<Policy, 'replace'>,
    }),
  };
}

export function wholeVariable(variable: Variable): StoredVariable {
  const traced = traceVariable(variable, '', DEAF);
  toJson(traced.value.value);
  return traced.stored();
}
