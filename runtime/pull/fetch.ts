import { createReadStream, existsSync, statSync } from 'node:fs';
import { get as getPlain, type IncomingMessage } from 'node:http';
import { get as getSecure } from 'node:https';
import { join } from 'node:path';
import { unescape as decoded } from 'node:querystring';
import type { Readable } from 'node:stream';
import { InputError, reasonOf } from '../../core/diagnostics.ts';
import { HostFailure } from '../failure.ts';
import { Refusal } from './refusal.ts';

const MOST_REDIRECTS = 5;
const WEB = /^https?:\/\//i;

export interface Limits {
  readonly bytes: number;
  readonly seconds: number;
  readonly signal?: AbortSignal | undefined;
}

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
    throw new InputError({ kind: 'usage', message, sources: [] });
  }
  const url = new URL(source);
  if (url.pathname.endsWith('/')) url.pathname += encodeURIComponent(name);
  return url;
}

/** Without what may let one in: the user, the password and the query. */
export function shownPlace(place: URL | string): string {
  return typeof place === 'string' ? place : place.origin + place.pathname;
}

export async function fetchBundle(place: URL | string, limits: Limits): Promise<Buffer> {
  const deadline = AbortSignal.timeout(limits.seconds * 1000);
  const signal = limits.signal ? AbortSignal.any([deadline, limits.signal]) : deadline;
  try {
    if (typeof place === 'string' && !statSync(place).isFile()) throw new Error('it is not a plain file');
    return await readAll(
      typeof place === 'string' ? createReadStream(place, { signal }) : await request(place, signal),
      limits.bytes,
    );
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const said = reasonOf(error instanceof AggregateError ? error.errors[0] : error);
    const reason = deadline.aborted ? `it did not arrive within ${limits.seconds} seconds` : said;
    throw new HostFailure('unreachable', {
      kind: 'fetch_failed',
      message: `Cannot get ${shownPlace(place)}: ${reason}.`,
    });
  }
}

async function request(url: URL, signal: AbortSignal, redirects = 0): Promise<IncomingMessage> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const options = { signal, agent: false, headers: { 'cache-control': 'no-cache', 'user-agent': 'ordain' } };
    (url.protocol === 'https:' ? getSecure : getPlain)(url, options, resolve).on('error', reject);
  });
  const { statusCode = 0, headers } = response;
  if (statusCode === 200) return response;
  response.destroy();
  if (statusCode < 300 || statusCode >= 400 || !headers.location) throw new Error(`the server answers ${statusCode}`);
  const next = new URL(headers.location, url);
  if (redirects === MOST_REDIRECTS) throw new Error(`it is redirected more than ${MOST_REDIRECTS} times`);
  // Nobody has vouched for the server, so it may not have root ask other machines.
  if (
    next.hostname !== url.hostname ||
    (next.protocol !== url.protocol && next.protocol !== 'https:') ||
    (next.protocol === url.protocol && next.port !== url.port)
  )
    throw new Error(`it is redirected to ${next.origin}, another server; name that one instead`);
  return request(next, signal, redirects + 1);
}

async function readAll(stream: Readable, most: number): Promise<Buffer> {
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of stream as AsyncIterable<Buffer>) {
    size += piece.length;
    if (size > most) throw new Refusal('too_large', `The bundle is larger than the limit of ${most / 2 ** 20} MiB.`);
    pieces.push(piece);
  }
  return Buffer.concat(pieces);
}
