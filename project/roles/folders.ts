import { isUtf8 } from 'node:buffer';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { FolderEntry } from '../../core/definition.ts';
import type { Field } from '../../core/system.ts';
import { isFolder, shownPath, statOf } from '../paths.ts';
import { reasonOf } from '../text.ts';
import type { Written } from '../written.ts';
import { candidatesFor, type Folder } from './contents.ts';

const MOST_ENTRIES = 20_000;
const SUFFIX = /(?<=[^/])\.j2$/;

/** For an input that names a folder of the role: where that is kept. */
export function folderInputOf({ schema }: Field): Folder | undefined {
  const folder = schema['x-folder'];
  return folder === 'files' || folder === 'templates' ? folder : undefined;
}

export function findRoleFolder(name: string, folder: Folder, homes: readonly string[], written: Written): string {
  const candidates = candidatesFor(name, folder, homes);
  const found = candidates.find(isFolder);
  if (found) return found;
  const hint = candidates.some(statOf)
    ? 'It is a file: declare it under "file".'
    : `Looked for ${candidates.map(shownPath).join(' and ')}.`;
  throw written.error('missing_file', `The role has no folder "${name}".`, hint);
}

/** All that a folder holds, by relative path. Of templates, text is rendered and loses its `.j2`. */
export function readFolder(
  top: string,
  folder: Folder,
  written: Written,
  digestOf: (path: string, name: string, as: Folder) => string,
): Record<string, FolderEntry> {
  const entries = new Map<string, FolderEntry>();
  const refuse = (fault: string, hint?: string): never => {
    throw written.error('invalid_value', fault, hint);
  };
  const reading = <T>(path: string, read: () => T): T => {
    try {
      return read();
    } catch (error) {
      throw written.error('unreadable', `Cannot read ${shownPath(path)}: ${reasonOf(error)}.`);
    }
  };
  const visit = (name: string): void => {
    const path = join(top, name);
    const stats = reading(path, () => lstatSync(path));
    const mode = stats.mode & 0o777;
    const placed = folder === 'templates' && stats.isFile() ? name.replace(SUFFIX, '') : name;
    if (entries.has(placed)) refuse(`${shownPath(path)} would take the place of ${placed}, which is there too.`);
    if (entries.size >= MOST_ENTRIES) {
      refuse(`${shownPath(top)} holds more than ${MOST_ENTRIES} things.`, 'Pack it, and declare it under "archive".');
    }
    if (stats.isSymbolicLink()) entries.set(placed, { type: 'link', mode, target: readlinkSync(path) });
    else if (stats.isDirectory()) {
      entries.set(placed, { type: 'directory', mode });
      visitAll(name);
    } else if (stats.isFile()) {
      const isText = folder === 'templates' && (placed !== name || reading(path, () => holdsText(path)));
      entries.set(placed, { type: 'file', mode, content: digestOf(path, name, isText ? 'templates' : 'files') });
    } else refuse(`${shownPath(path)} is not a file, a folder or a link.`);
  };
  const visitAll = (name: string): void => {
    const path = join(top, name);
    for (const child of reading(path, () => readdirSync(path)).sort()) visit(join(name, child));
  };
  visitAll('');
  return Object.fromEntries(entries);
}

function holdsText(path: string): boolean {
  const bytes = readFileSync(path);
  return isUtf8(bytes) && !bytes.includes(0);
}
