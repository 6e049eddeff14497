import type { Fields } from '../../core/state.ts';
import { wordsOf } from '../shared/output.ts';

/** From the line that `date` printed, so in the host's own time zone. */
export function clockFacts(line: string | undefined): Fields {
  const [epoch = '', year = '', month = '', day = '', hour = '', minute = '', second = '', ...rest] = wordsOf(line);
  const [weekdayNumber = '', weeknumber = '', weekday = '', offset = '', zone = '', nanoseconds = ''] = rest;
  if (!/^\d{1,11}$/.test(epoch)) return {};
  // Not every `date` knows %N.
  const micro = /^\d{9}$/.test(nanoseconds) ? nanoseconds.slice(0, 6) : '000000';
  const utc = new Date(Number(epoch) * 1000).toISOString().slice(0, 19);
  const basic = `${year}${month}${day}T${hour}${minute}${second}`;
  return {
    date_time: {
      year,
      month,
      weekday,
      weekday_number: weekdayNumber,
      weeknumber,
      day,
      hour,
      minute,
      second,
      epoch,
      epoch_int: epoch,
      date: `${year}-${month}-${day}`,
      time: `${hour}:${minute}:${second}`,
      iso8601_micro: `${utc}.${micro}Z`,
      iso8601: `${utc}Z`,
      iso8601_basic: basic + micro,
      iso8601_basic_short: basic,
      tz: zone,
      tz_offset: offset,
    },
  };
}
