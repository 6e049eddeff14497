import { isList, isObject, type Json } from '../../core/json.ts';
import { isTemplate } from '../jinja/syntax/index.ts';

const PLAIN = /^[A-Za-z_/][\w./@+=-]*(?: [\w./@+=-]+)*$/;
/** What YAML 1.1 or 1.2 reads as something else than text. */
const WORDS = /^(?:true|false|null|yes|no|on|off|y|n)$/i;
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
/** Whole lines that a `|` block keeps exactly. */
const LINES = /^(?=\S)(?:(?:[^\p{C}\p{Zl}\p{Zp}]*[^\p{C}\s])?\n)+(?<!\n\n)$/u;
const LONGEST_PLAIN_KEY = 1000;

/** A value on one line. No text in it is taken for a template. */
export function inlineText(value: Json): string {
  if (isList(value)) return `[${value.map(inlineText).join(', ')}]`;
  if (isObject(value))
    return `{${Object.entries(value)
      .map(([key, item]) => `${scalar(key)}: ${inlineText(item)}`)
      .join(', ')}}`;
  if (typeof value !== 'string') return JSON.stringify(value);
  return `${isTemplate(value) ? '!unsafe ' : ''}${scalar(value)}`;
}

/** The same, but text of several lines is a block. */
export function valueText(value: Json): string {
  if (typeof value !== 'string' || !LINES.test(value)) return inlineText(value);
  return blockText(value, isTemplate(value) ? '!unsafe ' : '');
}

export function blockText(text: string, tag: string): string {
  return `${tag}|\n${text.trimEnd().replace(/^(?=.)/gm, '  ')}`;
}

/** A goal's key, with its colon. Keys take no `!unsafe`, so one that looks like a template becomes one that gives it. */
export function keyText(key: string): string {
  const spelt = (mark: string): string =>
    /[\r\n]/.test(mark) ? `{{ '%c' % ${mark.charCodeAt(0)} }}` : `{{ '${mark}' }}`;
  const text = scalar(isTemplate(key) ? key.replace(/^#|\{(?=[{%#\r\n])|[\r\n]/g, spelt) : key);
  return text.length > LONGEST_PLAIN_KEY ? `? ${text}\n:` : `${text}:`;
}

export function commentText(text: string): string {
  return `# ${text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, '?')}`;
}

function scalar(text: string): string {
  if (PLAIN.test(text) && !WORDS.test(text)) return text;
  return JSON.stringify(text).replace(UNPRINTABLE, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
