import { type Declared, GoalError, type InImage, type Schema } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { FACTS_KEY } from '../../core/system.ts';
import { canonicalLocale, isBuiltIn, localeKey } from '../locale/names.ts';
import { FLAG, TEXT } from '../shared/contracts.ts';
import { unquoted } from './distribution.ts';
import type { Section } from './section.ts';

/** The facts that a role may declare. */
export const SETTINGS: Readonly<Record<string, Schema>> = {
  hostname: {
    ...TEXT,
    description: "Declared: the host's name, now and after a boot. As a fact: that name up to its first dot.",
    examples: ['web1', 'web1.example.org'],
  },
  nodename: { ...TEXT, description: 'The name that the kernel has now. `hostname` fills it in.' },
  static_hostname: { ...TEXT, description: 'The name in /etc/hostname. `hostname` fills it in.' },
  timezone: { ...TEXT, description: 'A zone in /usr/share/zoneinfo.', examples: ['Europe/Berlin'] },
  locale: { ...TEXT, description: "The system's LANG. It is generated if need be.", examples: ['en_US.UTF-8'] },
  locale_ready: {
    ...FLAG,
    description: 'Whether that locale has been generated. Filled in by itself.',
    'x-volatile': true,
  },
};

const LABEL = '[A-Za-z0-9](?:[\\w-]{0,61}[A-Za-z0-9])?';
const HOST_NAME = new RegExp(`^(?=.{1,64}$)${LABEL}(?:\\.${LABEL})*$`);
const ZONE = /^(?=.{1,100}$)[A-Z][\w+-]*(?:\/[A-Za-z][\w+-]*)*$/;

export const shortName = (name: string): string => name.replace(/\..*/s, '');

export function normalize({ key, fields }: Declared): Declared {
  if (key !== FACTS_KEY) {
    throw new GoalError(`There is no host ${JSON.stringify(key)} here: a host calls itself "${FACTS_KEY}".`, {
      hint: `Write host: {${FACTS_KEY}: {hostname: ...}}.`,
    });
  }
  if (fields.exists === false) throw new GoalError('A host cannot be absent.');
  for (const field of ['hostname', 'nodename', 'static_hostname']) {
    const hint = 'Use at most 64 letters, digits, "-", "_" and dots, with a letter or a digit at each end of a part.';
    expectText(fields, field, HOST_NAME, 'the name of a host', hint);
  }
  expectText(fields, 'timezone', ZONE, 'a time zone', 'Write its name, such as Europe/Berlin or Etc/UTC.');
  expectText(fields, 'locale', /./, 'a locale', 'Write its name, such as en_US.UTF-8.');
  const { hostname, nodename = hostname, static_hostname: saved = hostname, locale } = fields;
  const settings = {
    ...(nodename && { nodename, hostname: shortName(String(nodename)) }),
    ...(saved && { static_hostname: saved }),
    ...(locale && { locale: localeKey(String(locale), 'locale'), locale_ready: true }),
  };
  return { key, fields: { ...fields, ...settings } };
}

export function inImage({ fields: { nodename, hostname: _, ...fields } }: Declared): InImage {
  return { fields, ...(nodename && { omitted: 'gets its name when it boots' }) };
}

function expectText(fields: Fields, field: string, pattern: RegExp, what: string, hint: string): void {
  const value = fields[field];
  if (value === undefined || (typeof value === 'string' && pattern.test(value))) return;
  throw new GoalError(`${JSON.stringify(value)} cannot be ${what}.`, { field, hint });
}

export function settingsFrom(section: Section): Fields {
  const saved = section('/etc/hostname')
    .map((line) => line.trim())
    .find((line) => /^[^#]/.test(line));
  const timezone = section('localtime')[0]?.replace(/^.*\/zoneinfo[^/]*\/(posix\/)?/, '');
  const [written] = ['/etc/default/locale', '/etc/locale.conf']
    .map((file) => languageIn(section(file)))
    .filter(Boolean);
  const locale = written && canonicalLocale(written);
  const generated = section('locales');

  const isReady = (name: string): boolean =>
    isBuiltIn(name) || generated.some((each) => canonicalLocale(each) === name);
  return {
    ...(saved && { static_hostname: saved }),
    ...(timezone && { timezone }),
    ...(locale && { locale }),
    ...(locale && generated.length > 0 && { locale_ready: isReady(locale) }),
  };
}

function languageIn(lines: readonly string[]): string {
  return unquoted(lines.map((line) => line.replace(/^\s*(export\s+)?|\s+(#.*)?$/g, '')))('LANG');
}
