import type { Json } from '../../core/json.ts';
import { fail } from '../jinja/errors.ts';
import { Range } from '../jinja/globals.ts';
import { allowItems, allowText, LIMITS, nested, spend } from '../jinja/meter.ts';
import { str } from '../jinja/python/print.ts';
import { isMapping, OMIT, type Py, PyObject, Undefined } from '../jinja/python/types.ts';
import { isTemplate } from '../jinja/syntax/index.ts';
import { Float, type Scalar, Unsafe, type Value } from '../values.ts';

/** A render's result. Text that looks like a template is marked, so that nothing renders it a second time. */
export function toValue(result: Py): Value {
  // One list may stand in another many times over, so the whole is held to the limits, and not only each part.
  let [characters, items] = [0, 0];
  const convert = (value: Py): Value => {
    spend();
    if (++items > LIMITS.items) allowItems(items);
    if (typeof value === 'string') {
      characters += value.length;
      if (characters > LIMITS.characters) allowText(characters);
      return isTemplate(value) ? new Unsafe(value) : value;
    }
    if (Array.isArray(value)) return nested(() => value.filter((item) => item !== OMIT).map(convert));
    if (isMapping(value)) {
      const kept = [...value].filter(([, item]) => item !== OMIT);
      return nested(() => new Map(kept.map(([key, item]): [Scalar, Value] => [key, convert(item)])));
    }
    if (value instanceof Undefined) return value.trip();
    if (!(value instanceof PyObject)) return value;
    if (value instanceof Range) return convert(value.items());
    return value.text ? convert(value.text()) : fail(`The result is a ${value.typeName}, which is not data.`);
  };
  return convert(result);
}

/** For jq. A mapping's values are computed only if they are read, and what is undefined is null. */
export function toLazyJson(value: Py): Json {
  spend();
  if (Array.isArray(value)) return nested(() => value.map(toLazyJson));
  if (isMapping(value)) {
    const object = {};
    for (const key of value.keys()) {
      let json: Json | undefined;
      const get = (): Json => {
        json ??= toLazyJson(value.get(key) ?? null);
        return json;
      };
      Object.defineProperty(object, String(key), { get, enumerable: true, configurable: true });
    }
    return object;
  }
  if (value instanceof Undefined || value === OMIT) return null;
  if (value instanceof PyObject) return str(value);
  if (value instanceof Float) return value.value;
  return typeof value === 'bigint' ? Number(value) : value;
}
