import { isObject, parsed } from '../core/json.ts';
import type { Payload } from '../project/bundle/model.ts';
import { Refusal } from '../runtime/pull/refusal.ts';
import type { Stamp } from '../runtime/stamp.ts';

/** What is encrypted: one line of JSON, and then the bytes of each file. */
export interface Contents extends Payload {
  readonly stamp: Stamp;
  /** `ordain_state_dir`. */
  readonly stateDir?: string | undefined;
}

export function serialise({ manifest, stamp, stateDir, bytes }: Contents): Buffer {
  return Buffer.concat([Buffer.from(`${JSON.stringify({ stamp, stateDir, manifest })}\n`), ...bytes]);
}

export function deserialise(data: Buffer): Contents {
  let offset = data.indexOf('\n') + 1;
  const first: unknown = parsed(data.toString('utf8', 0, offset));
  const damaged = new Refusal('bad_bundle', "The bundle's contents cannot be read.");
  if (!isObject(first) || !isObject(first.stamp) || !isObject(first.manifest) || !Array.isArray(first.manifest.entries))
    throw damaged;
  const told: unknown = first;
  const contents = told as Omit<Contents, 'bytes'>;
  const bytes = contents.manifest.entries.flatMap((entry) => {
    if (entry.type !== 'file') return [];
    offset += entry.size;
    return [data.subarray(offset - entry.size, offset)];
  });
  if (offset !== data.length) throw damaged;
  return { ...contents, bytes };
}
