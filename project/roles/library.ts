import { join } from 'node:path';
import { entry } from '../../core/collections.ts';
import { didYouMean, InputError } from '../../core/diagnostics.ts';
import { type Loader, TYPESCRIPT_FILE } from '../modules.ts';
import { namesIn, roleFileIn, shownPath, statOf } from '../paths.ts';
import { packageRoot } from '../shipped.ts';
import { readText } from '../text.ts';
import { Written } from '../written.ts';
import { type Decrypter, parseYaml } from '../yaml/index.ts';
import type { Context, Role, Use } from './model.ts';
import { importRole } from './module.ts';
import { parseRole } from './parse.ts';

/** Finds roles by name, and reads each once for all hosts. */
export class Library {
  private readonly roles = new Map<string, Role | InputError | undefined>();

  constructor(
    /** Folders that hold `NAME/role.yaml`; the first that has a name wins. */
    private readonly folders: readonly string[],
    private readonly context: Context,
    private readonly vault: Decrypter,
    /** The same in packages, for names that `folders` lack. None wins over another. */
    private readonly shared: readonly string[] = [],
    /** Only where a role is written in TypeScript, as it is slow to load. */
    private readonly loader?: Loader,
  ) {}

  /** A role that is given as a file. */
  add(path: string, folderName: string | undefined): Role {
    return this.hold(this.read(path, folderName));
  }

  hold(role: Role): Role {
    this.roles.set(role.name, role);
    return role;
  }

  /** Every role that can be found by its name, or why it cannot be read. */
  all(): (Role | InputError)[] {
    return this.names().flatMap((name) => entry(this.roles, name, () => this.find(name)) ?? []);
  }

  /** Those that have been read so far. */
  loaded(): Role[] {
    return [...this.roles.keys()].flatMap((name) => this.readable(name) ?? []);
  }

  readable(name: string): Role | undefined {
    const role = entry(this.roles, name, () => this.find(name));
    return role instanceof InputError ? undefined : role;
  }

  get({ name, written }: Use): Role {
    const role = entry(this.roles, name, () => this.find(name));
    if (role instanceof InputError) throw role;
    if (role) return role;
    throw written.error('unknown_role', `There is no role "${name}".`, this.hintFor(name), 'key');
  }

  private find(name: string): Role | InputError | undefined {
    const filesIn = (folders: readonly string[]): string[] =>
      folders.flatMap((folder) => roleFileIn(join(folder, name)) ?? []);
    const [own] = filesIn(this.folders);
    const paths = own ? [own] : filesIn(this.shared);
    if (paths.length > 1) return ambiguous(name, paths);
    const [path] = paths.length > 0 ? paths : filesIn([join(packageRoot(), 'roles')]);
    try {
      return path === undefined ? undefined : this.read(path, name);
    } catch (error) {
      if (error instanceof InputError) return error;
      throw error;
    }
  }

  private read(path: string, folderName: string | undefined): Role {
    if (this.loader && TYPESCRIPT_FILE.test(path)) return importRole(path, folderName, this.context, this.loader);
    const file = shownPath(path);
    const document = parseYaml(readText(file), file, { dialect: 'core', vault: this.vault });
    return parseRole(Written.in(document), path, folderName, this.context);
  }

  private hintFor(name: string): string {
    const expected = this.folders.map((folder) => shownPath(join(folder, name, 'role.yaml'))).join(' or ');
    if (this.folders.some((folder) => statOf(join(folder, name, 'tasks')))) {
      return `That folder holds an Ansible role, which Ordain does not run. Declare its state in ${expected}.`;
    }
    return didYouMean(name, this.names()) ?? `It would be ${expected}.`;
  }

  names(): string[] {
    const namesOf = (folder: string): string[] => namesIn(folder).filter((name) => roleFileIn(join(folder, name)));
    return [...new Set([...this.folders, ...this.shared].flatMap(namesOf))];
  }
}

function ambiguous(name: string, paths: readonly string[]): InputError {
  return new InputError({
    kind: 'ambiguous_role',
    message: `Several packages have a role "${name}".`,
    sources: paths.map((path) => ({ file: shownPath(path), line: 0 })),
    hint: `Copy the one that you mean to roles/${name}: the project's own comes first.`,
  });
}
