import { fileURLToPath } from 'node:url';
import { InputError, type Problem, type Source } from '../../core/diagnostics.ts';
import { Secrets } from '../../core/secrets.ts';
import type { Outlook } from '../../core/site.ts';
import { readAnsibleConfig } from '../../project/inventory/config.ts';
import { loadInventory } from '../../project/inventory/index.ts';
import type { Inventory } from '../../project/inventory/model.ts';
import { createScope, type Scope } from '../../project/scope/index.ts';
import { toJson } from '../../project/values.ts';
import { Vault } from '../../project/vault/index.ts';
import { ansible } from '../support/ansible.ts';
import type { Scratch } from '../support/cli.ts';

export const SOURCE: Source = { file: 'role.yaml', line: 7, text: 'the line' };
export const VAULT_PASSWORD = 'open sesame';

export type Result = { readonly text: string } | { readonly error: string };

/** A folder with `hosts.yml`, or else with `vars.yml` as the variables of one host. */
export class Workbench {
  readonly secrets = new Secrets();
  readonly vault = new Vault({ passwords: [VAULT_PASSWORD], secrets: this.secrets });
  readonly inventory: Inventory;
  private count = 0;

  constructor(
    readonly folder: Scratch,
    { sources = ['web1,'], extraVars = ['@vars.yml'] } = {},
  ) {
    const { dir } = folder;
    const config = readAnsibleConfig(dir, { HOME: dir });
    this.inventory = loadInventory({ sources, extraVars, root: dir, cwd: dir, vault: this.vault, config });
  }

  scope(outlook?: Outlook, name = 'web1'): Scope {
    const { inventory, secrets, vault, folder } = this;
    const host = inventory.host(name);
    if (!host) throw new Error(`no host ${name}`);
    return createScope({ host, inventory, secrets, vault, outlook, root: folder.dir });
  }

  text(template: string, scope = this.scope()): string {
    const name = `case-${this.count++}.j2`;
    this.folder.write({ [`templates/${name}`]: template });
    return String(toJson(scope.renderFile(name, SOURCE).value ?? null));
  }

  result(template: string): Result {
    try {
      return { text: this.text(template) };
    } catch (error) {
      if (error instanceof InputError) return { error: error.message };
      throw new Error(`${JSON.stringify(template)} crashed`, { cause: error });
    }
  }

  ansibleResults(templates: readonly string[]): Result[] {
    const script = fileURLToPath(new URL('oracle.py', import.meta.url));
    const run = ansible('python', [script], { cwd: this.folder.dir, input: JSON.stringify(templates) });
    if (run.status !== 0) throw new Error(run.stderr);
    return JSON.parse(run.stdout);
  }

  /** The templates for which one fails and the other does not, or whose texts differ. */
  differences(templates: readonly string[]): { template: string; ours: Result; ansible: Result | undefined }[] {
    const expected = this.ansibleResults(templates);
    const textOf = (result: Result | undefined): string | undefined =>
      result && 'text' in result ? result.text : undefined;
    return templates
      .map((template, index) => ({ template, ours: this.result(template), ansible: expected[index] }))
      .filter((pair) => textOf(pair.ours) !== textOf(pair.ansible));
  }
}

export function thrownBy(work: () => unknown): unknown {
  try {
    work();
  } catch (error) {
    return error;
  }
  throw new Error('It did not fail.');
}

export function problemOf(work: () => unknown): Problem {
  const error = thrownBy(work);
  if (error instanceof InputError && error.problems[0]) return error.problems[0];
  throw error;
}
