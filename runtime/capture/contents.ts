import { digestOf } from '../../core/contents.ts';
import { InputError } from '../../core/diagnostics.ts';
import { quote } from '../../core/script.ts';
import { type System, settingVariables } from '../../core/system.ts';
import type { Connection } from '../connection.ts';
import { runForEach } from './scripts.ts';

const MIB = 2 ** 20;
const LARGEST = 32 * MIB;
const MOST_IN_ALL = 512 * MIB;
const AT_ONCE = 50;

interface Wanted {
  readonly system: System;
  readonly key: string;
  readonly digest: string;
}

/** The bytes behind the digests that were observed, each fetched once. */
export class HostContents {
  readonly bytes = new Map<string, Buffer>();
  private total = 0;

  constructor(private readonly host: Connection) {}

  /** Returns those that cannot be had, each with the reason. */
  async fetch<T extends Wanted>(wanted: readonly T[]): Promise<Map<T, string>> {
    const failures = new Map<T, string>();
    for (let start = 0; start < wanted.length; start += AT_ONCE) {
      const batch = wanted.slice(start, start + AT_ONCE).filter(({ digest }) => !this.bytes.has(digest));
      const readable = batch.filter(({ system }) => system.definition.content);
      for (const each of batch) failures.set(each, `${each.system.name} has no "content" script that prints it.`);
      const scripts = readable.map(({ system, key }) => ({
        text: `(eval ${quote(system.definition.content ?? '')}) | head -c ${LARGEST + 1}`,
        args: [key],
        env: settingVariables(system.settings),
      }));
      for (const [index, reply] of (await runForEach(this.host, scripts)).entries()) {
        const each = readable[index] as T;
        const failure = this.take(each.digest, 'output' in reply ? reply.output : Buffer.alloc(0));
        if (failure) failures.set(each, failure);
        else failures.delete(each);
      }
    }
    return failures;
  }

  private take(digest: string, bytes: Buffer): string | undefined {
    if (bytes.length > LARGEST) return `It is larger than ${LARGEST / MIB} MiB.`;
    if (digestOf(bytes) !== digest) return 'It cannot be read, or it changed while it was read.';
    this.total += this.bytes.has(digest) ? 0 : bytes.length;
    this.bytes.set(digest, bytes);
    if (this.total <= MOST_IN_ALL) return undefined;
    const message = `The contents come to more than the limit of ${MOST_IN_ALL / MIB} MiB.`;
    throw new InputError({ kind: 'limit', message, hint: 'Name smaller parts.', sources: [] });
  }
}
