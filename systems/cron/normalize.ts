import { filterEntries } from '../../core/collections.ts';
import { type Declared, GoalError } from '../../core/definition.ts';
import type { Json } from '../../core/json.ts';
import type { Fields } from '../../core/state.ts';
import { canonicalPath, parentOf } from '../file/path.ts';
import { accountName, oneLine } from '../shared/edits/goals.ts';
import { checkPatterns } from '../shared/edits/placement.ts';
import { scheduleOf, TIME_FIELDS } from './schedule.ts';

const FOLDER = '/etc/cron.d';
const OF_JOBS = ['job', 'schedule', 'disabled', ...TIME_FIELDS];

/** The key is the table, a user or a file, and then the name. */
export function normalize({ key, fields }: Declared): Declared {
  const name = oneLine(key, 'name').trim();
  const user = accountName(fields.user ?? 'root');
  const path = fields.path === undefined ? undefined : pathOf(fields.path);
  const common = { exists: fields.exists !== false, user, ...(path && { path }) };
  const table = path ?? user;
  if (fields.value !== undefined || fields.variable === true) {
    return { key: `${table} ${name}=`, fields: { ...common, ...variable(name, fields) } };
  }
  if (name === '' || name.endsWith('='))
    throw new GoalError('The name of a job is not empty, and does not end in "=".');
  const misplaced = ['before', 'after'].find((field) => field in fields);
  if (misplaced) throw new GoalError(`Only a variable takes \`${misplaced}\`.`, { field: misplaced });
  const job = (): Fields => ({
    job: commandOf(fields.job),
    schedule: scheduleOf(fields),
    ...(path && { runs_as: user }),
  });
  if (common.exists) {
    return {
      key: `${table} ${name}`,
      fields: { ...common, ...job(), disabled: fields.disabled === true, marked: true },
    };
  }
  const isDescribed = 'job' in fields && ['schedule', ...TIME_FIELDS].some((field) => field in fields);
  return { key: `${table} ${name}`, fields: { ...common, ...(isDescribed && { alike: job() }) } };
}

function pathOf(given: Json): string {
  const path = canonicalPath(String(given).includes('/') ? String(given) : `${FOLDER}/${given}`, 'path');
  if (
    path.startsWith(FOLDER) &&
    (path === FOLDER || parentOf(path) === FOLDER) &&
    !/^\/[\w-]+$/.test(path.slice(FOLDER.length))
  ) {
    throw new GoalError(`cron would pass over ${path}.`, {
      field: 'path',
      hint: `A name in ${FOLDER} has only letters, digits, _ and -.`,
    });
  }
  return path;
}

function commandOf(job: Json | undefined): string {
  const text =
    job === undefined ? '' : oneLine(job, 'job', 'Put the commands in a script, or join them with &&.').trim();
  if (text === '') throw new GoalError('A job needs its command.', { hint: 'Add `job`; or `value`, for a variable.' });
  return text;
}

function variable(name: string, fields: Fields): Fields {
  const misplaced = OF_JOBS.find((field) => field in fields);
  if (misplaced) throw new GoalError(`A variable takes no \`${misplaced}\`.`, { field: misplaced });
  if (!/^[A-Za-z_]\w*$/.test(name)) throw new GoalError(`${JSON.stringify(name)} cannot name a variable.`);
  checkPatterns(fields);
  if (fields.exists === false) return {};
  if (fields.value === undefined) throw new GoalError('A variable needs its `value`.');
  const value = oneLine(fields.value, 'value');
  if (value.includes('"') && value.includes("'")) {
    throw new GoalError('cron cannot hold a value that has both kinds of quote.', { field: 'value' });
  }
  return { value, ...filterEntries(fields, (field) => field === 'before' || field === 'after') };
}
