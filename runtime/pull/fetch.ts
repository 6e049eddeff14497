import { createReadStream, statSync } from 'node:fs';
import { get as getPlain, type IncomingMessage } from 'node:http';
import { get as getSecure } from 'node:https';
import type { Readable } from 'node:stream';
import { reasonOf } from '../../core/diagnostics.ts';
import { HostFailure } from '../failure.ts';
import { trustedAuthorities } from './authorities.ts';
import { shownPlace } from './place.ts';
import { Refusal } from './refusal.ts';

const MOST_REDIRECTS = 5;

interface Limits {
  readonly bytes: number;
  readonly seconds: number;
  readonly signal?: AbortSignal | undefined;
}

interface Arrival {
  readonly stream: Readable;
  /** The size that it is said to have, or 0. */
  readonly announced: number;
}

export async function fetchBundle(place: URL | string, limits: Limits): Promise<Buffer> {
  const deadline = AbortSignal.timeout(limits.seconds * 1000);
  const signal = limits.signal ? firstOf([deadline, limits.signal]) : deadline;
  try {
    return await readAll(typeof place === 'string' ? open(place, signal) : await request(place, signal), limits.bytes);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const said = reasonOf(error instanceof AggregateError ? error.errors[0] : error);
    const cutOff = said === 'aborted' ? 'the connection ended before all of it had come' : said;
    const reason = deadline.aborted ? `it did not arrive within ${limits.seconds} seconds` : cutOff;
    throw new HostFailure('unreachable', {
      kind: 'fetch_failed',
      message: `Cannot get ${shownPlace(place)}: ${reason}.`,
    });
  }
}

/** Node has `AbortSignal.any` only from 20.3. */
function firstOf(signals: readonly AbortSignal[]): AbortSignal {
  const first = new AbortController();
  for (const signal of signals) signal.addEventListener('abort', () => first.abort(), { signal: first.signal });
  return signals.find(({ aborted }) => aborted) ?? first.signal;
}

function open(path: string, signal: AbortSignal): Arrival {
  const stat = statSync(path);
  if (!stat.isFile()) throw new Error('it is not a plain file');
  return { stream: createReadStream(path, { signal }), announced: stat.size };
}

async function request(url: URL, signal: AbortSignal, redirects = 0): Promise<Arrival> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const options = { signal, agent: false, headers: { 'cache-control': 'no-cache', 'user-agent': 'ordain' } };
    const asking =
      url.protocol === 'https:'
        ? getSecure(url, { ...options, ca: trustedAuthorities() }, resolve)
        : getPlain(url, options, resolve);
    asking.on('error', reject);
  });
  const { statusCode = 0, headers } = response;
  if (statusCode === 200) return { stream: response, announced: Number(headers['content-length'] ?? 0) };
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
  if (!next.username) [next.username, next.password] = [url.username, url.password];
  return request(next, signal, redirects + 1);
}

async function readAll({ stream, announced }: Arrival, most: number): Promise<Buffer> {
  const admit = (size: number): void => {
    if (size <= most) return;
    stream.destroy();
    throw new Refusal('too_large', `The bundle is larger than the limit of ${most / 2 ** 20} MiB.`);
  };
  admit(announced);
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of stream as AsyncIterable<Buffer>) {
    size += piece.length;
    admit(size);
    pieces.push(piece);
  }
  return Buffer.concat(pieces);
}
