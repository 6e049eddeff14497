import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';

/** Behind these may be a log that the shell has opened. */
const DESCRIPTOR = /^\/dev\/(stdout$|stderr$|fd\/)/;

interface Attributes {
  readonly mode: number;
  readonly owner?: { readonly uid: number; readonly gid: number } | undefined;
}

/** Undefined past `limit` bytes. It reads in pieces, because a pipe or a device does not tell its size. 0 is standard input. */
export function readWhole(file: string | 0, limit: number): Buffer | undefined {
  const descriptor = file === 0 ? 0 : fs.openSync(file, 'r');
  try {
    const { size } = fs.fstatSync(descriptor);
    const pieces: Buffer[] = [];
    for (let total = 0; Math.max(size, total) <= limit; ) {
      const piece = Buffer.allocUnsafe(size > 0 ? Math.max(size - total, 1024) : 65_536);
      const count = fs.readSync(descriptor, piece);
      if (count === 0) return Buffer.concat(pieces);
      pieces.push(size > 0 ? piece.subarray(0, count) : Buffer.from(piece.subarray(0, count)));
      total += count;
    }
    return undefined;
  } finally {
    if (file !== 0) fs.closeSync(descriptor);
  }
}

/**
 * Writes a file on this machine so that a reader sees the old one or the new one. A device or a pipe is written to
 * and a link is followed, since root would otherwise replace `/dev/null` or `/dev/stdout`.
 */
export function writeWhole(path: string, data: string | Uint8Array, attributes: Attributes): void {
  const found = fs.lstatSync(path, { throwIfNoEntry: false });
  const target = found && !found.isFile() && !isPlanted(found) && fs.statSync(path, { throwIfNoEntry: false });
  if (!target) renameOver(path, data, attributes);
  else if (target.isFile() && !DESCRIPTOR.test(path)) renameOver(fs.realpathSync(path), data, attributes);
  else fs.appendFileSync(path, data);
}

/** Another user's link could lead root's write anywhere, and their pipe could hold it for ever. */
function isPlanted(found: fs.Stats): boolean {
  return found.uid !== 0 && found.uid !== process.geteuid?.() && (found.isSymbolicLink() || found.isFIFO());
}

function renameOver(path: string, data: string | Uint8Array, { mode, owner }: Attributes): void {
  // A name that no collector or server looks for.
  const draft = join(dirname(path), `.ordain-${randomBytes(6).toString('hex')}`);
  const descriptor = fs.openSync(draft, 'wx', 0o600);
  try {
    fs.writeFileSync(descriptor, data);
    if (owner) fs.fchownSync(descriptor, owner.uid, owner.gid);
    fs.fchmodSync(descriptor, mode);
    fs.fsyncSync(descriptor);
    fs.renameSync(draft, path);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  } finally {
    fs.closeSync(descriptor);
  }
}
