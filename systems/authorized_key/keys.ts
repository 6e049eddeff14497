import { createHash } from 'node:crypto';

/** One line of an authorized_keys file. */
export type Entry = {
  readonly options: string;
  /** The type and the body, which are all that tells one key from another. */
  readonly key: string;
  readonly comment: string;
};

/** Commas and spaces between quotes separate nothing. */
const OPTIONS = String.raw`(?:[^\s"]|"(?:\\.|[^"\\])*")+`;
const LINE = new RegExp(
  String.raw`^\s*(?!#)(?:(${OPTIONS})\s+)??((?:ssh|ecdsa|sk|rsa|webauthn)-[\w.@-]+)\s+([A-Za-z0-9+/]+=*)(?:\s+(.*))?$`,
  's',
);

export function parseEntry(text: string): Entry | undefined {
  const [, options = '', type, body, comment = ''] = LINE.exec(text) ?? [];
  return type === undefined ? undefined : { options, key: `${type} ${body}`, comment: comment.trimEnd() };
}

export function formatEntry({ options, key, comment }: Entry): string {
  return [options, key, comment].filter((piece) => piece !== '').join(' ');
}

export function areOptions(text: string): boolean {
  return new RegExp(`^(?!#)(?:${OPTIONS})?$`).test(text);
}

/** As `ssh-keygen -l` prints it. */
export function fingerprintOf(key: string): string {
  return `SHA256:${createHash('sha256').update(bodyOf(key)).digest('base64').replace(/=+$/, '')}`;
}

/** The body is a row of counted strings, of which the first is the type. One that was cut off in pasting is not. */
export function isIntact(key: string): boolean {
  const [type = '', body] = [key.split(' ')[0], bodyOf(key)];
  if (body.length < 4 || body.toString('latin1', 4, 4 + body.readUInt32BE(0)) !== type) return false;
  // A certificate has numbers among its strings.
  if (type.includes('-cert-')) return true;
  let [end, strings] = [0, 0];
  for (; end + 4 <= body.length; strings++) end += 4 + body.readUInt32BE(end);
  return end === body.length && strings > 1;
}

function bodyOf(key: string): Buffer {
  return Buffer.from(key.slice(key.indexOf(' ') + 1), 'base64');
}
