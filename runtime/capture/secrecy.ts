import type { Json } from '../../core/json.ts';
import type { Secrets } from '../../core/secrets.ts';

/** What gives a secret away in any text, whoever may read it on the host. */
const SIGNS: readonly (readonly [RegExp, string])[] = [
  [/-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY|AGE-SECRET-KEY-1|^PuTTY-User-Key-File-/m, 'a private key'],
  [
    /\$(?:[1567y]|2[abxy]|gy|apr1|argon2i?d?)\$[\w=,./$+]{20}|\{S?SHA\}[\w+/]{20}|SCRAM-SHA-256\$\d+:/,
    'a password hash',
  ],
  [/[a-z]:\/\/[^\s:/@]{0,200}:[^\s/@$<{]{1,200}@\w/, 'a URL with a password'],
];

/** Why a value, or a content's text, must be kept secret, if it must. */
export function secretIn(value: Json, secrets: Secrets): string | undefined {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  const sign = SIGNS.find(([pattern]) => pattern.test(text))?.[1];
  return sign ? `It holds ${sign}.` : secrets.has(value) ? 'It holds a secret.' : undefined;
}
