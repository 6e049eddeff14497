import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { digestOf } from '../core/contents.ts';
import { writeWhole } from '../core/whole-file.ts';
import { fail } from './jinja/errors.ts';
import { statOf } from './paths.ts';
import { packageRoot } from './shipped.ts';
import { reasonOf } from './text.ts';

const BLOCK = 512;
/** Of the built folder, what the command needs. Its bytecode suits only the Node that built it. */
const COMMAND_FILE = /^(?!chunk-|index\.js|types\/).*\.(?:c?js|txt)$/;
const PACKAGE_FILE = /^(?!(?:node_modules|emsdk|test|spec|benchmark)\/).*(?:\.(?:[cm]?js|json|wasm)|LICENSE[\w.]*)$/;

let made: string | undefined;

/** The path of a tar.gz of this very command and the packages that it loads. The same files give the same archive. */
export function programArchive(): string {
  made ??= cached(tarOf(programFiles()));
  return made;
}

function programFiles(): Map<string, Buffer> {
  const files = new Map<string, Buffer>();
  const addFolder = (folder: string, into: string, wanted: RegExp): void => {
    for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort()) {
      const path = join(folder, name);
      if (wanted.test(name) && statOf(path)?.isFile()) files.set(join(into, name), readFileSync(path));
    }
  };
  const addDependencies = (root: string): void => {
    const manifest = join(root, 'package.json');
    const { dependencies = {} }: { dependencies?: object } = JSON.parse(readFileSync(manifest, 'utf8'));
    for (const name of Object.keys(dependencies).filter((each) => !each.startsWith('@types/'))) {
      const into = join('node_modules', name);
      if (files.has(join(into, 'package.json'))) continue;
      const folders = createRequire(manifest).resolve.paths(name) ?? [];
      const folder = folders.map((each) => join(each, name)).find((each) => statOf(join(each, 'package.json')));
      if (!folder) fail(`Ordain's package ${name} is not installed.`);
      addFolder(folder, into, PACKAGE_FILE);
      addDependencies(folder);
    }
  };
  const built = dirname(fileURLToPath(import.meta.url));
  if (!statOf(join(built, 'ordain.js'))) fail(`There is no built command in ${relative('.', built)}.`);
  addFolder(built, 'dist', COMMAND_FILE);
  files.set('package.json', Buffer.from('{"name": "ordain", "type": "module"}\n'));
  addDependencies(packageRoot());
  return files;
}

function tarOf(files: ReadonlyMap<string, Buffer>): Buffer {
  const blocks = [...files].flatMap(([path, bytes]) => [
    headerOf(path, bytes.length),
    bytes,
    Buffer.alloc(-bytes.length & (BLOCK - 1)),
  ]);
  return Buffer.concat([...blocks, Buffer.alloc(2 * BLOCK)]);
}

/** A ustar header with no owner and no time. */
function headerOf(path: string, size: number): Buffer {
  const header = Buffer.alloc(BLOCK);
  const octal = (value: number, at: number, width: number): number =>
    header.write(value.toString(8).padStart(width - 1, '0'), at);
  const cut = path.lastIndexOf('/');
  header.write(path.slice(cut + 1), 0, 100);
  octal(0o644, 100, 8);
  octal(0, 108, 8);
  octal(0, 116, 8);
  octal(size, 124, 12);
  octal(0, 136, 12);
  header.write('        0', 148);
  header.write('ustar\x0000', 257);
  header.write(path.slice(0, Math.max(0, cut)), 345, 155);
  const sum = header.reduce((total, byte) => total + byte, 0);
  header.write(`${sum.toString(8).padStart(6, '0')}\0`, 148);
  return header;
}

function cached(tar: Buffer): string {
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'ordain');
  const path = join(folder, `program-${digestOf(tar).slice(0, 16)}.tar.gz`);
  if (statOf(path)) return path;
  const { gzipSync }: typeof import('node:zlib') = createRequire(import.meta.url)('node:zlib');
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeWhole(path, gzipSync(tar), 0o644);
  } catch (error) {
    fail(`Cannot write ${path}: ${reasonOf(error)}.`, 'Name another folder in XDG_CACHE_HOME.');
  }
  return path;
}
