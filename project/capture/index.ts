import { lstatSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Captured, Omission, Wish } from '../../core/capture.ts';
import { InputError } from '../../core/diagnostics.ts';
import { conforms } from '../../core/schema/index.ts';
import { formatAddress } from '../../core/state.ts';
import roleSchema from '../../schemas/role.schema.json' with { type: 'json' };
import { modelineFor } from '../editor/places.ts';
import { createFile } from '../files.ts';
import type { LoadedProject } from '../load.ts';
import { isFolder, roleFileIn, shownPath } from '../paths.ts';
import { RoleWriter } from './role.ts';

export interface CaptureOptions extends Omit<Wish, 'addresses'> {
  /** The role's name. By default the name of `out`, or else `captured`. */
  readonly name?: string | undefined;
  /** The role's folder, or its `.yaml` file. By default the project's `roles/NAME`. */
  readonly out?: string | undefined;
  /** The label of the password that encrypts, where there are several. */
  readonly encryptVaultId?: string | undefined;
}

export interface CapturedRole {
  /** The role file. */
  readonly role: string;
  /** It, and the files that it names. */
  readonly written: readonly string[];
  readonly goals: number;
  readonly omitted: readonly Omission[];
  /** The addresses that are not on the host. The role removes them wherever it is applied. */
  readonly absent: readonly string[];
  /** Those of `written` that were not taken for secret, and yet seem to hold a password. */
  readonly suspect: readonly string[];
}

const ROLE_ENDING = /\.ya?ml$/;

/** Refuses at once what could not be written, and gives what writes the role. It overwrites nothing. */
export function roleMaker(
  site: LoadedProject,
  options: CaptureOptions,
  cwd: string,
): (captured: Captured, host: string) => CapturedRole {
  if (site.hosts.length !== 1)
    throw new InputError(`A role is captured from one host, and ${site.hosts.length} are chosen.`, 'Name one with -l.');
  const { path, name } = placeOf(options, site.home, cwd);
  const encrypt =
    options.secrets === 'vault'
      ? (bytes: Buffer): string => site.vault.encrypt(bytes, options.encryptVaultId)
      : undefined;
  encrypt?.(Buffer.alloc(0));
  return (captured, host) => {
    const writer = new RoleWriter(captured, site.systems, encrypt);
    const role = writer.role(name, host);
    const omitted = writer.omitted.map((each) => ({
      ...each,
      address: site.secrets.mask(each.address),
      why: site.secrets.mask(each.why),
    }));
    if (captured.goals.length === 0) {
      const details = omitted.map(({ address, why }) => `${address}: ${why}`);
      throw new InputError({ kind: 'usage', message: `There is nothing to capture on ${host}.`, details, sources: [] });
    }
    const inFiles = (file: string): string => join(dirname(path), 'files', file);
    const files = [
      ...Array.from(writer.files, ([file, content]) => [inFiles(file), content] as const),
      [path, { ...role, data: modelineFor('role', path, site.home) + role.data }] as const,
    ];
    const made: string[] = [];
    try {
      for (const [file, { data, isPrivate }] of files) {
        if (!createFile(file, data, isPrivate ? 0o600 : undefined)) throw taken(file);
        made.push(file);
      }
    } catch (error) {
      for (const file of made) rmSync(file);
      throw error;
    }
    const written = [path, ...made.slice(0, -1)].map(shownPath);
    const absent = captured.goals.filter(({ fields }) => !fields.exists).map(formatAddress);
    const suspect = writer.suspect.map(inFiles).map(shownPath);
    return { role: shownPath(path), written, goals: captured.goals.length, omitted, absent, suspect };
  };
}

function placeOf({ name: given, out }: CaptureOptions, home: string, cwd: string): { path: string; name: string } {
  const where = out === undefined ? join(home, 'roles', given ?? 'captured') : resolve(cwd, out);
  const isFile = out !== undefined && ROLE_ENDING.test(where) && !isFolder(where);
  const path = isFile ? where : join(where, 'role.yaml');
  const isFolderNamed = /^role\.ya?ml$/.test(basename(path));
  const own = isFolderNamed ? basename(dirname(path)) : basename(path).replace(ROLE_ENDING, '');
  const name = given ?? own;
  const { name: schema } = roleSchema.properties;
  if (!conforms(schema, name))
    throw new InputError(`"${name}" cannot name a role.`, `${schema.description} Give one with --name.`);
  if (name !== own && isFolderNamed && basename(dirname(dirname(path))) === 'roles')
    throw new InputError(`A role in roles/${own} is called "${own}", not "${name}".`, 'Leave out --name or --out.');
  const there = (isFolderNamed && roleFileIn(dirname(path))) || (isThere(path) && path);
  if (there) throw taken(there);
  return { path, name };
}

/** A dangling link counts. */
function isThere(path: string): boolean {
  return isFolder(dirname(path)) && lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

function taken(path: string): InputError {
  return new InputError(
    `${shownPath(path)} exists already.`,
    'Nothing is overwritten: choose another place with --name or --out.',
  );
}
