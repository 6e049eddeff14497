import { fileURLToPath } from 'node:url';
import { InputError, type Problem } from '../../core/diagnostics.ts';
import type { Json } from '../../core/json.ts';
import { Secrets } from '../../core/secrets.ts';
import { type LoadedInventory, loadInventory, readAnsibleConfig } from '../../project/inventory/index.ts';
import { toJson } from '../../project/values.ts';
import { seal } from '../../project/vault/envelope.ts';
import { Vault } from '../../project/vault/index.ts';
import { ansible } from '../support/ansible.ts';
import { type Files, scratch } from '../support/cli.ts';

export const PASSWORD = 'correct horse';

export interface Options {
  readonly sources?: readonly string[];
  readonly extraVars?: readonly string[];
  readonly passwords?: readonly string[];
  readonly env?: NodeJS.ProcessEnv;
  readonly secrets?: Secrets;
}

export function loadFrom(cwd: string, options: Options = {}): LoadedInventory {
  const { sources = ['hosts'], extraVars = [], passwords = [PASSWORD], secrets = new Secrets() } = options;
  const config = readAnsibleConfig(cwd, { HOME: cwd, ...options.env });
  const vault = new Vault({ passwords, config, secrets });
  return loadInventory({ sources, root: cwd, extraVars, vault, config, cwd });
}

export function load(files: Files, options?: Options): LoadedInventory {
  return loadFrom(scratch(files).dir, options);
}

/** A host's variables, with its secrets revealed. */
export function varsOf(inventory: LoadedInventory, name: string): Record<string, Json> {
  return Object.fromEntries(
    [...(inventory.host(name)?.variables() ?? [])].map(([key, { value }]) => [key, toJson(value)]),
  );
}

export function sealed(text: string, label?: string): string {
  return seal(Buffer.from(text), Buffer.from(PASSWORD), label);
}

export function inline(text: string): string {
  return `!vault |\n${sealed(text).replace(/^(?=.)/gm, '      ')}`;
}

export function problemsOf(work: () => unknown): readonly Problem[] {
  try {
    work();
  } catch (error) {
    if (error instanceof InputError) return error.problems;
    throw error;
  }
  throw new Error('It was accepted.');
}

/** Each problem as `file:line message hint`. */
export function complaints(work: () => unknown): string[] {
  return problemsOf(work).map(({ sources: [source], message, hint }) =>
    [source && `${source.file.replace(/.*\//, '')}:${source.line}`, message, hint].filter(Boolean).join(' '),
  );
}

export interface Answer {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

export function askAnsible(cases: readonly { cwd: string; args: readonly string[] }[]): Answer[] {
  const script = fileURLToPath(new URL('oracle.py', import.meta.url));
  const env = { ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED: 'true' };
  const run = ansible('python', [script], { cwd: scratch().dir, input: JSON.stringify(cases), env });
  if (run.status !== 0) throw new Error(run.stderr);
  return JSON.parse(run.stdout);
}

/** JSON in which `1.0`, long integers and `NaN` stay what they are. */
export function parseExact(text: string): Record<string, Record<string, unknown>> {
  const token = /"(?:[^"\\]|\\.)*"|(-?(?:\d[\d.e+-]*|Infinity)|NaN)/g;
  return JSON.parse(text.replace(token, (whole, number?: string) => (number ? `"number ${number}"` : whole)));
}
