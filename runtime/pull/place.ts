import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { unescape as decoded } from 'node:querystring';
import { InputError } from '../../core/diagnostics.ts';

const WEB = /^https?:\/\//i;
/** As in an address whose scheme was forgotten or mistyped, which passes for a path. */
const LOGIN = /^[^/].*:.*@/s;

/** A host's name may hold anything, so this keeps it to one harmless name of a file. */
export function fileNameFor(host: string, ending: string): string {
  const escaped = (mark: string): string => Buffer.from(mark).toString('hex').replace(/../g, '+$&');
  return host.replace(/^\.|[^\w.-]/gu, escaped) + ending;
}

/** The bundle at a source that is one, or the host's own where it is a folder. */
export function locate(source: string, host: string): URL | string {
  const name = fileNameFor(host, '.bundle');
  if (!/^[a-z][a-z\d+.-]*:\/\//i.test(source) || /^file:\/\/\//.test(source)) {
    const path = source.replace(/^file:\/\/(.*)/s, (_, rest: string) => decoded(rest));
    return existsSync(join(path, '/')) ? join(path, name) : path;
  }
  if (!WEB.test(source) || !URL.canParse(source)) {
    const message = 'A bundle comes from an http:// or https:// address, or from a path, and this is neither.';
    throw new InputError(message);
  }
  const url = new URL(source);
  if (/%(?![\da-f]{2})/i.test(`${url.username}:${url.password}`))
    throw new InputError('The user or the password in the address has a stray %.', 'Write it as %25.');
  if (url.pathname.endsWith('/')) url.pathname += encodeURIComponent(name);
  return url;
}

/** Without what may let one in: the user, the password and the query. */
export function shownPlace(place: URL | string): string {
  return typeof place === 'string' ? place.replace(LOGIN, '') : place.origin + place.pathname;
}
