import { Float } from '../../values.ts';
import { fail } from '../errors.ts';
import { allowScan, allowText, nested, shown } from '../meter.ts';
import { floatText } from './numbers.ts';
import { isMapping, type Py, PyObject, Tuple, Undefined } from './types.ts';

const ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\\': '\\\\', ' ': ' ' };

/** Python's `str`. */
export function str(value: Py): string {
  if (typeof value === 'string') return value;
  return value instanceof PyObject && value.text ? value.text() : repr(value);
}

/** Python's `repr`. */
export function repr(value: Py): string {
  if (typeof value === 'string') return quoted(value);
  if (value === null) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value !== 'object') return String(value);
  if (value instanceof Float) return floatText(value.value);
  if (value instanceof Undefined) return value.trip();
  if (value instanceof PyObject) return value.repr?.() ?? fail(`A ${value.typeName} cannot be printed.`);
  if (isMapping(value)) return `{${joinEach(value, ([key, item]) => `${repr(key)}: ${repr(item)}`, ', ')}}`;
  const items = joinEach(value, repr, ', ');
  return value instanceof Tuple ? `(${items}${value.length === 1 ? ',' : ''})` : `[${items}]`;
}

/** Prints the items of a collection, and stops as soon as the text is past the limit. */
export function joinEach<T>(items: Iterable<T>, print: (item: T) => string, separator: string): string {
  return nested(() => {
    const parts: string[] = [];
    let [length, checked] = [0, 0];
    for (const item of items) {
      const part = print(item);
      parts.push(part);
      length += part.length + separator.length;
      if (length < checked * 1.25) continue;
      allowText(length);
      checked = length;
    }
    allowText(length);
    return parts.join(separator);
  });
}

/** A value for a message. */
export function described(value: Py): string {
  return shown(repr(value));
}

export function hex(code: number, width: number): string {
  return code.toString(16).padStart(width, '0');
}

export function escapeCharacter(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  return code < 0x100 ? `\\x${hex(code, 2)}` : code < 0x10000 ? `\\u${hex(code, 4)}` : `\\U${hex(code, 8)}`;
}

export function quoted(text: string, unprintable = /[\\\p{C}\p{Z}]/gu): string {
  allowScan(text);
  const escaped = text.replace(unprintable, (character) => ESCAPES[character] ?? escapeCharacter(character));
  return text.includes("'") && !text.includes('"') ? `"${escaped}"` : `'${escaped.replaceAll("'", "\\'")}'`;
}
