import { elementsOf } from '../../core/conditions.ts';
import { type Declared, GoalError } from '../../core/definition.ts';
import { isList, type Json } from '../../core/json.ts';
import type { Fields } from '../../core/state.ts';
import { inFile, oneLine, textIn } from '../shared/edits/goals.ts';
import { dialectOf, isComment, pairIn } from './pairs.ts';

const FORMATS: readonly (readonly [RegExp, string])[] = [
  [/\.json$/i, 'json'],
  [/\.ya?ml$/i, 'yaml'],
  [/\/sshd?_config(\.d\/[^/]+)?$|\/\.ssh\/config$|\/login\.defs$/, 'key_value'],
  [/\.(ini|cnf|repo|desktop|service|socket|timer)$/i, 'ini'],
];

export function isStructured({ format }: Fields): boolean {
  return format === 'json' || format === 'yaml';
}

/** A setting is known by its file, its section and its key. The goal's name stands for a key that is not given. */
export function normalize(goal: Declared): Declared {
  const given = inFile(goal.fields, 'setting');
  const format =
    given.format ?? FORMATS.find(([name]) => name.test(given.path))?.[1] ?? (given.section ? 'ini' : undefined);
  if (format === undefined) {
    throw new GoalError(`The name of ${given.path} does not tell its format.`, {
      hint: 'Add `format`: ini, key_value, json or yaml.',
    });
  }
  if (given.exists !== false && given.value === undefined) {
    throw new GoalError('A setting needs its `value`.', { hint: 'Write null for a key that stands alone.' });
  }
  const fields: Fields = { key: goal.key, ...given, format };
  if (isStructured(fields)) return structuredGoal(fields);
  return fields.whole_section ? sectionGoal({ ...given, format }) : flatGoal(fields);
}

function sectionGoal(fields: Fields): Declared {
  const section = oneLine(fields.section ?? '', 'section').trim();
  if (section === '' || fields.exists !== false || 'key' in fields) {
    throw new GoalError('A whole section can only be removed: give its `section`, `exists: false` and no `key`.', {
      field: 'whole_section',
    });
  }
  return { key: `${fields.path} [${dialectOf(fields).fold(section)}]`, fields: { ...fields, section } };
}

function structuredGoal({ value, ...fields }: Fields): Declared {
  const misplaced = ['section', 'separator', 'exclusive', 'ignore_case', 'whole_section'].find(
    (field) => field in fields,
  );
  if (misplaced)
    throw new GoalError(`A key of a ${fields.format} file takes no \`${misplaced}\`.`, { field: misplaced });
  const path = isList(fields.key) ? fields.key.map(String) : textIn(fields.key).split('.');
  if (path.length === 0 || (!isList(fields.key) && path.includes(''))) {
    throw new GoalError('`key` has an empty part.', {
      field: 'key',
      hint: 'Write a.b.c, or a list where a name holds a dot.',
    });
  }
  const name = path.every((step) => /^[^\s."[\]]+$/.test(step)) ? path.join('.') : JSON.stringify(path);
  return {
    key: `${fields.path} ${name}`,
    fields: { ...fields, key: path, ...(fields.exists !== false && { value: value ?? null }) },
  };
}

function flatGoal({ value, section, exclusive, ...given }: Fields): Declared {
  const dialect = dialectOf(given);
  const key = oneLine(given.key, 'key');
  const [place, separator] = [
    section ? oneLine(section, 'section').trim() : '',
    oneLine(given.separator ?? dialect.separator, 'separator'),
  ];
  const sample = `${key}${separator}x`;
  if (
    pairIn(sample, 0, dialect).name !== key ||
    key === '' ||
    isComment(sample) ||
    dialect.sectionIn(sample) !== undefined
  ) {
    throw new GoalError(`${JSON.stringify(key)} cannot be a key in this file.`, {
      hint: "Give it in `key`, if it is not the goal's name.",
    });
  }
  if (place !== '' && dialect.sectionIn(dialect.heading(place)) !== place) {
    const hint =
      given.format === 'ini' ? undefined : 'Write the line that opens it, with single spaces: "Match User ada".';
    throw new GoalError(`${JSON.stringify(place)} cannot be a section of this file.`, { field: 'section', hint });
  }
  const text = value === undefined ? undefined : flatValue(value, given.format === 'ini');
  if (exclusive === false && typeof text !== 'string') {
    throw new GoalError('With `exclusive: false`, a goal is about one `value`.', { field: 'exclusive' });
  }
  const address = [
    given.path,
    place && `[${dialect.fold(place)}]`,
    dialect.fold(key),
    exclusive === false && `= ${text}`,
  ];
  return {
    key: address.filter(Boolean).join(' '),
    fields: {
      ...given,
      key,
      ...(place !== '' && { section: place }),
      ...(exclusive === false && { among: text ?? null }),
      ...(given.exists !== false && { value: text ?? null }),
    },
  };
}

/** Such files hold only text. A list is the key, once for each value. */
function flatValue(value: Json, mayBeEmpty: boolean): Json {
  const refuse = (message: string, hint?: string): never => {
    throw new GoalError(message, { field: 'value', hint });
  };
  if (value === null) return null;
  const texts = elementsOf(value).map((each) => {
    if (typeof each !== 'string' && !Number.isInteger(each)) {
      refuse(
        'This file holds only text, and `value` is neither that nor a whole number.',
        'Write it in quotes, as the file should have it: "yes", "1.10".',
      );
    }
    const text = oneLine(each, 'value');
    if (text !== text.trim()) refuse('`value` starts or ends with white space, which the file cannot hold.');
    return text === '' && !mayBeEmpty ? null : text;
  });
  if (texts.length === 0) refuse('`value` is an empty list.', 'Declare `exists: false` to remove the key.');
  return texts.length === 1 ? (texts[0] ?? null) : texts;
}
