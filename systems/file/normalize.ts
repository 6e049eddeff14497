import { type Declared, GoalError } from '../../core/definition.ts';
import { isObject, type Json } from '../../core/json.ts';
import type { Fields } from '../../core/state.ts';
import { canonicalPath, isStorable } from './path.ts';
import { normalizeValidation } from './validator.ts';

export function normalize(goal: Declared): Declared {
  const key = canonicalPath(goal.key);
  if (goal.fields.exists === false) {
    if (key === '/') throw new GoalError('The root directory cannot be absent.');
    return { key, fields: { exists: false } };
  }
  if (goal.fields.never_replace === 'directory' && goal.key.endsWith('/')) {
    throw new GoalError(`${goal.key} names a directory.`, { hint: 'To write into it, name the file in it.' });
  }
  const { owner, group, mode, ...others } = normalizeValidation(goal.fields);
  const fields = {
    ...others,
    ...typeOf(goal.fields),
    ...account('owner', 'uid', owner, others.uid),
    ...account('group', 'gid', group, others.gid),
    ...(mode !== undefined && { mode: canonicalMode(mode) }),
  };
  return { key, fields };
}

/** Content implies a file, and a target a link. */
function typeOf({ type, content, target, mode, validate }: Fields): Fields {
  const refuse = (field: string, message: string, hint?: string): never => {
    throw new GoalError(message, { field, hint });
  };
  if (type === 'other') refuse('type', 'Ordain makes only a file, a directory or a link.');
  if (content === null) refuse('content', '`content` is empty.', 'Write content: "" for an empty file.');
  if (target === null || target === '') refuse('target', '`target` is empty.');
  if (typeof target === 'string' && !isStorable(target)) refuse('target', 'No link can hold this target.');
  const implied = content !== undefined ? 'file' : target !== undefined ? 'link' : undefined;
  const kind = type ?? implied;
  if (content !== undefined && kind !== 'file') refuse('type', `A ${String(kind)} has no content.`);
  if (target !== undefined && kind !== 'link') refuse('target', `A ${String(kind)} has no target.`);
  if (kind === 'link' && mode !== undefined) {
    refuse('mode', 'A link has no mode.', 'Declare the mode on the path that it points to.');
  }
  if (validate !== undefined && content === undefined) {
    refuse('validate', 'There is no content to validate.', 'Add `content`, `source` or `template`.');
  }
  if (kind === 'link') return { type: kind, itself: true };
  if (type !== 'file') return kind === undefined ? {} : { type: kind };
  // Only a goal that spells out both the type and the content replaces a link; others look through it.
  return content === undefined ? { placeholder: true } : { target: null };
}

/** A number is an id, which needs no account. */
export function account(field: string, idField: string, value: Json | undefined, id: Json | undefined): Fields {
  if (value === undefined) return {};
  if (id !== undefined) throw new GoalError(`Give \`${field}\` or \`${idField}\`, not both.`, { field });
  if (isObject(value)) return { [field]: value };
  const text = String(value);
  if (/^\d+$/.test(text) && Number(text) < 2 ** 32 - 1) return { [idField]: Number(text) };
  if (/^-?\d*$|[:\p{Cc}]/u.test(text)) {
    const hint = text.includes(':') ? 'Give the owner and the group as two fields.' : undefined;
    throw new GoalError(`${JSON.stringify(text)} cannot be a file's ${field}.`, { field, hint });
  }
  return { [field]: text };
}

export function canonicalMode(mode: Json): Json {
  if (isObject(mode)) {
    const canonical = (value: Json): Json => (Array.isArray(value) ? value.map(canonicalMode) : canonicalMode(value));
    return Object.fromEntries(Object.entries(mode).map(([operator, value]) => [operator, canonical(value)]));
  }
  const digits = typeof mode === 'string' ? /^(?:0o?)?([0-7]{3,4})$/.exec(mode)?.[1] : undefined;
  if (digits !== undefined) return digits.padStart(4, '0');
  throw new GoalError(`${JSON.stringify(mode)} is not a mode.`, {
    field: 'mode',
    hint: 'Write three or four octal digits in quotes, such as "0644" or "2775".',
  });
}

/** Permission bits as a goal and the state spell them. */
export function modeText(bits: number): string {
  return bits.toString(8).padStart(4, '0');
}
