import { isDict, isValueList, type Scalar, Secret, Unsafe, type Value } from '../../values.ts';
import { nested, spend, taint } from '../meter.ts';
import { isTemplate } from '../syntax/index.ts';
import { deferItem, mapLazily } from './lazy.ts';
import type { Py } from './types.ts';

export type Path = readonly Scalar[];

/** What becomes of the templates and the secrets within a value. */
interface Expander {
  expand(template: string, path: Path): Py;
  revealed(value: Value): void;
}

/** A copy that a template may change. Its parts are rendered, or decrypted, only if they are read. */
export function fromValue(value: Value, expander?: Expander, path: Path = []): Py {
  if (typeof value === 'string') return expander && isTemplate(value) ? expander.expand(value, path) : value;
  if (value instanceof Unsafe) return value.text;
  if (value instanceof Secret) {
    taint();
    const revealed = value.reveal();
    expander?.revealed(revealed);
    // A vault file may hold templates; an inline `!vault` value is text, whatever braces the password has.
    return fromValue(revealed, value.ciphertext === undefined ? expander : undefined, path);
  }
  if (isDict(value)) return mapLazily(value, (item, key) => fromValue(item, expander, [...path, key]));
  if (!isValueList(value)) return value;
  spend(value.length);
  const list = new Array<Py>(value.length).fill(null);
  for (const [index, item] of value.entries()) {
    const convert = (): Py => fromValue(item, expander, [...path, index]);
    if (item instanceof Secret || (typeof item === 'string' && isTemplate(item))) deferItem(list, index, convert);
    else list[index] = isValueList(item) ? nested(convert) : convert();
  }
  return list;
}
