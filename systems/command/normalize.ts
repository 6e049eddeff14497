import { type Declared, GoalError } from '../../core/definition.ts';
import { isList, isObject } from '../../core/json.ts';
import { parseDuration } from '../../core/script.ts';
import type { Fields } from '../../core/state.ts';
import { canonicalPath } from '../file/path.ts';
import { isGuarded } from './programs.ts';

export function normalize({ key, fields }: Declared): Declared {
  checkParts(fields);
  checkValues(fields);
  const cwd = typeof fields.cwd === 'string' ? canonicalPath(fields.cwd, 'cwd') : undefined;
  const creates = typeof fields.creates === 'string' ? createdPath(fields.creates, cwd) : undefined;
  return { key, fields: { ...fields, ...(cwd && { cwd }), ...(creates && { creates }) } };
}

function checkParts(fields: Fields): void {
  const { exists, run, check, creates, undo, watch } = fields;
  if (check !== undefined && creates !== undefined) {
    throw new GoalError('Give `check` or `creates`, not both.', { field: 'creates' });
  }
  if (exists === false) {
    if (undo !== undefined && isGuarded(fields)) return;
    throw new GoalError('A command that must be absent needs `undo`, and `check` or `creates`.');
  }
  if (run === undefined) throw new GoalError('A command needs `run`.');
  if (!isGuarded(fields) && !(isList(watch) && watch.length > 0)) {
    throw new GoalError('Nothing says when this command is done, so it would run every time.', {
      field: 'run',
      hint: 'Add `check` (a script that succeeds once it is done), `creates` (a path that it makes) or `watch`.',
    });
  }
}

function checkValues(fields: Fields): void {
  for (const [field, value] of Object.entries(fields)) {
    const texts = [isObject(value) ? Object.values(value) : value].flat();
    if (texts.some((text) => typeof text === 'string' && text.includes('\0'))) {
      throw new GoalError(`\`${field}\` holds a NUL character, which no program can be given.`, { field });
    }
    if (typeof value === 'string' && value.trim() === '') throw new GoalError(`\`${field}\` is empty.`, { field });
  }
  if (fields.timeout !== undefined && !parseDuration(fields.timeout)) {
    throw new GoalError(`${JSON.stringify(fields.timeout)} is not a time limit.`, {
      field: 'timeout',
      hint: 'Write a number of seconds, or text such as 90s, 5m or 1h.',
    });
  }
  const odd = Object.keys(isObject(fields.env) ? fields.env : {}).find((name) => !/^[A-Za-z_]\w*$/.test(name));
  if (odd !== undefined) throw new GoalError(`${JSON.stringify(odd)} cannot name a variable.`, { field: 'env' });
}

function createdPath(path: string, cwd: string | undefined): string {
  return canonicalPath(cwd === undefined || path.startsWith('/') ? path : `${cwd}/${path}`, 'creates');
}
