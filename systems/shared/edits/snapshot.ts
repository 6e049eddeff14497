import { entry } from '../../../core/collections.ts';
import { digestOf } from '../../../core/contents.ts';
import { decoded, readRecords } from '../../file/records.ts';
import { readDocument } from './document.ts';
import type { Snapshot } from './kind.ts';

const MEBIBYTES = 8;
export const LIMIT = MEBIBYTES * 2 ** 20;

/** What the observer printed about one source, by the kind of record. */
export type Reading = ReadonlyMap<string, string>;

export function readingsIn(output: Buffer): ReadonlyMap<string, Reading> {
  const readings = new Map<string, Map<string, string>>();
  for (const [kind = '', source = '', value = ''] of readRecords(output)) {
    entry(readings, decoded(source), () => new Map()).set(kind, kind === 'bytes' ? value : decoded(value));
  }
  return readings;
}

/** Throws for a text that cannot be edited. */
export function snapshotOf(source: string, reading: Reading): Snapshot {
  const [path, bytes] = [reading.get('path') ?? source, reading.get('bytes')];
  if (reading.has('refused') || reading.has('failed')) {
    throw new Error(reading.get('refused') ?? `${path} could not be examined`);
  }
  const place = { path, owner: reading.get('owner'), lacksFolder: reading.has('lacks_folder') };
  if (bytes === undefined) return { ...place, document: undefined, digest: '' };
  if (bytes.length > LIMIT) throw new Error(`${path} is larger than ${MEBIBYTES} MiB, the limit for editing a file`);
  if (bytes.includes('\0')) throw new Error(`${path} holds NUL bytes: it is binary or UTF-16, not plain text`);
  // Such a file would count as one line, and be replaced whole.
  if (/\r./s.test(bytes) && !bytes.includes('\n')) throw new Error(`${path} ends its lines with CR alone`);
  return { ...place, document: readDocument(bytes), digest: digestOf(Buffer.from(bytes, 'latin1')) };
}
