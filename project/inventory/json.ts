import { MASK } from '../../core/secrets.ts';
import { floatText } from '../jinja/python/numbers.ts';
import { Float, isValueList, Secret, Timestamp, Unsafe, type Value } from '../values.ts';

/**
 * A value in Ansible's JSON, which keeps `1.0` and long integers exact. No secret is ever opened: an inline one
 * stays encrypted, and one from an encrypted file is masked. With a `margin` the text takes several lines.
 */
export function ansibleJson(value: Value, margin?: string): string {
  if (typeof value === 'string') return quote(value);
  if (typeof value !== 'object' || value === null) return String(value);
  if (value instanceof Float) return Number.isFinite(value.value) ? floatText(value.value) : String(value.value);
  if (value instanceof Timestamp) return quote(value.iso);
  if (value instanceof Unsafe) return ansibleJson(new Map([['__ansible_unsafe', value.text]]), margin);
  if (value instanceof Secret) {
    const inline = value.ciphertext !== undefined && margin !== undefined;
    return inline ? ansibleJson(new Map([['__ansible_vault', value.ciphertext]]), margin) : quote(MASK);
  }
  const inner = margin === undefined ? undefined : `${margin}    `;
  if (isValueList(value))
    return enclose(
      '[]',
      value.map((item) => ansibleJson(item, inner)),
      margin,
    );
  return enclose('{}', Array.from(value, ([key, item]) => member(String(key), item, inner)).sort(), margin);
}

export function member(key: string, value: Value, margin?: string): string {
  return `${quote(key)}: ${ansibleJson(value, margin)}`;
}

export function enclose(brackets: '[]' | '{}', items: readonly string[], margin?: string): string {
  if (items.length === 0) return brackets;
  if (margin === undefined) return brackets[0] + items.join(', ') + brackets[1];
  return `${brackets[0]}\n${margin}    ${items.join(`,\n${margin}    `)}\n${margin}${brackets[1]}`;
}

/** JSON leaves DEL and the C1 controls raw, and a terminal would act on them. */
export function quote(text: string): string {
  if (/^[ !#-[\]-~]*$/.test(text)) return `"${text}"`;
  return JSON.stringify(text).replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}
