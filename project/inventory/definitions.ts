import type { Source } from '../../core/diagnostics.ts';
import type { Dict, Scalar, Value } from '../values.ts';
import type { YamlDocument, YamlPath } from '../yaml/index.ts';
import type { Definition, Layer } from './graph.ts';

/** Wraps each value of an encrypted file as a secret, and leaves those of other files alone. */
export type Conceal = (value: Value, name: string) => Value;

export const inTheOpen: Conceal = (value) => value;

/** The entries of the map at `path`, as variables. */
export function layerOf(map: Dict, document: YamlDocument, path: YamlPath, conceal = inTheOpen): Layer {
  return Array.from(map, ([key, value]) => new Written(String(key), conceal(value, String(key)), document, path));
}

/** Few variables are ever asked for their source, so it is looked up only then. */
class Written implements Definition {
  readonly #document: YamlDocument;
  readonly #parent: YamlPath;

  constructor(
    readonly name: string,
    readonly value: Value,
    document: YamlDocument,
    parent: YamlPath,
  ) {
    this.#document = document;
    this.#parent = parent;
  }

  get source(): Source {
    return this.sourceOf([], 'key');
  }

  sourceOf(path: readonly Scalar[], part?: 'key' | 'value'): Source {
    return this.#document.sourceOf([...this.#parent, this.name, ...path], part);
  }
}

export function portAt(port: number | undefined, locate: () => Source): Definition | undefined {
  return port === undefined ? undefined : { name: 'ansible_port', value: port, source: locate() };
}

/** What Python takes for false. Ansible lets any such value stand for "no variables". */
export function isEmpty(value: Value | undefined): boolean {
  return !value || (value instanceof Map && value.size === 0) || (Array.isArray(value) && value.length === 0);
}
