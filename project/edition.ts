import { createHash, type Hash } from 'node:crypto';
import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PROJECT_FILE, type ProjectConfig } from './config.ts';
import { findPackages } from './packages.ts';
import { statOf } from './paths.ts';

// Digests by which two checkouts tell whether they would declare the same. Where a checkout lies does not count.

const VARIABLES = ['group_vars', 'host_vars'];
const OF_ROLES = ['roles', 'systems', 'templates', 'files', 'vars'];
/** What tools and editors leave behind. */
const STRAY = /^(\.git|node_modules|__pycache__|\.DS_Store|\..*\.sw[a-p]|.*~)$/;

export function projectDigests({ root, packages }: ProjectConfig): Record<string, string> {
  const own = [PROJECT_FILE, ...OF_ROLES, ...VARIABLES].map((name) => [name, digestAt([join(root, name)])]);
  const shared = findPackages(packages, root).found.flatMap((each) => OF_ROLES.map((name) => join(each.root, name)));
  return { ...Object.fromEntries(own), packages: digestAt(shared) };
}

/** Files and folders, with the variables beside them. A list of hosts adds nothing. */
export function inventoryDigest(paths: readonly string[]): string {
  const files = paths.filter(statOf);
  return digestAt(files.flatMap((path) => [path, ...VARIABLES.map((name) => join(dirname(path), name))]));
}

export function roleFileDigest(path: string): string {
  return digestAt([path, ...OF_ROLES.map((name) => join(dirname(path), name))]);
}

function digestAt(paths: readonly string[]): string {
  const hash = createHash('sha256');
  for (const [index, path] of paths.entries()) addTo(hash, path, String(index), []);
  return hash.digest('hex');
}

/** An empty folder counts for nothing, and of a mode only what git keeps. */
function addTo(hash: Hash, path: string, name: string, above: readonly string[]): void {
  const stat = statOf(path);
  if (stat?.isFile()) hash.update(`${name}\0${stat.mode & 0o100}\0${stat.size}\0`).update(readFileSync(path));
  const real = stat?.isDirectory() && realpathSync(path);
  if (!real || above.includes(real)) return;
  const children = readdirSync(path).filter((child) => !STRAY.test(child));
  for (const child of children.sort()) addTo(hash, join(path, child), `${name}/${child}`, [...above, real]);
}
