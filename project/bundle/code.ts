import { basename, dirname, resolve } from 'node:path';
import type { Problem } from '../../core/diagnostics.ts';
import { isObject, type Json } from '../../core/json.ts';
import type { Systems } from '../../core/system.ts';
import { quietly } from '../findings.ts';
import { roleFileIn, shownPath, statOf } from '../paths.ts';
import { Lines, readText } from '../text.ts';
import { toJson } from '../values.ts';
import { parseYaml } from '../yaml/index.ts';
import type { Parcel } from './parcel.ts';
import { REFUSAL } from './undecided.ts';

const CODE = /\.[cm]?[jt]s$/;
const IMPORT =
  /(?<![\w.'"`])(?:(?:import|export)\s+(type\s)?[\w\s{},*$]*?\bfrom\s*|import\s*\(?\s*|require\s*\(\s*)['"]([^'"\n]+)['"]/g;
/** The modules that give the same on any machine. */
const PORTABLE =
  /^(?:ordain|(?:node:)?(?:assert|buffer|crypto|path|querystring|string_decoder|url|util|zlib)(?:\/\w+)?)$/;
const ENVIRONMENT = /\bprocess\s*\.\s*(?:env|cwd|argv|platform|arch)\b/g;
const ENDINGS = ['', '.ts', '.mts', '.js', '.mjs', '.json', '/index.ts', '/index.js'];

/** Adds a TypeScript file and those that it imports. Gives what in them would run otherwise on a host. */
export function addCode(path: string, parcel: Parcel, seen = new Set<string>()): Problem[] {
  if (seen.has(path)) return [];
  seen.add(path);
  parcel.addFile(path);
  if (!CODE.test(path)) return [];
  const text = readText(path);
  const lines = new Lines(text, shownPath(path));
  const refusal = (offset: number, message: string, hint: string): Problem[] =>
    /^\s*(?:\/\/|\/?\*)/.test(lines.at(offset).text ?? '')
      ? []
      : [{ kind: REFUSAL, message, hint, sources: [lines.at(offset)] }];
  const byParam = 'Pass the value in as a param or a setting.';
  const imports = [...text.matchAll(IMPORT)].flatMap(({ 1: isType, 2: name = '', index }) => {
    if (isType || PORTABLE.test(name)) return [];
    if (!name.startsWith('.')) {
      const message = `This imports "${name}", which the host lacks or which would read the host in place of the controller.`;
      return refusal(index, message, `Import it by a relative path, so that it goes into the bundle. ${byParam}`);
    }
    const stem = resolve(dirname(path), name);
    const file = [stem.replace(/\.(m?)js$/, '.$1ts'), ...ENDINGS.map((ending) => stem + ending)].find((each) =>
      statOf(each)?.isFile(),
    );
    return file ? addCode(file, parcel, seen) : [];
  });
  const reads = [...text.matchAll(ENVIRONMENT)].flatMap(({ 0: what, index }) =>
    refusal(index, `In a bundle, ${what} would be the host's and not the controller's.`, byParam),
  );
  return [...imports, ...reads];
}

interface Surroundings {
  readonly systems: Systems;
  /** The folders of the host's roles. */
  readonly homes: ReadonlySet<string>;
  readonly bridges: readonly string[];
}

/**
 * The system files that a host gets: all but those that run on the controller, and those of another role that
 * nothing in its bundle names. It adds them, and the files that they name.
 */
export function addSystems(
  paths: readonly string[],
  { systems, homes, bridges }: Surroundings,
  parcel: Parcel,
): { paths: string[]; problems: Problem[] } {
  const definedIn = (path: string): string[] =>
    [...systems.values()].filter(({ source }) => source && resolve(source.file) === path).map(({ name }) => name);
  const candidates = paths.filter((path) => !/\bruns_on['"]?\s*:\s*['"]?controller\b/.test(readText(path)));
  const isNeeded = (path: string, texts: () => readonly string[]): boolean => {
    const home = dirname(dirname(path));
    if (basename(dirname(home)) !== 'roles' || !roleFileIn(home) || homes.has(home)) return true;
    if (/\b(?:implements|extends)['"]?\s*:/.test(readText(path))) return true;
    return definedIn(path).some((name) => texts().some((text) => new RegExp(`\\b${name}\\b`).test(text)));
  };
  const chosen = new Set<string>();
  const problems: Problem[] = [];
  const seen = new Set<string>();
  for (let size = -1; size < chosen.size; ) {
    size = chosen.size;
    let texts: string[] | undefined;
    for (const path of candidates.filter(
      (each) => !chosen.has(each) && isNeeded(each, () => (texts ??= parcel.texts())),
    )) {
      chosen.add(path);
      problems.push(...addCode(path, parcel, seen));
      if (!CODE.test(path)) for (const file of filesNamedIn(path, bridges)) parcel.addFile(file);
    }
  }
  return { paths: paths.filter((path) => chosen.has(path)), problems };
}

/** Those that a bridge reads: a module's program, a resource's manifest. */
function filesNamedIn(path: string, bridges: readonly string[]): string[] {
  const document: Json | undefined = quietly(() => toJson(parseYaml(readText(path), path, { dialect: 'core' }).value));
  const settings = isObject(document) ? bridges.map((key) => document[key]).filter(isObject) : [];
  return settings
    .flatMap((each) => Object.values(each))
    .flatMap((value) => (typeof value === 'string' ? [resolve(dirname(path), value)] : []))
    .filter((file) => statOf(file)?.isFile());
}
