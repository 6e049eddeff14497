import { fail, unsupported } from '../errors.ts';
import { described } from './print.ts';
import { escapeRegExp } from './text.ts';

/** A reading of a clock. */
export interface WallTime {
  /** Its UTC fields hold the reading, to the second. */
  readonly date: Date;
  readonly microsecond: number;
  /** Minutes east of UTC, where that is known. */
  readonly offset?: number | undefined;
}

const DAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const DAY = 86_400_000;
const COMPOSITES: Readonly<Record<string, string>> = {
  F: '%Y-%m-%d',
  T: '%H:%M:%S',
  X: '%H:%M:%S',
  R: '%H:%M',
  D: '%m/%d/%y',
  x: '%m/%d/%y',
  c: '%a %b %e %H:%M:%S %Y',
  r: '%I:%M:%S %p',
  h: '%b',
};
const READERS: Readonly<Record<string, string>> = {
  ...Object.fromEntries([...'ymdHIMS'].map((code) => [code, '\\d\\d?'])),
  ...Object.fromEntries([...'aAbBZ'].map((code) => [code, '[a-z]+'])),
  Y: '\\d{4}',
  f: '\\d{1,6}',
  p: '[ap]m',
  z: 'z|[-+]\\d\\d:?\\d\\d',
  '%': '%',
};

function expand(format: string): string {
  return format.replace(/%(.)/gs, (whole, code: string) => COMPOSITES[code] ?? whole);
}

export function wallTime(milliseconds: number, utc: boolean): WallTime {
  const offset = utc ? 0 : 0 - new Date(milliseconds).getTimezoneOffset();
  const second = Math.floor(milliseconds / 1000) * 1000;
  return { date: new Date(second + offset * 60_000), microsecond: Math.round((milliseconds - second) * 1000), offset };
}

export function epochSeconds({ date, offset }: WallTime): number {
  return date.getTime() / 1000 - (offset ?? -date.getTimezoneOffset()) * 60;
}

function dayOfYear(date: Date): number {
  return Math.floor((date.getTime() - Date.UTC(date.getUTCFullYear(), 0, 1)) / DAY);
}

export function offsetText(offset: number | undefined, separator: string): string {
  if (offset === undefined) return '';
  const parts = [Math.floor(Math.abs(offset) / 60), Math.abs(offset) % 60].map((part) => String(part).padStart(2, '0'));
  return (offset < 0 ? '-' : '+') + parts.join(separator);
}

/** C's `strftime`, in the C locale. */
export function formatTime(time: WallTime, format: string): string {
  const { date, microsecond, offset } = time;
  if (!(date.getUTCFullYear() >= 1 && date.getUTCFullYear() <= 9999)) fail('The year is out of range.');
  const [year, hour, weekday] = [date.getUTCFullYear(), date.getUTCHours(), date.getUTCDay()];
  const thursday = new Date(date.getTime() + (4 - (weekday || 7)) * DAY);
  const [day = '', month = ''] = [DAYS[weekday], MONTHS[date.getUTCMonth()]];
  const fields: Readonly<Record<string, string | readonly [value: number, width: number, fill?: string]>> = {
    Y: [year, 4],
    y: [year % 100, 2],
    C: [Math.floor(year / 100), 2],
    m: [date.getUTCMonth() + 1, 2],
    d: [date.getUTCDate(), 2],
    e: [date.getUTCDate(), 2, ' '],
    j: [dayOfYear(date) + 1, 3],
    H: [hour, 2],
    k: [hour, 2, ' '],
    I: [hour % 12 || 12, 2],
    l: [hour % 12 || 12, 2, ' '],
    M: [date.getUTCMinutes(), 2],
    S: [date.getUTCSeconds(), 2],
    f: [microsecond, 6],
    s: [epochSeconds(time), 1],
    w: [weekday, 1],
    u: [weekday || 7, 1],
    U: [Math.floor((dayOfYear(date) + 7 - weekday) / 7), 2],
    W: [Math.floor((dayOfYear(date) + 8 - (weekday || 7)) / 7), 2],
    V: [Math.floor(dayOfYear(thursday) / 7) + 1, 2],
    G: [thursday.getUTCFullYear(), 4],
    A: day,
    a: day.slice(0, 3),
    B: month,
    b: month.slice(0, 3),
    p: hour < 12 ? 'AM' : 'PM',
    z: offsetText(offset, ''),
    Z: offset === undefined ? '' : `UTC${offset === 0 ? '' : offsetText(offset, ':')}`,
    n: '\n',
    t: '\t',
    '%': '%',
  };
  return expand(format).replace(/%(-?)(.)/gs, (whole, bare: string, code: string) => {
    const field = fields[code] ?? unsupported(`The time format ${described(whole)}`);
    return typeof field === 'string' ? field : String(field[0]).padStart(bare ? 0 : field[1], field[2] ?? '0');
  });
}

/** Python's `strptime`. */
export function parseTime(text: string, format: string): WallTime {
  const refuse = (): never => fail(`${described(text)} is not a time in the format ${described(format)}.`);
  const codes: string[] = [];
  const source = expand(format).replace(/%(.)|(\s+)|./gs, (whole, code?: string, space?: string) => {
    if (code === undefined) return space ? '\\s+' : escapeRegExp(whole);
    if (codes.includes(code) && code !== '%') refuse();
    codes.push(code);
    return `(${READERS[code] ?? unsupported(`The time format ${described(whole)}`)})`;
  });
  const match = (text.length < 200 && format.length < 200 && new RegExp(`^${source}$`, 'i').exec(text)) || refuse();
  const {
    Y,
    y,
    m = 1,
    d = 1,
    H = 0,
    I,
    M = 0,
    S = 0,
    f = '',
    p,
    z,
    B,
    b = B,
  } = Object.fromEntries(codes.map((code, index) => [code, match[index + 1]?.toLowerCase()]));
  const named = (name: string): boolean => [name, name.slice(0, 3)].some((form) => form.toLowerCase() === b);
  const month = b ? MONTHS.findIndex(named) : Number(m) - 1;
  const hour = I ? (Number(I) % 12) + (p === 'pm' ? 12 : 0) : Number(H);
  const date = new Date(Date.UTC(2000, 0, 1, hour, Number(M), Number(S)));
  date.setUTCFullYear(Y ? Number(Y) : y ? Number(y) + (Number(y) < 69 ? 2000 : 1900) : 1900, month, Number(d));
  if (date.getUTCMonth() !== month || date.getUTCHours() !== hour || date.getUTCMinutes() !== Number(M)) refuse();
  const offset =
    z === 'z' ? 0 : z ? (Number(z.slice(1, 3)) * 60 + Number(z.slice(-2))) * (z[0] === '-' ? -1 : 1) : undefined;
  return { date, microsecond: Number(f.padEnd(6, '0')), offset };
}
