import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { InputError, reasonOf } from './diagnostics.ts';

/** Behind these may be a log that the shell has opened. */
const DESCRIPTOR = /^\/dev\/(stdout$|stderr$|fd\/)/;

interface Attributes {
  readonly mode: number;
  readonly owner?: { readonly uid: number; readonly gid: number } | undefined;
}

/** A write that has found its room, and is not yet to be seen. */
export interface Draft {
  publish(): void;
  /** Does nothing once it is published. */
  discard(): void;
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

/** Enough of a file to tell its kind. */
export function readStart(path: string, length: number): Buffer {
  const start = Buffer.alloc(length);
  const descriptor = fs.openSync(path, 'r');
  try {
    return start.subarray(0, fs.readSync(descriptor, start));
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Writes a file on this machine so that a reader sees the old one or the new one. */
export function writeWhole(path: string, data: string | Uint8Array, mode: number): void {
  draftOf(path, data, { mode }).publish();
}

/** A device or a pipe is written to and a link is followed, since root would otherwise replace `/dev/null` or `/dev/stdout`. */
export function draftOf(path: string, data: string | Uint8Array, attributes: Attributes): Draft {
  const found = fs.lstatSync(path, { throwIfNoEntry: false });
  if (!found || found.isFile() || isPlanted(found)) return draftBeside(path, data, attributes);
  const target = fs.statSync(path, { throwIfNoEntry: false });
  if (target?.isDirectory()) throw new Error('it is a folder');
  if (target && (!target.isFile() || DESCRIPTOR.test(path)))
    return { publish: () => pour(path, data, target), discard() {} };
  return draftOf(resolve(fs.realpathSync(dirname(path)), fs.readlinkSync(path)), data, attributes);
}

/** For a file that the user keeps. It stays its owner's, with its mode unless one is given; a new one is private. */
export function redraftOf(path: string, data: string | Uint8Array, mode?: number): Draft {
  const before = fs.statSync(path, { throwIfNoEntry: false });
  // Its link is followed whoever owns it, as it was for reading.
  return draftOf(before?.isFile() && !DESCRIPTOR.test(path) ? fs.realpathSync(path) : path, data, {
    mode: mode ?? (before ? before.mode & 0o777 : 0o600),
    owner: process.getuid?.() === 0 ? before : undefined,
  });
}

/** Another user's link could lead root's write anywhere, and their pipe could hold it for ever. */
function isPlanted(found: fs.Stats): boolean {
  return found.uid !== 0 && found.uid !== process.geteuid?.() && (found.isSymbolicLink() || found.isFIFO());
}

function pour(path: string, data: string | Uint8Array, target: fs.Stats): void {
  let probe: number | undefined;
  try {
    // Waiting for a reader would block the handlers of signals too.
    if (target.isFIFO()) probe = fs.openSync(path, fs.constants.O_WRONLY | fs.constants.O_NONBLOCK);
    fs.appendFileSync(path, data);
  } catch (error) {
    const isUnread = target.isFIFO() && (error as NodeJS.ErrnoException).code === 'ENXIO';
    throw isUnread ? new Error('it is a pipe that nothing reads') : error;
  } finally {
    if (probe !== undefined) fs.closeSync(probe);
  }
}

function draftBeside(path: string, data: string | Uint8Array, { mode, owner }: Attributes): Draft {
  // A name that no collector or server looks for.
  const draft = join(dirname(path), `.ordain-${randomBytes(6).toString('hex')}`);
  const discard = (): void => fs.rmSync(draft, { force: true });
  const orDiscard = (work: () => void): void => {
    try {
      work();
    } catch (error) {
      discard();
      throw error;
    }
  };
  const descriptor = fs.openSync(draft, 'wx', 0o600);
  try {
    orDiscard(() => {
      fs.writeFileSync(descriptor, data);
      if (owner) fs.fchownSync(descriptor, owner.uid, owner.gid);
      fs.fchmodSync(descriptor, mode);
      fs.fsyncSync(descriptor);
    });
  } finally {
    fs.closeSync(descriptor);
  }
  return { publish: () => orDiscard(() => fs.renameSync(draft, path)), discard };
}

/** Has `work`, which writes `path`, fail as bad input does. */
export function writing<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new InputError({ kind: 'unwritable', message: `Cannot write ${path}: ${reasonOf(error)}.`, sources: [] });
  }
}
