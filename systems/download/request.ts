import { GoalError, type Schema } from '../../core/definition.ts';
import { isObject, type Json } from '../../core/json.ts';
import { parseDuration } from '../../core/script.ts';
import type { Fields } from '../../core/state.ts';
import { FLAG, input, TEXT } from '../shared/contracts.ts';
import { after } from '../tree/contracts.ts';

const DIGITS: Readonly<Record<string, number>> = { md5: 32, sha1: 40, sha224: 56, sha256: 64, sha384: 96, sha512: 128 };
const SCHEMES = ['https:', 'http:', 'ftp:', 'file:'];
const SECONDS_OF_SILENCE = 30;

/** How to ask a server, whatever is asked for. */
export const ACCESS = {
  username: input(TEXT, 'For basic authentication.'),
  password: { ...input(TEXT, 'For basic authentication.'), 'x-secret': true },
  ca_file: input(TEXT, 'A file on the host with the certificates to trust.'),
  validate_certs: input(FLAG, "`false` accepts any server's certificate."),
} satisfies Record<string, Schema>;

export const REQUEST = {
  url: input(TEXT, 'What the host downloads: https, http, ftp or file.'),
  checksum: input(
    TEXT,
    'Required: `sha256:HEX` (or sha512, sha384, sha224, sha1, md5), `sha256:URL` of a list, or `none`.',
  ),
  ...ACCESS,
  headers: { ...input({ type: 'object', additionalProperties: TEXT }, 'Headers to send.'), 'x-secret': true },
  client_cert: input(TEXT, 'A file on the host with the certificate to present.'),
  client_key: input(TEXT, 'A file on the host with its key.'),
  proxy: input(TEXT, "A proxy's URL, or `none`. By default the host's environment decides."),
  timeout: input({ type: ['string', 'number'] }, 'For how long the server may be silent. 30s by default.'),
} satisfies Record<string, Schema>;

export const KEYS = { keys: after('The declared certificates and keys that the request uses.') };

/** The addresses of the files that reaching a server needs. */
export function keysOf({ ca_file, client_cert, client_key, key_file }: Fields): string[] {
  return [ca_file, client_cert, client_key, key_file].flatMap((path) => (path ? `file:${String(path)}` : []));
}

/** Checks a request, and gives the fields that follow from it, in their canonical forms. */
export function canonicalRequest(fields: Fields): { url: string; checksum: string; keys: string[] } {
  if (typeof fields.url !== 'string') throw new GoalError('A download needs `url`.');
  const url = checkedUrl(fields.url, 'url');
  const headers = isObject(fields.headers) ? fields.headers : {};
  for (const field of Object.keys(REQUEST)) {
    const texts = field === 'headers' ? Object.values(headers) : [fields[field]];
    if (texts.some((text) => typeof text === 'string' && /\p{Cc}/u.test(text))) {
      throw new GoalError(`\`${field}\` holds a line break or another control character.`, { field });
    }
  }
  if (Object.keys(headers).some((name) => !/^[\w!#$%&'*+.^`|~-]+$/.test(name))) {
    throw new GoalError("A header's name has no space or colon.", { field: 'headers' });
  }
  if (fields.password !== undefined && fields.username === undefined) {
    throw new GoalError('`password` goes with `username`.', { hint: 'Send a token in `headers`.' });
  }
  if (fields.timeout !== undefined && !parseDuration(fields.timeout)) {
    throw new GoalError('`timeout` is not a length of time.', { field: 'timeout', hint: 'Write 30, 90s or 5m.' });
  }
  return { url, checksum: canonicalChecksum(fields.checksum), keys: keysOf(fields) };
}

/** A URL may hold a token. So no message quotes it, and it is not encoded anew, which would hide that from masking. */
function checkedUrl(text: string, field: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !SCHEMES.some((scheme) => text.startsWith(`${scheme}//`))) {
    throw new GoalError(`\`${field}\` is not a URL that begins with https://, http://, ftp:// or file://.`, { field });
  }
  if (url.username || url.password) {
    throw new GoalError(`\`${field}\` holds credentials.`, { hint: 'Give them as `username` and `password`.' });
  }
  return text.replaceAll(' ', '%20');
}

function canonicalChecksum(checksum: Json | undefined): string {
  if (checksum === undefined) {
    throw new GoalError('A download needs `checksum`, or nothing would show that the server sent the right file.', {
      hint: 'Write checksum: sha256:HEX. With checksum: none it is not verified, and the run tells you its SHA-256.',
    });
  }
  if (checksum === 'none') return checksum;
  const [, name = 'sha256', value = ''] = /^(?:(\w+):\s*)?(.*)$/s.exec(String(checksum).trim()) ?? [];
  const algorithm = name.toLowerCase();
  const digits = DIGITS[algorithm];
  if (typeof digits === 'number' && value.includes('://')) return `${algorithm}:${checkedUrl(value, 'checksum')}`;
  if (value.length === digits && /^[\da-f]+$/i.test(value)) return `${algorithm}:${value.toLowerCase()}`;
  throw new GoalError('`checksum` is not a checksum.', {
    field: 'checksum',
    hint:
      typeof digits === 'number'
        ? `After "${algorithm}:" come ${digits} hexadecimal digits, or the URL of a list of checksums.`
        : `Begin with one of ${Object.keys(DIGITS).join(', ')}, and a colon.`,
  });
}

/** Whether the checksum itself says what the bytes are. */
export function isPinned(checksum: Json | undefined): boolean {
  return /^\w+:[\da-f]+$/.test(String(checksum));
}

/** Without its query, where a token may be. */
export function shown(url: Json | undefined): string {
  return String(url).replace(/[?#].*/s, '');
}

/** The programs of which the host needs one, as a key of `tool`. */
export function clientsFor(fields: Fields): Json {
  return fields.url === undefined ? null : isPlain(fields) ? 'curl|wget|fetch' : 'curl';
}

function isPlain({ url, checksum, timeout, validate_certs = true, ...others }: Fields): boolean {
  const needsCurl = validate_certs === false || Object.keys(REQUEST).some((field) => others[field] !== undefined);
  return !needsCurl && !String(url).startsWith('file:');
}

/** A request, as fetch.sh takes it. */
export function requestOf(fields: Fields): string[] {
  const [url, checksum] = [String(fields.url), String(fields.checksum)];
  const list = /^\w+:(.*:\/\/.*)$/.exec(checksum)?.[1];
  // Another server has no business with this one's credentials.
  const { username, headers, ...anonymous } = fields;
  const forList = list ? curlSettings(list, new URL(list).host === new URL(url).host ? fields : anonymous) : '';
  return [url, shown(url), curlSettings(url, fields), isPlain(fields) ? 'plain' : '', checksum, forList];
}

function curlSettings(url: string, fields: Fields): string {
  const { username, password = '', headers, proxy, checksum } = fields;
  const seconds = Math.ceil(parseDuration(fields.timeout) ?? SECONDS_OF_SILENCE);
  const settings: (readonly [string, Json | undefined])[] = [
    ['url', url],
    // Only a checksum makes it safe to follow a redirection out of TLS.
    ['proto-redir', url.startsWith('https:') && !isPinned(checksum) ? '=https' : '=https,http,ftp'],
    ['connect-timeout', seconds],
    ['speed-time', seconds],
    ['user', username === undefined ? undefined : `${String(username)}:${String(password)}`],
    ...Object.entries(isObject(headers) ? headers : {}).map(
      ([name, value]) => ['header', `${name}: ${value}`] as const,
    ),
    ['cacert', fields.ca_file],
    ['cert', fields.client_cert],
    ['key', fields.client_key],
    proxy === 'none' ? ['noproxy', '*'] : ['proxy', proxy],
  ];
  const flags = ['fail', 'silent', 'show-error', 'location', 'globoff'];
  return [
    ...(fields.validate_certs === false ? [...flags, 'insecure'] : flags),
    ...settings.flatMap(([name, value]) =>
      value === undefined ? [] : `${name} = "${String(value).replace(/["\\]/g, '\\$&')}"`,
    ),
  ].join('\n');
}
