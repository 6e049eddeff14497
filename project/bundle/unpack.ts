import { chmodSync, mkdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { digestOf } from '../../core/contents.ts';
import { InputError } from '../../core/diagnostics.ts';
import type { Json } from '../../core/json.ts';
import { makePrivateFolder } from '../../core/private-folder.ts';
import type { Secrets } from '../../core/secrets.ts';
import { type Controller, useController } from '../controller.ts';
import { fail } from '../jinja/errors.ts';
import type { Provided } from '../load.ts';
import { statOf } from '../paths.ts';
import { reasonOf } from '../text.ts';
import { type Opened, Vault } from '../vault/index.ts';
import type { Manifest, Payload } from './model.ts';
import { notBundled, Restorer } from './restored.ts';

/** Opens the tokens that stand for vaults in a bundle's files. */
class BundledVault extends Vault {
  constructor(
    private readonly vaults: Manifest['vaults'],
    secrets: Secrets,
  ) {
    super({ secrets });
  }

  override open(text: string, source: Parameters<Vault['open']>[1]): Opened {
    const token = text.trim().split(/\s/).at(-1) ?? '';
    const stored = Object.hasOwn(this.vaults, token) ? this.vaults[token] : undefined;
    if (stored === undefined) notBundled(`what is at ${source.file}:${source.line}`);
    return { plaintext: Buffer.from(stored, 'base64'), reseal: () => notBundled('a vault password') };
  }
}

/**
 * Lays a bundle's files out in a private folder, each under the controller's own path, for as long as `work` lasts.
 * That folder is the current one meanwhile, so that messages and claims name files as the project does.
 */
export async function withUnpacked<T>(
  payload: Payload,
  secrets: Secrets,
  work: (provided: Provided) => Promise<T>,
): Promise<T> {
  const { manifest } = payload;
  const top = realpathSync(makePrivateFolder());
  const before = process.cwd();
  const remove = (): void => {
    for (const { path, type } of manifest.entries)
      if (type === 'directory' && isPlain(path) && statOf(top + path)) chmodSync(top + path, 0o700);
    rmSync(top, { recursive: true, force: true });
  };
  const vault = new BundledVault(manifest.vaults, secrets);
  const restorer = new Restorer(vault, secrets);
  const restore = useController(standInFor(manifest, top, restorer));
  process.once('exit', remove);
  try {
    layOut(payload, top);
    const { project: name, prune, history } = manifest;
    const root = join(top, manifest.root);
    process.chdir(root);
    const project = { name, root, prune, history, inventory: [], packages: [] };
    const inventory = restorer.inventory(manifest);
    return await work({
      workspace: { project, root, vault, secrets, inventory, roleFile: undefined },
      packages: manifest.packageRoots.map((path) => ({ name: path, root: join(top, path) })),
      systemPaths: manifest.systemPaths.map((path) => join(top, path)),
    });
  } finally {
    process.chdir(statOf(before) ? before : '/');
    restore();
    process.off('exit', remove);
    remove();
  }
}

function isPlain(path: unknown): boolean {
  return typeof path === 'string' && resolve('/', path) === path && !path.includes('\0');
}

/** Links are made last, and never in place of a folder, so nothing is written through one. */
function layOut({ manifest, bytes }: Payload, top: string): void {
  const { entries, root, packageRoots, systemPaths } = manifest;
  const refusal = (reason: string): InputError =>
    new InputError({ kind: 'bad_bundle', message: `The bundle cannot be unpacked: ${reason}.`, sources: [] });
  const stray = [root, ...packageRoots, ...systemPaths, ...entries.map(({ path }) => path)].find(
    (path) => !isPlain(path),
  );
  if (stray !== undefined) throw refusal(`${JSON.stringify(stray)} is not a plain path`);
  try {
    const folders = entries.map(({ path, type }) => (type === 'directory' ? path : dirname(path)));
    for (const path of new Set([root, ...folders])) mkdirSync(top + path, { recursive: true, mode: 0o700 });
    for (const [index, { path }] of entries.filter(({ type }) => type === 'file').entries())
      writeFileSync(top + path, bytes[index] ?? '', { flag: 'wx' });
    for (const entry of entries) if (entry.type === 'link') symlinkSync(entry.target, top + entry.path);
    for (const { path, type, mode } of entries) if (type !== 'link') chmodSync(top + path, mode & 0o777);
  } catch (error) {
    throw refusal(`in ${dirname(top)}, ${reasonOf(error)}`);
  }
}

function standInFor(manifest: Manifest, top: string, restorer: Restorer): Controller {
  const withheld = new Set(manifest.withheld);
  const there = (path: string): string => (path.startsWith(top) ? path.slice(top.length) || '/' : path);
  return {
    here: (path) => (withheld.has(digestOf(there(path))) ? notBundled(there(path)) : join(top, there(path))),
    there,
    used: () => {},
    variables: (path) =>
      restorer.variables(manifest.variableFiles[there(path)] ?? notBundled(there(path)), there(path)),
    ask<T extends Json>(question: readonly string[]): T {
      const answer =
        manifest.answers[JSON.stringify(question)] ?? notBundled(`the controller's answer to "${question[0]}"`);
      return 'value' in answer ? (answer.value as T) : fail(answer.failure);
    },
  };
}
