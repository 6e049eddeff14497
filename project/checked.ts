import { InputError, type Problem } from '../core/diagnostics.ts';
import { isList, isObject, type Json } from '../core/json.ts';
import { conforms, type SchemaIssue, validate } from '../core/schema/index.ts';
import { isTemplate } from './jinja/syntax/index.ts';
import { Float, toJson } from './values.ts';
import type { Written } from './written.ts';

/** With the `u` flag, only a surrogate that lacks its other half matches. */
const UNSENDABLE = /[\0\p{Surrogate}]/u;
/** Octal to Ansible, and decimal to YAML 1.2. */
const LEADING_ZERO = /^[-+]?0\d/;
const TRAILING_ZERO = /\.\d+0$/;

/** A final value as JSON, if `schema` allows it as it is and a host can be given it. Messages call it `name`. */
export function checked(written: Written, schema: object, name: string): Json {
  const json = toJson(written.value);
  const issues = validate(schema, json, name);
  if (issues.length > 0) throw new InputError(issues.map((issue) => problemOf(issue, written)));
  if (holdsUnsendable(json)) {
    const message = `"${name}" holds a NUL character or half of a surrogate pair, which cannot be sent to a host.`;
    const place = written.leaves().find(({ value }) => holdsUnsendable(toJson(value))) ?? written;
    throw place.error('invalid_text', message, 'Take it out.');
  }
  if (typeof json !== 'string' && typeof json !== 'boolean') {
    const inexact = written
      .leaves()
      .find(({ value }) => typeof value === 'bigint' || (value instanceof Float && !Number.isFinite(value.value)));
    if (inexact)
      throw inexact.error(
        'invalid_value',
        `"${name}" holds a number that cannot be kept exactly.`,
        'Put it in quotes.',
      );
    const takesText = (leaf: Written): boolean => conforms(schema, withText(json, toJson(leaf.value), typedText(leaf)));
    refuseMisread(written, (leaf, raw) => raw !== String(toJson(leaf.value)) && takesText(leaf));
  }
  return json;
}

/** For a variable's value, which has no schema to tell whether `1.10` is a number or a version. */
export function checkSpelling(written: Written): void {
  refuseMisread(written, (_, raw) => TRAILING_ZERO.test(raw));
}

export function problemOf(issue: SchemaIssue, root: Written): Problem {
  const written = root.below(issue.path);
  if (issue.unknownKey !== undefined) return written.problem('unknown_key', issue.message, issue.hint, 'key');
  return written.problem('invalid_value', issue.message, quotingHint(issue, written) ?? issue.hint);
}

/** A number has lost its spelling, so only the file's own text can be offered in quotes. */
function quotingHint({ hint }: SchemaIssue, written: Written): string | undefined {
  const isTyped = typedText(written) !== undefined;
  if (hint === 'Write it without quotes.' && !isTyped) {
    return 'It comes from a variable that holds text, as those of INI files and of -e NAME=VALUE do. Add "| int".';
  }
  if (hint !== 'Put it in quotes.') return undefined;
  if (isTyped) return `Write ${written.quoted()}, with the quotes.`;
  return typeof toJson(written.value) === 'number'
    ? 'It comes from a variable, and how it was spelt cannot be guessed: YAML reads 0644 as 420, and 1.10 as 1.1. ' +
        'Put it in quotes where the variable is set.'
    : 'It comes from a variable, where YAML reads yes, no, on and off as true or false. Put it in quotes there.';
}

/** Undefined for a value that came out of a template or an inventory. */
function typedText(written: Written): string | undefined {
  const raw = written.rawText();
  return raw === undefined || isTemplate(raw) ? undefined : raw;
}

/** Refuses the numbers that would not arrive as they were typed. */
function refuseMisread(written: Written, mayBeText: (leaf: Written, raw: string) => boolean): void {
  const problems = written.leaves().flatMap((leaf) => {
    const { value } = leaf;
    if (typeof value !== 'number' && typeof value !== 'bigint' && !(value instanceof Float)) return [];
    const raw = typedText(leaf);
    if (raw === undefined || !(LEADING_ZERO.test(raw) || mayBeText(leaf, raw))) return [];
    const number = toJson(value);
    const hint = `Write ${leaf.quoted()} if it is text, or ${number} if it is a number.`;
    return [leaf.problem('invalid_value', `${raw} is read as the number ${number}.`, hint)];
  });
  if (problems.length > 0) throw new InputError(problems);
}

function withText(json: Json, number: Json, text: string | undefined): Json {
  return JSON.parse(JSON.stringify(json, (_, value) => (value === number ? text : value)));
}

function holdsUnsendable(json: Json): boolean {
  if (typeof json === 'string') return UNSENDABLE.test(json);
  return isList(json) ? json.some(holdsUnsendable) : isObject(json) && Object.entries(json).some(holdsUnsendable);
}
