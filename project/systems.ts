import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Bridge } from '../core/bridge.ts';
import { compileSystems, type SystemInput } from '../core/compile/index.ts';
import type { SystemDefinition, WrittenSystem } from '../core/definition.ts';
import { didYouMean, InputError } from '../core/diagnostics.ts';
import { isObject } from '../core/json.ts';
import type { Systems } from '../core/system.ts';
import { Bridges } from './bridged.ts';
import { Findings, quietly } from './findings.ts';
import { ModuleFile, moduleLoader, TYPESCRIPT_FILE } from './modules.ts';
import { isFolder, isPlanted, namesIn, shownPath, statOf } from './paths.ts';
import { writtenStates } from './roles/blueprints.ts';
import { packageRoot } from './shipped.ts';
import { readText } from './text.ts';
import { toJson } from './values.ts';
import { Written } from './written.ts';
import { parseYaml } from './yaml/index.ts';

const YAML_FILE = /\.ya?ml$/;
/** JSON counts only where a bridge knows it by its name. */
const DATA_FILE = /\.(?:ya?ml|json)$/;
const OURS = /from\s+['"]ordain['"]|^[{ ]*"?(?:system|dsc|ansible_module)"?:|\.dsc\.(?:resource|manifests)\./m;

/** The files in the `systems/` of each of `directories`. */
export function systemFiles(directories: readonly string[]): string[] {
  const folders = directories
    .map((directory) => join(directory, 'systems'))
    .filter((folder) => isFolder(folder) && !isPlanted(folder));
  // In Ordain's own checkout, the sources of the built-in systems lie beside the roles that it ships.
  const builtIn = join(packageRoot(), 'systems');
  return [...new Set(folders.map((folder) => realpathSync(folder)))]
    .filter((folder) => folder !== builtIn)
    .flatMap((folder) => namesIn(folder).map((name) => join(folder, name)))
    .filter((path) => DATA_FILE.test(path) || TYPESCRIPT_FILE.test(path));
}

/** Outside a project, `systems/` may be anything, so only the files that are plainly ours count. */
export function straySystemFiles(directory: string): string[] {
  return systemFiles([directory]).filter((path) => OURS.test(`${path}\n${quietly(() => readText(path))}`));
}

/** The systems that a file seems to define, judged by its text alone. It may be broken, and it is not run. */
export function systemsNamedIn(path: string): string[] {
  const text = quietly(() => readText(path)) ?? '';
  if (/^\s*"?(?:implements|extends)"?:/m.test(text)) return [];
  const form = TYPESCRIPT_FILE.test(path) ? /\bsystem:\s*['"]([\w-]+)/g : /^[{ ]?"?system"?:\s*['"]?([\w-]+)/gm;
  return Array.from(text.matchAll(form), ([, name = '']) => name);
}

/** A file that is named outright, with those beside it if it lies in a `systems/`. */
export function withSiblings(path: string): string[] {
  if (!statOf(path)?.isFile() || !(DATA_FILE.test(path) || TYPESCRIPT_FILE.test(path))) {
    const message = `There is no system file "${shownPath(path)}".`;
    const hint = didYouMean(basename(path), namesIn(dirname(path))) ?? "A system's file ends in .yaml or .ts.";
    throw new InputError({ kind: 'unreadable', message, sources: [], hint });
  }
  const folder = realpathSync(dirname(path));
  return [...(basename(folder) === 'systems' ? straySystemFiles(dirname(folder)) : []), join(folder, basename(path))];
}

export async function loadSystems(
  builtIn: readonly SystemDefinition[],
  paths: readonly string[],
  known: readonly Bridge[],
): Promise<Systems> {
  const findings = new Findings();
  const bridges = new Bridges(known);
  const foreign = paths.filter((path) => bridges.isStandalone(path));
  const inputs: SystemInput[] = builtIn.map((definition) => ({ definition, isChecked: true }));
  for (const path of [...paths.filter((each) => !foreign.includes(each)), ...foreign]) {
    try {
      if (foreign.includes(path)) inputs.push(...bridges.standalone(path));
      else if (YAML_FILE.test(path)) inputs.push(readYamlSystem(path, bridges));
      else if (TYPESCRIPT_FILE.test(path)) inputs.push(...(await importSystems(path)));
    } catch (error) {
      findings.record(error);
    }
  }
  findings.refuse();
  return compileSystems(inputs);
}

function readYamlSystem(path: string, bridges: Bridges): SystemInput {
  const file = shownPath(path);
  const document = parseYaml(readText(file), file, { dialect: 'core' });
  const wrapped = bridges.wrapped(path, Written.in(document));
  if (wrapped) return wrapped;
  // `compileSystems` checks the shape.
  const definition: unknown = toJson(document.value);
  if (isObject(definition) && isObject(definition.state)) writtenStates.set(definition.state, Written.in(document));
  return { definition: definition as WrittenSystem, locate: (at, part) => document.sourceOf(at, part) };
}

/** Every export that is a system, or a list of them. A file that exports none is a helper of the others. */
async function importSystems(path: string): Promise<SystemInput[]> {
  const file = new ModuleFile(path);
  const { text, lines } = file;
  const exported = await (await moduleLoader())(path)
    .import<object>(path)
    .catch((error: unknown) => Promise.reject(file.failure('invalid_system', 'cannot be loaded', error)));
  const values: unknown[] = [...new Set(Object.values(exported).flat())];
  // A default export that is no system is checked all the same, and so refused for what it lacks.
  const isMeant = /^export default defineSystem\(/m.test(text) && 'default' in exported;
  const definitions = values.filter((value) => isDefinition(value) || (isMeant && value === exported.default));
  if (definitions.length === 0 && text.includes('defineSystem(') && !/^export\s/m.test(text)) {
    throw new InputError({
      kind: 'invalid_system',
      message: 'This system is not exported.',
      sources: [lines.at(text.indexOf('defineSystem('))],
      hint: 'Write "export default defineSystem({...})".',
    });
  }
  return (definitions as WrittenSystem[]).map((definition) => {
    const start = startOf(text, definition?.system);
    return { definition, locate: (at) => file.locate(start, at) };
  });
}

/** The text from which one of a file's several systems goes on. */
function startOf(text: string, name: unknown): string {
  const named = (call: string): string | undefined => /\bsystem['"]?:\s*['"`]([\w-]+)/.exec(call)?.[1];
  return (
    text
      .split(/(?=defineSystem\()/)
      .slice(1)
      .find((call) => named(call) === name) ?? 'defineSystem('
  );
}

function isDefinition(value: unknown): boolean {
  return typeof value === 'object' && value !== null && 'system' in value;
}
