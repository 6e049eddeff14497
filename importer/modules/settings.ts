import type { Value } from '../../project/values.ts';
import { type Call, type Converter, Unconvertible } from '../call.ts';
import { isTemplated, literalFlag, loneExpression } from '../jinja.ts';
import type { Fields } from '../model.ts';

const COLUMNS = { minute: 'minute', hour: 'hour', day: 'day|dom', month: 'month', weekday: 'weekday|dow' };

function cron(call: Call): void {
  const name = call.required('name');
  call.ignore('backup|env');
  const place = { user: call.text('user') ?? call.user(), path: call.text('cron_file') };
  const job = call.text('job|value');
  const special = literalFlag(call.get('reboot')) ? 'reboot' : call.get('special_time');
  const schedule =
    loneExpression(special) === undefined
      ? special && `@${special}`
      : call.derived('special_time', (given) => `'@' ~ ${given}`);
  const columns = Object.fromEntries(Object.entries(COLUMNS).map(([field, names]) => [field, call.text(names)]));
  const isTimed = Object.values(columns).some((value) => value !== undefined);
  const times = schedule === undefined && !isTimed ? { schedule: '* * * * *' } : { schedule, ...columns };
  const disabled = call.flag('disabled');
  const declare = (variable: Fields, timed: Fields) => (): void =>
    call.either(
      'env',
      false,
      () => call.goal('cron', name, { ...place, ...variable }),
      () => call.goal('cron', name, { ...place, ...timed }),
    );
  call.choose('state', 'present', {
    present: declare({ value: job }, { job, ...times, disabled }),
    absent: declare({ variable: true, exists: false }, { exists: false }),
  });
}

function sysctl(call: Call): void {
  const name = call.required('name|key');
  const path = call.text('sysctl_file') ?? '/etc/sysctl.conf';
  const given = call.get('value|val');
  const spelt = (each: string): string => `${each} | int if ${each} is boolean else ${each}`;
  const value =
    loneExpression(given) !== undefined
      ? call.derived('value|val', spelt)
      : typeof given === 'boolean'
        ? Number(given)
        : call.text('value|val');
  // Either of the two brings the value into the running kernel.
  const isSet = literalFlag(call.get('sysctl_set')) ?? isTemplated(call.get('sysctl_set'));
  const reload = call.flag('reload');
  if (literalFlag(call.get('ignoreerrors')))
    call.note('A parameter that the kernel lacks is refused, unless its goal says "live: false".');
  call.choose('state', 'present', {
    present: () => call.goal('sysctl', name, { value, path, live: isSet || reload === true ? undefined : reload }),
    absent: () => call.goal('sysctl', name, { path, exists: false }),
  });
}

function mount(call: Call): void {
  const point = call.required('path|name');
  call.ignore('backup');
  call.only('boot', true);
  const path = call.text('fstab');
  const [source, type] = [call.text('src'), call.text('fstype')];
  const entry = {
    source,
    type,
    options: call.text('opts') ?? 'defaults',
    dump: call.integer('dump'),
    pass: call.integer('passno'),
    path,
  };
  const key = type === 'swap' && typeof source === 'string' ? source : point;
  const declare = (fields: Fields) => (): void => call.goal('mount', key, fields);
  call.choose('state', '', {
    mounted: declare(entry),
    present: declare({ ...entry, live: false }),
    ephemeral: declare({ ...entry, persist: false }),
    unmounted: declare({ mounted: false, path }),
    absent: declare({ exists: false, path }),
    absent_from_fstab: declare({ exists: false, live: false, path }),
  });
}

function hostname(call: Call): void {
  call.ignore('use');
  call.goal('host', 'self', { hostname: call.required('name') });
}

function timezone(call: Call): void {
  call.goal('host', 'self', { timezone: call.required('name') });
}

function localeGen(call: Call): void {
  const declare = (exists: boolean) => (): void => {
    for (const name of [call.get('name')].flat().filter((each): each is Value => each !== undefined)) {
      if (typeof name !== 'string') throw new Unconvertible('It names no locale.', 'Declare each "locale" by hand.');
      call.goal('locale', name, { exists });
    }
  };
  call.choose('state', 'present', { present: declare(true), absent: declare(false) });
}

export const SETTINGS: Readonly<Record<string, Converter>> = {
  cron,
  sysctl,
  mount,
  hostname,
  timezone,
  locale_gen: localeGen,
};
