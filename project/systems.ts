import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { compileSystems, type SystemInput } from '../core/compile/index.ts';
import { digestOf } from '../core/contents.ts';
import { defineSystem, GoalError, type SystemDefinition } from '../core/definition.ts';
import { InputError, messageOf } from '../core/diagnostics.ts';
import { quote } from '../core/script.ts';
import { Unknown } from '../core/state.ts';
import type { Systems } from '../core/system.ts';
import { Findings, quietly } from './findings.ts';
import { isPlanted, namesIn, shownPath, statOf } from './paths.ts';
import { Lines, readText } from './text.ts';
import { toJson } from './values.ts';
import { parseYaml } from './yaml/index.ts';

const YAML_FILE = /\.ya?ml$/;
const TYPESCRIPT_FILE = /(?<!\.d|\.test|\.spec)\.m?ts$/;
const OURS = /from\s+['"]ordain['"]|^[{ ]*"?system"?:/m;

/** What `import ... from 'ordain'` gives a user's system: this very copy, wherever Ordain is installed. */
const SYSTEM_API = { defineSystem, digestOf, GoalError, quote, Unknown };

/** The files in the `systems/` of each of `directories`. */
export function systemFiles(directories: readonly string[]): string[] {
  const folders = directories
    .map((directory) => join(directory, 'systems'))
    .filter((folder) => statOf(folder)?.isDirectory() && !isPlanted(folder));
  return [...new Set(folders.map((folder) => realpathSync(folder)))]
    .flatMap((folder) => namesIn(folder).map((name) => join(folder, name)))
    .filter((path) => YAML_FILE.test(path) || TYPESCRIPT_FILE.test(path));
}

/** Outside a project, `systems/` may be anything, so only the files that are plainly ours count. */
export function straySystemFiles(directory: string): string[] {
  return systemFiles([directory]).filter((path) => OURS.test(quietly(() => readText(path)) ?? ''));
}

export async function loadSystems(builtIn: readonly SystemDefinition[], paths: readonly string[]): Promise<Systems> {
  const findings = new Findings();
  const inputs: SystemInput[] = builtIn.map((definition) => ({ definition, isChecked: true }));
  for (const path of paths) {
    try {
      if (YAML_FILE.test(path)) inputs.push(readYamlSystem(path));
      else inputs.push(...(await importSystems(path)));
    } catch (error) {
      findings.record(error);
    }
  }
  findings.refuse();
  return compileSystems(inputs);
}

function readYamlSystem(path: string): SystemInput {
  const file = shownPath(path);
  const document = parseYaml(readText(file), file, { dialect: 'core' });
  // `compileSystems` checks the shape.
  const definition: unknown = toJson(document.value);
  return { definition: definition as SystemDefinition, locate: (at, part) => document.sourceOf(at, part) };
}

/** Every export that is a system, or a list of them. A file that exports none is a helper of the others. */
async function importSystems(path: string): Promise<SystemInput[]> {
  const text = readText(shownPath(path));
  const lines = new Lines(text, shownPath(path));
  const exported = await importModule(path, lines);
  const definitions = [...new Set(Object.values(exported).flat())].filter(isDefinition);
  if (definitions.length === 0 && text.includes('defineSystem(') && !/^export\s/m.test(text)) {
    throw new InputError({
      kind: 'invalid_system',
      message: 'This system is not exported.',
      sources: [lines.at(text.indexOf('defineSystem('))],
      hint: 'Write "export default defineSystem({...})".',
    });
  }
  return definitions.map((definition) => ({ definition, locate: (at) => lines.at(offsetOfKeys(text, at)) }));
}

async function importModule(path: string, lines: Lines): Promise<object> {
  const { createJiti } = await import('jiti');
  // No cache on disk: it would sit in a shared temporary folder, and we may be root.
  const jiti = createJiti(path, {
    fsCache: false,
    moduleCache: false,
    interopDefault: false,
    virtualModules: { ordain: SYSTEM_API },
  });
  try {
    return await jiti.import<object>(path);
  } catch (error) {
    const trace = `${messageOf(error)}\n${error instanceof Error ? error.stack : ''}`;
    const line = Number.parseInt(trace.split(`${path}:`)[1] ?? '', 10) || 1;
    const message = `${shownPath(path)} cannot be loaded: ${messageOf(error).split('\n')[0]?.trim()}`;
    throw new InputError({ kind: 'invalid_system', message, sources: [lines.line(line)] });
  }
}

function isDefinition(value: unknown): value is SystemDefinition {
  return typeof value === 'object' && value !== null && 'system' in value;
}

/** Code keeps no places for its values, so this follows the keys through the text as far as it finds them. */
function offsetOfKeys(text: string, path: readonly (string | number)[]): number {
  let offset = Math.max(0, text.indexOf('defineSystem('));
  for (const key of path) {
    const literal = String(key).replace(/[^\w]/g, '\\$&');
    const found = text.slice(offset).search(new RegExp(`(?<![\\w$])${literal}['"]?\\s*[:(]`));
    if (found < 0) break;
    offset += found;
  }
  return offset;
}
