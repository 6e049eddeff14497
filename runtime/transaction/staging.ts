import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { Content } from '../../core/contents.ts';
import { messageOf } from '../../core/diagnostics.ts';
import { quote } from '../../core/script.ts';
import { RunFailure } from '../failure.ts';
import type { Session } from '../shell/session.ts';

const CHUNK = 1 << 20;
/** Up to this size, text is written by the shell's own printf, which costs no process. */
const INLINE = 32 << 10;

export function sizeOf(content: Content): number {
  return 'bytes' in content ? content.bytes.length : content.size;
}

export function journalPath(name: string): string {
  return `"$ordain_journal"/${name}`;
}

/** Files on their way to the host, for the next job. No trace shows them. */
export class Staging {
  private readonly inline: Buffer[] = [];
  private readonly uploads: { path: string; content: Content; digest?: string }[] = [];

  /** `path` is a shell word. A file of the controller must still have its `digest` when it is sent. */
  add(path: string, content: Content | string, digest?: string): void {
    const given = typeof content === 'string' ? { bytes: Buffer.from(content) } : content;
    const text = 'bytes' in given && given.bytes.length <= INLINE ? asText(given.bytes) : undefined;
    if (text === undefined) this.uploads.push({ path, content: given, digest });
    else
      this.inline.push(
        Buffer.from(`printf %s ${quote(text)} >${path} || ordain_fail "No space is left in $ordain_state."\n`),
      );
  }

  /** Sends them, and gives the shell that the job must begin with. */
  async send(session: Session): Promise<string> {
    for (const { path, content, digest } of this.uploads) {
      session.trace(`# ${sizeOf(content)} bytes to ${path}`);
      await session.upload(path, 'bytes' in content ? slices(content.bytes) : streamed(content.path, digest));
    }
    if (this.inline.length === 0) return 'ordain_check_uploads';
    session.trace(`# ${this.inline.length} small files, written by the script "stage"`);
    await session.upload('"$ordain_scratch"/stage', slices(Buffer.concat(this.inline)));
    return 'ordain_check_uploads\n. "$ordain_scratch"/stage';
  }
}

function asText(bytes: Uint8Array): string | undefined {
  const text = Buffer.from(bytes).toString();
  // Shells use some control characters as marks of their own.
  return /[^\t\n\r\x20-\x7e\xa0-\ufffc]/.test(text) ? undefined : text;
}

export function* slices(bytes: Uint8Array): Iterable<Uint8Array> {
  for (let at = 0; at < bytes.length; at += CHUNK) yield bytes.subarray(at, at + CHUNK);
}

async function* streamed(path: string, digest: string | undefined): AsyncIterable<Uint8Array> {
  const hash = createHash('sha256');
  try {
    for await (const chunk of createReadStream(path, { highWaterMark: CHUNK })) {
      hash.update(chunk);
      yield chunk;
    }
  } catch (error) {
    throw new RunFailure({ kind: 'source_unreadable', message: `${path} cannot be read: ${messageOf(error)}.` });
  }
  if (hash.digest('hex') !== digest) {
    throw new RunFailure({ kind: 'source_changed', message: `${path} has changed since the plan was made.` });
  }
}
