import type { Json } from '../../core/json.ts';
import { fail } from '../jinja/errors.ts';
import { NOTHING, Range } from '../jinja/globals.ts';
import { nested, spend } from '../jinja/meter.ts';
import { str } from '../jinja/python/print.ts';
import { defined, isMapping, OMIT, type Py, PyObject, Undefined } from '../jinja/python/types.ts';
import { isTemplate } from '../jinja/syntax/index.ts';
import { Float, type Scalar, Unsafe, type Value } from '../values.ts';

/** A render's result. Text that looks like a template is marked, so that nothing renders it a second time. */
export function toValue(value: Py): Value {
  spend(typeof value === 'string' ? 1 + (value.length >> 5) : 1);
  if (typeof value === 'string') return isTemplate(value) ? new Unsafe(value) : value;
  if (Array.isArray(value)) return nested(() => value.filter((item) => item !== OMIT).map(toValue));
  if (isMapping(value)) {
    const kept = [...value].filter(([, item]) => item !== OMIT);
    return nested(() => new Map(kept.map(([key, item]): [Scalar, Value] => [key, toValue(item)])));
  }
  const known = defined(value);
  if (known instanceof Range) return toValue(known.items());
  if (!(known instanceof PyObject)) return known instanceof Float || typeof known !== 'object' ? known : null;
  if (known === NOTHING) return null;
  return known.text ? toValue(known.text()) : fail(`The result is a ${known.typeName}, which is not data.`);
}

/** For jq. A mapping's values are computed only if they are read, and what is undefined is null. */
export function toLazyJson(value: Py): Json {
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
