import { join } from 'node:path';
import { entry } from '../../core/collections.ts';
import { didYouMean, InputError } from '../../core/diagnostics.ts';
import { namesIn, roleFileIn, shownPath, statOf } from '../paths.ts';
import { readText } from '../text.ts';
import { Written } from '../written.ts';
import { type Decrypter, parseYaml } from '../yaml/index.ts';
import type { Context, Role, Use } from './model.ts';
import { parseRole } from './parse.ts';

/** Finds roles by name, and reads each once for all hosts. */
export class Library {
  private readonly roles = new Map<string, Role | InputError | undefined>();

  constructor(
    /** Folders that hold `NAME/role.yaml`; the first that has a name wins. */
    private readonly folders: readonly string[],
    private readonly context: Context,
    private readonly vault: Decrypter,
  ) {}

  /** A role that is given as a file. */
  add(path: string, folderName: string | undefined): Role {
    const role = this.read(path, folderName);
    this.roles.set(role.name, role);
    return role;
  }

  get({ name, written }: Use): Role {
    const role = entry(this.roles, name, () => this.find(name));
    if (role instanceof InputError) throw role;
    if (role) return role;
    throw written.error('unknown_role', `There is no role "${name}".`, this.hintFor(name), 'key');
  }

  private find(name: string): Role | InputError | undefined {
    const path = this.folders.map((folder) => roleFileIn(join(folder, name))).find(Boolean);
    try {
      return path === undefined ? undefined : this.read(path, name);
    } catch (error) {
      if (error instanceof InputError) return error;
      throw error;
    }
  }

  private read(path: string, folderName: string | undefined): Role {
    const file = shownPath(path);
    const document = parseYaml(readText(file), file, { dialect: 'core', vault: this.vault });
    return parseRole(Written.in(document), path, folderName, this.context);
  }

  private hintFor(name: string): string {
    const expected = this.folders.map((folder) => shownPath(join(folder, name, 'role.yaml'))).join(' or ');
    if (this.folders.some((folder) => statOf(join(folder, name, 'tasks')))) {
      return `That folder holds an Ansible role, which Ordain does not run. Declare its state in ${expected}.`;
    }
    const names = this.folders.flatMap((folder) => namesIn(folder).filter((other) => roleFileIn(join(folder, other))));
    return didYouMean(name, names) ?? `It would be ${expected}.`;
  }
}
