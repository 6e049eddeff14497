import { GoalError } from '../../core/definition.ts';

const LOCALE = /^(?<base>[A-Za-z]{1,8}(?:_[A-Za-z0-9]{2,3})?)(?:\.(?<charset>[\w-]{1,20}))?(?<variant>@[a-z]{1,20})?$/;

/** `locale -a` prints character sets in lower case and without dashes. These give them their usual names back. */
const CHARSETS: readonly (readonly [RegExp, string])[] = [
  [/^UTF8$/, 'UTF-8'],
  [/^ISO8859(\d+)$/, 'ISO-8859-$1'],
  [/^(EUC|KOI8|GEORGIAN|ARMSCII|TIS|BIG5)(\w+)$/, '$1-$2'],
];

interface Parts {
  readonly base: string;
  readonly charset?: string;
  readonly variant: string;
}

export function partsOf(name: string): Parts | undefined {
  const { base, charset, variant = '' } = LOCALE.exec(name)?.groups ?? {};
  const bare = charset?.replace(/[-_]/g, '').toUpperCase();
  const usual = bare && CHARSETS.reduce((text, [pattern, spelt]) => text.replace(pattern, spelt), bare);
  return base === undefined ? undefined : { base, charset: usual, variant };
}

/** One spelling for all that the C library takes for the same locale. */
export function canonicalLocale(name: string): string {
  const parts = partsOf(name);
  return parts ? `${parts.base}${parts.charset ? `.${parts.charset}` : ''}${parts.variant}` : name;
}

/** The canonical form of a name that a role wrote. */
export function localeKey(name: string, field?: string): string {
  if (partsOf(name)) return canonicalLocale(name);
  throw new GoalError(`${JSON.stringify(name)} cannot be a locale.`, {
    field,
    hint: 'Write its name, such as en_US.UTF-8.',
  });
}

export const isBuiltIn = (name: string): boolean => ['C', 'POSIX', 'C.UTF-8'].includes(name);
