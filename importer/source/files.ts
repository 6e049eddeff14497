import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError } from '../../core/diagnostics.ts';
import { isFolder, shownPath, statOf } from '../../project/paths.ts';
import { decodeText, readBytes } from '../../project/text.ts';
import { isDict, type Value } from '../../project/values.ts';
import { isVault } from '../../project/vault/envelope.ts';
import { Written } from '../../project/written.ts';
import { parseYaml } from '../../project/yaml/index.ts';

const ENDINGS = ['.yml', '.yaml', '.json', ''];

export function isFile(path: string): boolean {
  return statOf(path)?.isFile() ?? false;
}

/** Undefined for a vault, which is never opened. */
export function readOpenText(path: string): string | undefined {
  const bytes = readBytes(shownPath(path));
  return isVault(bytes) ? undefined : decodeText(bytes, shownPath(path));
}

/** Undefined for a vault. Inline `!vault` values stay encrypted. */
export function readYaml(path: string): Written | undefined {
  const text = readOpenText(path);
  return text === undefined ? undefined : Written.in(parseYaml(text, shownPath(path), { dialect: 'ansible' }));
}

/** A playbook or a file of tasks. */
export function readList(path: string, what: string): Written[] {
  const written = readYaml(path);
  if (written) return listIn(written, what);
  const hint = 'Decrypt it, and keep its secrets in variables: those stay encrypted.';
  const sources = [{ file: shownPath(path), line: 1 }];
  throw new InputError({ kind: 'vault', message: `This list of ${what} is encrypted.`, sources, hint });
}

export function listIn(written: Written | undefined, what: string): Written[] {
  if (!written || written.value === null) return [];
  if (!Array.isArray(written.value)) throw written.error('invalid_playbook', `This must be a list of ${what}.`);
  return written.items().filter(({ value }) => value !== null);
}

/** Undefined for a vault. */
export function readVariables(path: string): Map<string, Value> | undefined {
  const written = readYaml(path);
  return written && variablesIn(written);
}

/** A map, or the list of maps that older playbooks have. */
export function variablesIn(written: Written | undefined): Map<string, Value> {
  const entries = written?.items().flatMap((each) => each.entries('This', 'a map of variables')) ?? [];
  return new Map(entries.map(([name, { value }]) => [name, value]));
}

/** The files of `tasks/main` and its like: one with any of YAML's endings, or all in a folder of that name. */
export function mainFiles(folder: string, name = 'main'): string[] {
  const path = ENDINGS.map((ending) => join(folder, name + ending)).find(statOf);
  if (path === undefined) return [];
  return isFolder(path)
    ? filesIn(path)
        .filter(isYamlName)
        .map((each) => join(path, each))
    : [path];
}

export function isYamlName(name: string): boolean {
  return /\.(ya?ml|json)$|(^|\/)[^./]+$/.test(name);
}

/** To any depth, by relative path, without hidden ones. */
export function filesIn(folder: string): string[] {
  if (!isFolder(folder)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.'))
    .flatMap((each) => {
      const path = join(folder, each.name);
      if (each.isDirectory()) return filesIn(path).map((inner) => join(each.name, inner));
      return isFile(path) ? [each.name] : [];
    })
    .sort();
}

export function firstExisting(name: string, folders: readonly string[]): string | undefined {
  return folders.map((folder) => resolve(folder, name)).find(statOf);
}

export function mapIn(value: Value | undefined): Map<string, Value> {
  return new Map(isDict(value) ? Array.from(value, ([key, item]) => [String(key), item]) : []);
}
