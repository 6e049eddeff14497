import { Float } from '../../values.ts';
import { currentTime } from '../meter.ts';
import { epochSeconds, formatTime, offsetText, parseTime, type WallTime, wallTime } from './calendar.ts';
import { type Builtin, type Builtins, define, methodOf } from './functions.ts';
import { asNumber, parseDecimal } from './numbers.ts';
import { asText, type Py, PyObject, truthy } from './types.ts';

const MILLION = 1_000_000;
const DAY = 86_400 * MILLION;
const FIELDS: ReadonlyMap<string, string> = new Map(
  Object.entries({ year: '%Y', month: '%m', day: '%d', hour: '%H', minute: '%M', second: '%S', microsecond: '%f' }),
);

export class DateTime extends PyObject {
  readonly typeName = 'datetime';

  constructor(private readonly time: WallTime) {
    super();
  }

  private get microseconds(): number {
    const { date, offset = 0, microsecond } = this.time;
    return (date.getTime() - offset * 60_000) * 1000 + microsecond;
  }

  iso(separator: string): string {
    const { time } = this;
    return (
      formatTime(time, '%F') +
      separator +
      formatTime(time, time.microsecond ? '%T.%f' : '%T') +
      offsetText(time.offset, ':')
    );
  }

  override attribute(name: string): Py | undefined {
    const { time } = this;
    const field = FIELDS.get(name);
    if (field) return Number(formatTime(time, field));
    const methods: Builtins = {
      strftime: define('format', (format) => formatTime(time, asText(format))),
      date: define('', () => formatTime(time, '%F')),
      isoformat: define('sep?', (separator = 'T') => this.iso(asText(separator))),
      timestamp: define('', () => new Float(epochSeconds(time) + time.microsecond / MILLION)),
      weekday: define('', () => (time.date.getUTCDay() + 6) % 7),
      isoweekday: define('', () => time.date.getUTCDay() || 7),
    };
    return methodOf(methods, name);
  }

  override operate(operator: string, other: Py, reversed: boolean): Py | undefined {
    if (operator === '-' && other instanceof DateTime) return new TimeDelta(this.microseconds - other.microseconds);
    if (!(other instanceof TimeDelta) || !(operator === '+' || (operator === '-' && !reversed))) return undefined;
    const { date, microsecond, offset } = this.time;
    const shift = microsecond + other.microseconds * (operator === '+' ? 1 : -1);
    const seconds = Math.floor(shift / MILLION);
    return new DateTime({
      date: new Date(date.getTime() + seconds * 1000),
      microsecond: shift - seconds * MILLION,
      offset,
    });
  }

  override rank(): Py {
    return this.microseconds;
  }

  override text(): string {
    return this.iso(' ');
  }
}

class TimeDelta extends PyObject {
  readonly typeName = 'timedelta';
  private readonly days: number;
  private readonly withinDay: WallTime;

  constructor(readonly microseconds: number) {
    super();
    this.days = Math.floor(microseconds / DAY);
    this.withinDay = wallTime((microseconds - this.days * DAY) / 1000, true);
  }

  override attribute(name: string): Py | undefined {
    if (name === 'days') return this.days;
    if (name === 'seconds') return epochSeconds(this.withinDay);
    if (name === 'microseconds') return this.withinDay.microsecond;
    return methodOf({ total_seconds: define('', () => new Float(this.microseconds / MILLION)) }, name);
  }

  override truthy(): boolean {
    return this.microseconds !== 0;
  }

  override rank(): Py {
    return this.microseconds;
  }

  override text(): string {
    const clock = formatTime(this.withinDay, this.withinDay.microsecond ? '%-H:%M:%S.%f' : '%-H:%M:%S');
    return this.days === 0 ? clock : `${this.days} day${Math.abs(this.days) === 1 ? '' : 's'}, ${clock}`;
  }
}

export const now: Builtin = define('utc? fmt?', (utc = false, format = null) => {
  const time = { ...wallTime(currentTime(), truthy(utc)), offset: undefined };
  return truthy(format) ? formatTime(time, asText(format)) : new DateTime(time);
});

export const TIME_FILTERS: Builtins = {
  to_datetime: define(
    'string format?',
    (text, format = '%Y-%m-%d %H:%M:%S') => new DateTime(parseTime(asText(text), asText(format))),
  ),
  strftime: define('string_format second? utc?', (format, second = null, utc = false) => {
    const seconds =
      second === null
        ? currentTime() / 1000
        : ((typeof second === 'string' ? parseDecimal(second) : undefined) ?? asNumber(second));
    return formatTime(wallTime(seconds * 1000, truthy(utc)), asText(format));
  }),
};
