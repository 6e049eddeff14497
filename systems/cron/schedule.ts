import { GoalError } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { oneLine } from '../shared/edits/goals.ts';
import { wordsOf } from '../shared/output.ts';

interface Column {
  readonly field: string;
  readonly least: number;
  readonly most: number;
  readonly names?: readonly string[];
}

const COLUMNS: readonly Column[] = [
  { field: 'minute', least: 0, most: 59 },
  { field: 'hour', least: 0, most: 23 },
  { field: 'day', least: 1, most: 31 },
  { field: 'month', least: 1, most: 12, names: wordsOf('jan feb mar apr may jun jul aug sep oct nov dec') },
  { field: 'weekday', least: 0, most: 7, names: wordsOf('sun mon tue wed thu fri sat') },
];
const SPECIAL = wordsOf('@reboot @hourly @daily @midnight @weekly @monthly @yearly @annually');

export const TIME_FIELDS: readonly string[] = COLUMNS.map(({ field }) => field);

/** Checked here, since cron passes over a whole file of cron.d for one bad line, and tells only its log. */
export function scheduleOf(fields: Fields): string {
  const named = TIME_FIELDS.find((field) => fields[field] !== undefined);
  if (fields.schedule === undefined) {
    if (!named) {
      throw new GoalError('A job needs its times.', {
        hint: 'Add `schedule`, as in "30 2 * * *" or "@daily"; or `minute`, `hour`, `day`, `month` and `weekday`.',
      });
    }
    return COLUMNS.map((column) => checked(oneLine(fields[column.field] ?? '*', column.field), column)).join(' ');
  }
  if (named) throw new GoalError(`Give \`schedule\` or \`${named}\`, not both.`, { field: named });
  const words = wordsOf(oneLine(fields.schedule, 'schedule'));
  if (SPECIAL.includes(words.join(' '))) return words.join(' ');
  if (words.length !== COLUMNS.length) {
    throw new GoalError(`"${words.join(' ')}" is not a schedule.`, {
      field: 'schedule',
      hint: `Write five columns (${TIME_FIELDS.join(', ')}), or one of ${SPECIAL.join(', ')}.`,
    });
  }
  return COLUMNS.map((column, index) => checked(words[index] ?? '', column, 'schedule')).join(' ');
}

function checked(text: string, column: Column, field = column.field): string {
  if (text.split(',').every((item) => isSpan(item, column))) return text;
  throw new GoalError(`"${text}" is not a valid ${column.field}.`, {
    field,
    hint: `Write *, or numbers from ${column.least} to ${column.most}, as in 1,3 or 1-5 or */2.`,
  });
}

function isSpan(item: string, { least, most, names = [] }: Column): boolean {
  const [whole, from = `${least}`, to = from] =
    /^(?:\*|(\w+)(?:[-~](\w+))?)(?:(?<=\*|-\w+)\/0*[1-9]\d*)?$/.exec(item) ?? [];
  const isValue = (word: string): boolean =>
    names.includes(word.toLowerCase()) || (/^\d+$/.test(word) && Number(word) >= least && Number(word) <= most);
  return whole !== undefined && isValue(from) && isValue(to) && !(Number(from) > Number(to));
}
