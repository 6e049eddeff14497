import { InputError, type Problem } from '../core/diagnostics.ts';
import type { Json } from '../core/json.ts';
import { type SchemaIssue, validate } from '../core/schema/index.ts';
import { isTemplate } from './jinja/syntax/index.ts';
import { isDict, isValueList, toJson, type Value } from './values.ts';
import type { Written } from './written.ts';

/** With the `u` flag, only a surrogate that lacks its other half matches. */
const UNSENDABLE = /[\0\p{Surrogate}]/u;

/** A final value as JSON, if `schema` allows it as it is and a host can be given it. Messages call it `name`. */
export function checked(written: Written, schema: object, name: string): Json {
  const json = toJson(written.value);
  const problems = validate(schema, json, name).map((issue) => problemOf(issue, written, name));
  if (problems.length === 0 && !isSendable(written.value)) problems.push(...unsendable(written, name));
  if (problems.length > 0) throw new InputError(problems);
  return json;
}

export function problemOf(issue: SchemaIssue, root: Written, name: string): Problem {
  const written = root.below(issue.path);
  if (issue.unknownKey !== undefined) return written.problem('unknown_key', issue.message, issue.hint, 'key');
  return written.problem('invalid_value', issue.message, quotingHint(issue, written, name) ?? issue.hint);
}

/** A number has lost its spelling, so only the file's own text can be offered in quotes. */
function quotingHint(issue: SchemaIssue, written: Written, name: string): string | undefined {
  const raw = written.rawText();
  const isLiteral = raw !== undefined && !isTemplate(raw);
  const json = toJson(written.value);
  if (issue.hint === 'Write it without quotes.' && !isLiteral) {
    return 'It comes from a variable that holds text, as those of INI files and of -e NAME=VALUE do. Add "| int".';
  }
  if (issue.hint !== 'Put it in quotes.') return undefined;
  const last = issue.path.at(-1) ?? name;
  if (isLiteral) return `Write ${typeof last === 'string' ? `${last}: ` : ''}"${raw}", with the quotes.`;
  return typeof json === 'number'
    ? 'It comes from a variable, and how it was spelt cannot be guessed: YAML reads 0644 as 420, and 1.10 as 1.1. ' +
        'Put it in quotes where the variable is set, or add "| string" if the number is what you mean.'
    : 'It comes from a variable, where YAML reads yes, no, on and off as true or false. Put it in quotes there.';
}

function isSendable(value: Value): boolean {
  if (isValueList(value)) return value.every(isSendable);
  if (isDict(value)) return [...value].every(([key, item]) => isSendable(key) && isSendable(item));
  if (typeof value === 'bigint') return false;
  const json = toJson(value);
  return typeof json === 'string' ? !UNSENDABLE.test(json) : typeof json !== 'number' || Number.isFinite(json);
}

function unsendable(written: Written, name: string): Problem[] {
  const { value } = written;
  const parts = isDict(value)
    ? written.entries(name).map(([, part]) => part)
    : isValueList(value)
      ? written.items()
      : [];
  const inner = parts.filter((part) => !isSendable(part.value)).flatMap((part) => unsendable(part, name));
  if (inner.length > 0) return inner;
  if (typeof toJson(value) === 'number') {
    return [
      written.problem('invalid_value', `"${name}" holds a number that cannot be kept exactly.`, 'Put it in quotes.'),
    ];
  }
  return [written.problem('invalid_text', `"${name}" ${UNSENDABLE_TEXT}`)];
}

const UNSENDABLE_TEXT = 'holds a NUL character or half of a surrogate pair, which cannot be sent to a host.';
