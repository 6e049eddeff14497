import { entry, mapValues } from '../../core/collections.ts';
import type { Json } from '../../core/json.ts';
import type { Controller } from '../controller.ts';
import type { Variables } from '../inventory/model.ts';
import { TemplateError } from '../jinja/errors.ts';
import { Secret } from '../values.ts';
import type { Written } from '../written.ts';
import type { Answer, Manifest } from './model.ts';
import { isVaultFile, type Parcel } from './parcel.ts';
import type { Privacy } from './privacy.ts';
import { TracedMap, traceVariable } from './traced.ts';
import { isCredential, type TracedVariables } from './traced-inventory.ts';

/** The controller itself, noting what one host's roles read of it. */
export class Recorder implements Controller {
  /** The paths of the roles' own files. */
  readonly roleFiles = new Set<string>();
  private readonly answers: Record<string, Answer> = {};
  private readonly variableFiles = new Map<string, TracedVariables>();
  private readonly inRoles = new Set<string>();

  constructor(
    readonly parcel: Parcel,
    private readonly privacy: Privacy,
    private readonly root: string,
  ) {}

  here(path: string): string {
    return path;
  }

  there(path: string): string {
    return path;
  }

  used(path: string, what: 'content' | 'name'): void {
    this.parcel.addStandIn(path);
    if (what === 'name') return;
    this.privacy.admitFile(path, this.root, isVaultFile(path));
    this.parcel.addFile(path);
  }

  variables(path: string, read: () => Variables): Variables {
    this.privacy.admitFile(path, this.root, isVaultFile(path));
    this.parcel.addStandIn(path);
    return entry(this.variableFiles, path, () => {
      const variables = new Map([...read()].filter(([name]) => !isCredential(name)));
      return new TracedMap(variables, (variable, name) => traceVariable(variable, name, this.privacy.watcher()));
    });
  }

  ask<T extends Json>(question: readonly string[], answer: () => T): T {
    const key = JSON.stringify(question);
    try {
      const value = answer();
      this.answers[key] = { value };
      return value;
    } catch (error) {
      if (error instanceof TemplateError) this.answers[key] = { failure: error.message };
      throw error;
    }
  }

  addRole(path: string, written: Written): void {
    const ciphertexts = written
      .leaves()
      .flatMap(({ value }) => (value instanceof Secret ? (value.ciphertext ?? []) : []));
    for (const ciphertext of ciphertexts) this.inRoles.add(ciphertext);
    this.roleFiles.add(path);
    this.parcel.addRoleFile(path, ciphertexts);
  }

  /** The inventory's inline values go with their variables. */
  decrypted(ciphertext: string, text: string): void {
    if (!this.inRoles.has(ciphertext)) return;
    this.privacy.admitSecret('of the role', []);
    this.parcel.addInline(ciphertext, text);
  }

  stored(): Pick<Manifest, 'answers' | 'variableFiles'> {
    const files = Object.fromEntries(this.variableFiles);
    return { answers: this.answers, variableFiles: mapValues(files, (variables) => variables.stored()) };
  }
}
