import { randomBytes } from 'node:crypto';

/** Separates what an observer prints. Names and contents may hold any byte, but cannot foresee this. */
export function newBoundary(): string {
  return randomBytes(9).toString('hex');
}

/** The records that `record` printed, each as its letter and its parts. Text is one character for each byte. */
export function readRecords(output: Buffer): string[][] {
  const text = output.toString('latin1');
  const boundary = text.slice(0, text.indexOf('\n'));
  const records = text.split(`${boundary}\n`).map((record) => record.split(`${boundary}:`));
  if (records.at(-1)?.[0] !== 'end') throw new Error('its output was cut short');
  return records;
}

/** The text that such bytes spell in UTF-8. */
export function decoded(bytes: string): string {
  return /[\x80-\xff]/.test(bytes) ? Buffer.from(bytes, 'latin1').toString() : bytes;
}
